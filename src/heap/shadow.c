#include "heap/shadow.h"

#include "heap/span.h"

#include <errno.h>

atomic_uint shadow_large_counts[1 << SHADOW_LARGE_COUNT_BITS];

__attribute__((cold, noinline)) static struct chunk *add_chunk(uint64_t key)
{
    if (span_is_full())
        return NULL;
    int saved_errno = errno;
    lock_take(&tracker.lock);
    struct chunk *chunk = tracker_add_chunk(key);
    lock_release(&tracker.lock);
    errno = saved_errno;
    return chunk;
}

HOT uint64_t key_of(const void *block, unsigned level)
{
    return level ? chunk_key((uintptr_t)block, level) : shadow_small_key(block);
}

HOT struct chunk *chunk_of(const void *block, unsigned level)
{
    return (struct chunk *)table_get(tracker.chunks, key_of(block, level));
}

HOT void write_large(struct chunk *chunk, unsigned level, const void *block, size_t size,
                     uint64_t site_field)
{
    uintptr_t start = (uintptr_t)block;
    struct large_entry *large = &chunk->large[chunk_index(start, level)];
    ++*shadow_large_count(block);
    if (large->start == start && large->size == size) {
        shadow_revive(&large->entry, level + site_field);
        return;
    }
    /* perch may read at any moment, and must not find an old life with a new extent. */
    large->entry.word = 0;
    atomic_thread_fence(memory_order_release);
    large->start = start;
    large->size = size;
    atomic_thread_fence(memory_order_release);
    large->entry.word =
        (level + site_field) | tracker.now->word | (union shadow_entry){.died = TICK_NEVER}.word;
}

__attribute__((noinline)) static void *note_at_any_level(void *block, size_t size,
                                                         uint64_t site_field)
{
    if (!block)
        return NULL;
    unsigned level = level_of_size(size);
    struct chunk *chunk = chunk_of(block, level) ?: add_chunk(key_of(block, level));
    if (chunk && level)
        write_large(chunk, level, block, size, site_field);
    else if (chunk)
        shadow_write_small(chunk, block, size, site_field);
    return block;
}

HOT bool note_at_level(void *block, size_t size, uint64_t site_field, unsigned level)
{
    struct chunk *chunk;
    if (size >> granule_shift(level + 1) || !(size >> granule_shift(level)) ||
        !shadow_find_chunk(tracker.chunks, key_of(block, level), &chunk))
        return false;
    write_large(chunk, level, block, size, site_field);
    return true;
}

/* Allocators keep blocks of the first two large levels at hand, so those must be quick too. */
void *shadow_note_slowly(void *block, size_t size, uint64_t site_field)
{
    if (block &&
        (note_at_level(block, size, site_field, 1) || note_at_level(block, size, site_field, 2)))
        return block;
    return note_at_any_level(block, size, site_field);
}

__attribute__((noinline)) static void *note_at_any_site(void *block, size_t size,
                                                        uintptr_t return_address,
                                                        const uintptr_t *stack,
                                                        union site_value last)
{
    return shadow_note_at_site(block, size,
                               site_as_field(site_find_slowly(return_address, stack, last)));
}

void *shadow_note_any(void *block, size_t size, uintptr_t return_address, const uintptr_t *stack)
{
    if (UNLIKELY(site_is_throttled(return_address)))
        return shadow_note_at_site(block, size, 0);
    union site_value last;
    if (UNLIKELY(!site_find_shallow(return_address, stack, &last)))
        return note_at_any_site(block, size, return_address, stack, last);
    return shadow_note_at_site(block, size, site_as_field(last.site));
}

void *shadow_note_unpaid(void *block, size_t size, uintptr_t return_address, const uintptr_t *stack)
{
    unsigned level = level_of_size(size);
    struct chunk *chunk = block ? chunk_of(block, level) : NULL;
    if (ration_renew(stack, tracker.now->born) || !chunk)
        return shadow_note_any(block, size, return_address, stack);
    uint64_t index = chunk_index((uintptr_t)block, level);
    const union shadow_entry *entry = level ? &chunk->large[index].entry : &chunk->small[index];
    const union shadow_entry replaced = *entry;
    shadow_note_any(block, size, return_address, stack);
    ration_judge(ration_call(return_address, stack, size), replaced, *entry);
    return block;
}

union shadow_entry *shadow_end_large(const void *block)
{
    uintptr_t start = (uintptr_t)block;
#pragma GCC unroll 8
    for (unsigned level = 1; level < SHADOW_LEVELS; level++) {
        struct chunk *chunk = chunk_of(block, level);
        struct large_entry *large = chunk ? &chunk->large[chunk_index(start, level)] : NULL;
        if (large && large->start == start && large->entry.died == TICK_NEVER) {
            shadow_end(&large->entry);
            --*shadow_large_count(block);
            return &large->entry;
        }
    }
    return NULL;
}

void shadow_undo_death(union shadow_entry *entry, const void *block)
{
    entry->died = TICK_NEVER;
    if (entry->shape % SHADOW_PLACE_STEP)
        ++*shadow_large_count(block);
    else
        chunk_of(block, 0)->is_live[chunk_index((uintptr_t)block, 0)] = true;
}
