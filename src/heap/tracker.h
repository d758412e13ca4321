/*
 * The tracker's state, from its start in a process to the children of fork. It stands in for
 * malloc, which has no argument to carry state, so this is a global.
 *
 * The library has no thread-local variable. One would enlarge what pthread_create allocates, and so
 * move the program's blocks to other cache lines.
 */
#pragma once

#include "heap/layout.h"
#include "heap/table.h"

#ifdef __x86_64__
enum { LARGEST_PAGE = 1 << 12 };
#else
enum { LARGEST_PAGE = 1 << 16 };
#endif

/*
 * The kernel zeroes this in a child, so that one made without fork's handlers tracks nothing. It
 * would otherwise write to its parent's shadow.
 */
struct tracker {
    _Alignas(LARGEST_PAGE) struct table *_Atomic chunks; /* by key; NULL while nothing is tracked */
    struct table *_Atomic sites;                         /* see sites.h */
    uint64_t small_key_bits; /* set in a small block's address, they make the key of its chunk */
    const union shadow_entry *now;
    atomic_bool has_operators;      /* it tracks, and knows where C++'s operators lead */
    bool bypasses_operators;        /* and they do nothing but call malloc and free */
    _Atomic uint64_t throttled;     /* see sites.h */
    _Alignas(128) atomic_bool lock; /* for adding chunks and sites */
    atomic_bool symbols_lock;
    _Alignas(128) uint64_t direct_sites[2048]; /* a cache of `sites`, for stacks of one frame */
};

extern HIDDEN struct tracker tracker;

/*
 * Finds the allocator and starts tracking where that is possible, once. Returns false only to a
 * call from within the search, and the dynamic linker copes with an allocation that fails there.
 */
bool tracker_start(void);

/* Finds or adds a chunk, with the lock held. Returns NULL for lack of room. */
struct chunk *tracker_add_chunk(uint64_t key);

/* With the lock held. False for lack of room. */
bool tracker_put_site(uint64_t key, uint64_t value);
