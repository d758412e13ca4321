/*
 * Stands in for malloc and its relatives: passes each call on, and notes it in the shadow. Where
 * nothing is tracked it jumps to the allocator, so that a sanitizer's stacks stay as they are.
 */
#include "heap/allocator.h"
#include "heap/shadow.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>

/* The first call of all starts the tracker. */
#define IS_READY (!UNLIKELY(!tracker.chunks) || tracker_start())

#define ALLOCATE(call, size)                                                                       \
    if (!IS_READY)                                                                                 \
        return NULL;                                                                               \
    if (UNLIKELY(!tracker.chunks))                                                                 \
        return call;                                                                               \
    void *block = call;                                                                            \
    return shadow_note_birth(block, size, CALLER)

__attribute__((noinline)) static void *malloc_slowly(size_t size, uintptr_t return_address,
                                                     const uintptr_t *stack)
{
    if (!tracker_start())
        return NULL;
    if (!tracker.chunks)
        return next.malloc(size);
    return shadow_note_any(next.malloc(size), size, return_address, stack);
}

EXPORTED void *malloc(size_t size)
{
    if (UNLIKELY(!tracker.chunks))
        return malloc_slowly(size, CALLER);
    if (shadow_skips(size, CALLER))
        return next.malloc(size);
    void *block = next.malloc(size);
    return shadow_note_unskipped(block, size, CALLER);
}

EXPORTED void *calloc(size_t count, size_t size)
{
    ALLOCATE(next.calloc(count, size), count * size);
}

EXPORTED void *memalign(size_t alignment, size_t size)
{
    ALLOCATE(next.memalign(alignment, size), size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size)
{
    ALLOCATE(next.aligned_alloc(alignment, size), size);
}

EXPORTED int posix_memalign(void **block, size_t alignment, size_t size)
{
    if (!IS_READY)
        return ENOMEM;
    if (!tracker.chunks)
        return next.posix_memalign(block, alignment, size);
    int error = next.posix_memalign(block, alignment, size);
    if (!error)
        shadow_note_birth(*block, size, CALLER);
    return error;
}

__attribute__((noinline)) static void *reallocate(void *old, size_t size, uintptr_t return_address,
                                                  const uintptr_t *stack)
{
    if (!IS_READY)
        return NULL;
    if (UNLIKELY(!tracker.chunks))
        return next.realloc(old, size);
    union shadow_entry *ended = shadow_note_death(old);
    void *block = next.realloc(old, size);
    if (UNLIKELY(!block) && size && ended)
        shadow_undo_death(ended, old);
    return shadow_note_birth(block, size, return_address, stack);
}

EXPORTED void *realloc(void *old, size_t size)
{
    struct table *chunks = tracker.chunks;
    if (chunks && shadow_skips(size, CALLER) && shadow_lacks(chunks, old))
        return next.realloc(old, size);
    return reallocate(old, size, CALLER);
}

/* Some allocators have one that does not call realloc. */
EXPORTED void *reallocarray(void *old, size_t count, size_t size)
{
    size_t total;
    if (__builtin_mul_overflow(count, size, &total)) {
        errno = ENOMEM;
        return NULL;
    }
    /* Where nothing is tracked, realloc may be the program's own. */
    return tracker.chunks ? reallocate(old, total, CALLER) : realloc(old, total);
}

__attribute__((noinline)) static void free_slowly(void *block)
{
    if (!IS_READY)
        return;
    if (tracker.chunks)
        shadow_note_death(block);
    next.free(block);
}

EXPORTED void free(void *block)
{
    struct table *chunks = tracker.chunks;
    if (UNLIKELY(!chunks || !shadow_note_death_quickly(chunks, block)))
        free_slowly(block);
    else
        next.free(block);
}
