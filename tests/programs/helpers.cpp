// False sharing inside functions that are handed a pointer. It runs until it is killed.
#include <atomic>
#include <cstddef>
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

struct Link {
    Link *next;
};

struct alignas(64) Item {
    std::atomic<long> before[2];
    Link link;
    long after[2];
};

void *untyped;

#define ITEM_OF(pointer) ((Item *)((char *)(pointer)-offsetof(Item, link)))

APART void count_before(Link *link, bool is_second)
{
    ITEM_OF(link)->before[is_second]++;
}

template <int index> APART void count_after(Link *link)
{
    __atomic_fetch_add(&ITEM_OF(link)->after[index], 1, __ATOMIC_RELAXED);
}

APART void add(long amount, std::atomic<long> &counter)
{
    counter += amount;
}

APART void pass(std::mutex &gate)
{
    gate.lock();
    gate.unlock();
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
    untyped = stats;
    Gates *gates = new Gates;
    Link *link = &(new Item{})->link;
    if (layout == "before")
        repeat_both([=] { count_before(link, false); }, [=] { count_before(link, true); });
    if (layout == "after")
        repeat_both([=] { count_after<0>(link); }, [=] { count_after<1>(link); });
    if (layout == "members")
        repeat_both([=] { add(1, stats->hits); }, [=] { add(1, stats->misses); });
    if (layout == "tail")
        repeat_both([=] { add(1, *(std::atomic<long> *)untyped); },
                    [=] { add_to_next(1, stats->hits); });
    if (layout == "locks")
        repeat_both([=] { pass(gates->in); }, [=] { pass(gates->out); });
    count_on_stack();
}
