/*
 * Notes the birth and death of blocks in shadow memory (layout.h). Within the ration every block is
 * noted, since nothing tells at its birth whether it will be the one that lasts. So for a small
 * block each is one look-up and two stores, inline, and all else is a call at the end that needs no
 * saved register. These functions are for a tracker that has its tables.
 */
#pragma once

#include "heap/ration.h"
#include "heap/sites.h"

enum { SHADOW_LARGE_COUNT_BITS = 12 };

/* The live large entries, counted by a hash of their start. Where there is none, nobody searches.
 */
extern HIDDEN atomic_uint shadow_large_counts[1 << SHADOW_LARGE_COUNT_BITS];

/* Notes any block, and returns it. Accepts NULL. */
void *shadow_note_any(void *block, size_t size, uintptr_t return_address, const uintptr_t *stack);

/* The same where the thread's ration has run out. */
void *shadow_note_unpaid(void *block, size_t size, uintptr_t return_address,
                         const uintptr_t *stack);

/* The same once its site is known. */
void *shadow_note_slowly(void *block, size_t size, uint64_t site_field);

/* Ends the entry of the large block that starts there and returns it, or NULL if there is none. */
union shadow_entry *shadow_end_large(const void *block);

/* Takes back what shadow_note_death has done. */
void shadow_undo_death(union shadow_entry *entry, const void *block);

HOT uint64_t shadow_small_key(const void *block)
{
    return (uintptr_t)block | tracker.small_key_bits;
}

HOT atomic_uint *shadow_large_count(const void *block)
{
    return &shadow_large_counts[(uint32_t)(uintptr_t)block * 0x9e3779b1 >>
                                (32 - SHADOW_LARGE_COUNT_BITS)];
}

/* Looks only at the key's home in the table. */
HOT bool shadow_find_chunk(struct table *chunks, uint64_t key, struct chunk **chunk)
{
    uint64_t value = 0;
    bool is_found = table_get_at_home(chunks, key, &value);
    *chunk = (struct chunk *)value;
    return is_found;
}

/*
 * A block that a loop frees and allocates again within a few ticks counts as one, or it would
 * always be too new to name. In an overload, a skipped block may have come between the two. The
 * entry is seldom in the cache, so no branch depends on it.
 */
HOT void shadow_revive(union shadow_entry *entry, uint64_t shape_and_site)
{
    const union shadow_entry ignored = {.born = UINT16_MAX, .died = REVIVAL_TICKS - 1};
    const union shadow_entry live = {.died = TICK_NEVER}, now = *tracker.now;
    uint64_t fresh = shape_and_site | now.word;
    uint64_t last = ration_is_overloaded(now.born) ? fresh : entry->word;
    bool is_new = __builtin_expect_with_probability(((last ^ fresh) & ~ignored.word) != 0, 1, 0.5);
    entry->word = (is_new ? fresh : last) | live.word;
}

HOT void shadow_write_small(struct chunk *chunk, const void *block, size_t size,
                            uint64_t site_field)
{
    uintptr_t start = (uintptr_t)block;
    shadow_revive(&chunk->small[chunk_index(start, 0)],
                  (size << SHADOW_FIRST_SHIFT) + (start & SHADOW_PLACE_BITS) + site_field);
    chunk->is_live[chunk_index(start, 0)] = true;
}

HOT void *shadow_note_at_site(void *block, size_t size, uint64_t site_field)
{
    struct chunk *chunk;
    if (UNLIKELY(size >= SHADOW_LARGE_BLOCK) ||
        !shadow_find_chunk(tracker.chunks, shadow_small_key(block), &chunk))
        return shadow_note_slowly(block, size, site_field);
    shadow_write_small(chunk, block, size, site_field);
    return block;
}

/* Where an exported function was called from. Only a macro sees that function's own frame. */
#define CALLER (uintptr_t) __builtin_return_address(0), __builtin_dwarf_cfa()

HOT bool shadow_skips(size_t size, uintptr_t return_address, const uintptr_t *stack)
{
    return ration_skips(tracker.now->born, return_address, stack, size);
}

/* For a block that is not skipped. Returns it. Accepts NULL, which no chunk shadows. */
HOT void *shadow_note_unskipped(void *block, size_t size, uintptr_t return_address,
                                const uintptr_t *stack)
{
    uint64_t site_field;
    if (!ration_spend(stack))
        return shadow_note_unpaid(block, size, return_address, stack);
    if (!site_find_direct(return_address, &site_field))
        return shadow_note_any(block, size, return_address, stack);
    return shadow_note_at_site(block, size, site_field);
}

/* The same for any block. */
HOT void *shadow_note_birth(void *block, size_t size, uintptr_t return_address,
                            const uintptr_t *stack)
{
    if (shadow_skips(size, return_address, stack))
        return block;
    return shadow_note_unskipped(block, size, return_address, stack);
}

/* Call this before the block is freed: afterwards another thread may own the entry. */
HOT void shadow_end(union shadow_entry *entry)
{
    /* A whole word, since the load at the next birth would stall behind a narrower store. */
    entry->word &= tracker.now->word | ~(union shadow_entry){.died = TICK_NEVER}.word;
}

/* Returns NULL if the block has no live entry in the chunk. */
HOT union shadow_entry *shadow_end_small(struct chunk *chunk, const void *block)
{
    uint64_t index = chunk_index((uintptr_t)block, 0);
    if (!chunk->is_live[index])
        return NULL;
    chunk->is_live[index] = false;
    shadow_end(&chunk->small[index]);
    return &chunk->small[index];
}

/* Returns NULL where no small block has been noted, as in the memory of skipped ones. */
HOT struct chunk *shadow_small_chunk(struct table *chunks, const void *block)
{
    return (struct chunk *)table_get(chunks, shadow_small_key(block));
}

/* Tells quickly of most skipped blocks that they have no entry. */
HOT bool shadow_lacks(struct table *chunks, const void *block)
{
    const struct chunk *chunk = shadow_small_chunk(chunks, block);
    return !(chunk && chunk->is_live[chunk_index((uintptr_t)block, 0)]) &&
           !*shadow_large_count(block);
}

/* Does all that most blocks need, and returns false for any other. */
HOT bool shadow_note_death_quickly(struct table *chunks, const void *block)
{
    struct chunk *chunk = shadow_small_chunk(chunks, block);
    return (!UNLIKELY(!chunk) && shadow_end_small(chunk, block)) ||
           !UNLIKELY(*shadow_large_count(block));
}

/* Returns the entry that it has ended, or NULL. Accepts NULL. */
HOT union shadow_entry *shadow_note_death(const void *block)
{
    struct chunk *chunk = shadow_small_chunk(tracker.chunks, block);
    union shadow_entry *entry = chunk ? shadow_end_small(chunk, block) : NULL;
    return entry || !block || !*shadow_large_count(block) ? entry : shadow_end_large(block);
}
