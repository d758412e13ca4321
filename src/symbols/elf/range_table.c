#include "symbols/elf/range_table.h"

#include "base/radix.h"

static int compare_aliases(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    if (a->is_label != b->is_label)
        return COMPARE(a->is_label, b->is_label);
    return a->rank != b->rank ? COMPARE(b->rank, a->rank) : COMPARE(b->end, a->end);
}

/* From the range with this number outward, the first that goes on past the address; or 0. */
static size_t still_open(const range_table *table, size_t number, uint64_t address)
{
    while (number && table->items[number - 1].end <= address)
        number = table->items[number - 1].enclosing;
    return number;
}

static bool is_sorted(const range_table *table)
{
    for (size_t i = 1; i < table->count; i++)
        if (table->items[i].start < table->items[i - 1].start)
            return false;
    return true;
}

static void sort_by_start(range_table *table)
{
    if (is_sorted(table))
        return;
    AUTO_FREE struct ranked *order = must_realloc(NULL, table->count, sizeof(*order));
    ask_for_huge_pages(order, table->count * sizeof(*order));
    for (uint32_t i = 0; i < table->count; i++)
        order[i] = (struct ranked){table->items[i].start, i};
    radix_sort(order, table->count);
    struct range *sorted = must_realloc(NULL, table->count, sizeof(*sorted));
    ask_for_huge_pages(sorted, table->count * sizeof(*sorted));
    for (size_t i = 0; i < table->count; i++)
        sorted[i] = table->items[order[i].item];
    free(table->items);
    table->items = sorted;
    table->capacity = table->count;
}

static void sort_aliases(range_table *table, item_ranker *rank)
{
    for (size_t first = 0, end; first < table->count; first = end) {
        struct range *aliases = &table->items[first];
        for (end = first + 1; end < table->count && table->items[end].start == aliases->start;)
            end++;
        if (end - first == 1)
            continue;
        for (size_t i = 0; rank && i < end - first; i++)
            aliases[i].rank |= rank(aliases[i].item);
        qsort(aliases, end - first, sizeof(*aliases), compare_aliases);
    }
}

void range_table_sort(range_table *table)
{
    range_table_sort_ranking(table, NULL, NULL);
}

void range_table_sort_ranking(range_table *table, item_ranker *rank, range_table *aliases)
{
    sort_by_start(table);
    sort_aliases(table, rank);
    size_t kept = 0;
    vector_each (table, range) {
        struct range *previous = kept ? &table->items[kept - 1] : NULL;
        bool is_alias = previous && previous->start == range->start;
        if (is_alias && aliases)
            vector_push(aliases, *range);
        if (range->end <= range->start || is_alias)
            continue;
        if (previous && previous->is_label)
            previous->end = MIN(previous->end, range->start);
        range->enclosing = (uint32_t)still_open(table, kept, range->start);
        if (!range->is_label || !range->enclosing)
            table->items[kept++] = *range;
    }
    table->count = kept;
}

const struct range *range_table_find(const range_table *table, uint64_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->items[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    size_t number = still_open(table, low, address);
    return number ? &table->items[number - 1] : NULL;
}
