#include "heap/table.h"

/* Few keys share a home in a sparse table, and each that does costs a mispredicted branch. */
enum { FIRST_SLOTS = 2048, SLOTS_PER_KEY = 4 };

static uint64_t slot_count(const struct table *table)
{
    return table->mask / sizeof(struct table_slot) + 1;
}

static struct table *create(uint64_t slots)
{
    struct table *table = system_allocate(sizeof(*table) + slots * sizeof(struct table_slot));
    if (table)
        table->mask = (slots - 1) * sizeof(struct table_slot);
    return table;
}

struct table *table_create(void)
{
    return create(FIRST_SLOTS);
}

/* The key comes last, so that a reader who finds it also finds its value. */
static void put(struct table *table, uint64_t key, uint64_t value)
{
    uint64_t offset = table_home(table, key);
    while (table_slot_at(table, offset)->key && table_slot_at(table, offset)->key != key)
        offset = (offset + sizeof(struct table_slot)) & table->mask;
    struct table_slot *slot = table_slot_at(table, offset);
    table->count += !slot->key;
    slot->value = value;
    atomic_thread_fence(memory_order_release);
    slot->key = key;
}

bool table_put(struct table *_Atomic *table, uint64_t key, uint64_t value)
{
    struct table *old = *table;
    if (old->count * SLOTS_PER_KEY >= slot_count(old)) {
        struct table *larger = create(2 * slot_count(old));
        if (!larger)
            return false;
        for (uint64_t i = 0; i < slot_count(old); i++)
            if (old->slots[i].key)
                put(larger, old->slots[i].key, old->slots[i].value);
        /* The old one stays mapped, since other threads may be reading it. */
        *table = larger;
    }
    put(*table, key, value);
    return true;
}
