// False sharing in several layouts, of which the argument picks one.
#include <atomic>
#include <string>
#include <thread>
#include <vector>

// Far more than a test waits for.
constexpr long ROUNDS = 30000000000;

struct Stats {
    std::atomic<long> hits;
    std::atomic<long> misses;
};

struct Worker {
    std::atomic<long> done{0};

    __attribute__((noinline)) void run()
    {
        for (long i = 0; i < ROUNDS; i++)
            done++;
    }
};

alignas(64) Stats stats;

static void count(std::atomic<long> *counter)
{
    for (long i = 0; i < ROUNDS; i++)
        ++*counter;
}

int main(int argc, char **argv)
{
    if (argc > 1 && argv[1] == std::string("members")) {
        std::thread other(count, &stats.hits);
        count(&stats.misses);
        other.join();
        return 0;
    }
    std::vector<Worker> workers(2);
    std::thread other(&Worker::run, &workers[0]);
    workers[1].run();
    other.join();
}
