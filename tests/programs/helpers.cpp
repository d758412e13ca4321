// False sharing inside functions that are handed a pointer. It runs until it is killed.
#include <atomic>
#include <mutex>
#include <string>
#include <thread>

#define APART __attribute__((noinline))

struct alignas(64) Stats {
    std::atomic<long> hits;
    std::atomic<long> misses;
};

struct alignas(64) Gates {
    std::mutex in, out;
};

APART void add(long amount, std::atomic<long> &counter)
{
    counter += amount;
}

// Its tail call leaves no frame, so the stack suggests that add() was handed `first`.
APART void add_to_next(long amount, std::atomic<long> &first)
{
    add(amount, (&first)[1]);
}

template <class First, class Second> APART void repeat_both(First first, Second second)
{
    std::thread other([=] {
        for (;;)
            second();
    });
    for (;;)
        first();
}

APART void count_on_stack()
{
    Stats own{};
    std::thread other([&] {
        for (;;)
            add(1, own.misses);
    });
    for (;;)
        add(1, own.hits);
}

int main(int, char **argv)
{
    const std::string layout = argv[1];
    Stats *stats = new Stats{};
    Gates *gates = new Gates;
    if (layout == "members")
        repeat_both([=] { add(1, stats->hits); }, [=] { add(1, stats->misses); });
    if (layout == "tail")
        repeat_both([=] { stats->hits++; }, [=] { add_to_next(1, stats->hits); });
    if (layout == "locks")
        repeat_both([=] { gates->in.lock(), gates->in.unlock(); },
                    [=] { gates->out.lock(), gates->out.unlock(); });
    count_on_stack();
}
