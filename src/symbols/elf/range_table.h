/*
 * Finds the item whose range holds an address: a symbol, a function, a compilation unit.
 * Add the ranges, sort once, then look up. A zeroed table is empty.
 */
#pragma once

#include "base/vector.h"

struct range {
    uint64_t start;
    uint64_t end;
    const void *item;
    uint32_t rank;      /* of the ranges with one start, the highest ranking is kept */
    uint32_t enclosing; /* set by the sort: the number of an earlier range that is still open */
    bool is_label;      /* it ends where the next begins, and is dropped if inside another */
};

typedef VECTOR(struct range) range_table;

void range_table_sort(range_table *table);

/*
 * The same, where more bits of the rank are costly to find. Only ranges with one start get them.
 * Those that lose are added to `aliases`, unless that is NULL.
 */
typedef uint32_t item_ranker(const void *item);
void range_table_sort_ranking(range_table *table, item_ranker *rank, range_table *aliases);

/* The innermost range that holds the address, or NULL. */
const struct range *range_table_find(const range_table *table, uint64_t address);
