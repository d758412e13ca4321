// False sharing in a callback, of which the argument picks one. It runs until it is killed.
#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

struct alignas(64) Stats {
    long id;
    std::atomic<long> hits, misses;
};

struct alignas(64) Slots {
    long values[2];
};

struct alignas(64) Locks {
    std::mutex each[2];
};

__attribute__((noinline)) static void repeat(const std::function<void(int)> &callback, int number)
{
    for (;;)
        callback(number);
}

__attribute__((noinline)) void count(Stats &stats, bool hit)
{
    (hit ? stats.hits : stats.misses)++;
}

int main(int, char **argv)
{
    auto stats = std::make_unique<Stats>();
    auto slots = std::make_unique<Slots>();
    auto locks = std::make_unique<Locks>();
    long *values = slots->values;
    std::function<void(int)> callback = [&](int number) { count(*stats, number); };
    if (std::string(argv[1]) == "elements")
        callback = [values](int number) {
            __atomic_fetch_add(&values[number], 1, __ATOMIC_RELAXED);
        };
    if (std::string(argv[1]) == "locks")
        callback = [&](int number) { std::lock_guard<std::mutex> held(locks->each[number]); };
    std::thread other(repeat, callback, 1);
    repeat(callback, 0);
}
