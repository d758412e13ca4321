/*
 * The memory that the tracker shares with perch. The tracker notes each heap block in shadow
 * memory, and perch looks up the few addresses that were sampled. Nothing is logged, so nothing has
 * to keep up with the program, and no block is padded, so the program's layout stays as it is.
 *
 * One file holds the registry. It gives each process a span of a sparse file, which the process
 * maps as it fills it with chunks. perch and the tracker are built together, so this is no stored
 * format.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The environment variable that holds the registry's path: perch's /proc/PID/fd/N. */
#define REGISTRY_VARIABLE "PERCH_HEAP_REGISTRY"

/* A sanitizer's run-time library otherwise insists on being loaded before the tracker. */
#define SANITIZER_OPTIONS "verify_asan_link_order=0"

#define REGISTRY_SEALS (F_SEAL_GROW | F_SEAL_SHRINK)

enum { REGISTRY_SLOTS = 2048 };

/* Why some or all blocks of a process have no name. */
enum tracking_gap {
    GAP_SANITIZER,
    GAP_OWN_MALLOC,
    GAP_ALLOCATOR_INTERFACE,
    GAP_NO_ACCESS,
    GAP_NO_MEMORY,
    GAP_ADDRESS_LIMIT,
    GAP_SPAN_FULL,
    GAP_SITES_FULL,
    GAP_DEEP_STACKS,
    GAP_NOT_INHERITED,
    GAP_OVERLOAD,
    GAP_KINDS,
};

/* A process claims a slot by its pid. perch frees it once the process has ended or called exec. */
struct registry_slot {
    _Atomic uint32_t pid;
    _Atomic uint32_t gaps;  /* a bit for each tracking_gap */
    _Atomic uint64_t since; /* CLOCK_MONOTONIC; 0 for a moment after the claim */
    _Atomic uint32_t chunk_count;
    int32_t fd; /* of the span's file, in perch */
};

struct registry {
    /*
     * The entry of an empty block that is born and dies in the current tick. perch advances it;
     * reading it is cheaper than any real clock.
     */
    _Alignas(128) _Atomic uint64_t now;
    _Alignas(128) uint64_t span_size;
    uint32_t spans_per_file;
    uint32_t slot_count;
    _Atomic uint32_t turned_away; /* processes that found no free slot */
    struct registry_slot slots[REGISTRY_SLOTS];
};

static inline int64_t span_offset(const struct registry *registry, const struct registry_slot *slot)
{
    return (int64_t)((slot - registry->slots) % registry->spans_per_file * registry->span_size);
}

/*
 * A block is noted at the level that fits its size, in the granule where it starts. Each level has
 * granules SHADOW_REACH times as large as the one below, and holds blocks of up to that many
 * granules. So a search looks SHADOW_REACH granules back on each level.
 */
enum {
    SHADOW_LEVELS = 6,
    SHADOW_FIRST_SHIFT = 5,
    SHADOW_LEVEL_SHIFT = 6,
    SHADOW_REACH = 1 << SHADOW_LEVEL_SHIFT,
    SHADOW_LARGE_BLOCK = SHADOW_REACH << SHADOW_FIRST_SHIFT,

    /*
     * Where in its granule a small block starts. glibc starts one block there at most. For any
     * other allocator, each of these four places has chunks of its own.
     */
    SHADOW_PLACE_BITS = 0x18,
    SHADOW_PLACE_STEP = 8,

    TICK_NEVER = UINT16_MAX,
    REVIVAL_TICKS = 8, /* see shadow_revive */
};

/* Ticks start 2 ms apart and slow down, so that their 16 bits last for over four hours. */
static inline uint64_t tick_length_ns(uint32_t tick)
{
    return UINT64_C(2000000) * (1 + tick / 256);
}

/* One word, because the entries compete with the program for its caches. */
union shadow_entry {
    struct {
        uint16_t shape; /* a small block's size << SHADOW_FIRST_SHIFT and place; else the level */
        uint16_t born;  /* a tick */
        uint16_t died;  /* a tick, or TICK_NEVER */
        uint16_t site;  /* 0 if unknown */
    };
    uint64_t word;
};

struct large_entry {
    _Alignas(32) union shadow_entry entry;
    uint64_t start;
    uint64_t size;
};

/*
 * A site is one frame of a call stack, numbered from 1. It is stored as a call: its return address,
 * with the number of its callee below that. So a block's site leads from the outermost frame that
 * was kept to the allocator.
 */
enum { SITE_BITS = 16, SITE_LAST = (1 << SITE_BITS) - 1, SITE_MAX_DEPTH = 16 };

static inline uint64_t site_call(uint64_t return_address, uint64_t callee)
{
    return return_address << SITE_BITS | callee;
}

enum { CHUNK_WORDS = 1 << 14, CHUNK_LARGE_ENTRIES = CHUNK_WORDS / 4 };

/* What a chunk holds: the blocks of a level, or this. */
enum { CHUNK_OF_SITES = 7 };

struct chunk {
    uint64_t key;
    /*
     * Whether each small entry is live, so that freeing a skipped block brings little into the
     * cache. It comes first, so that a child's copy of it is the older one.
     */
    bool is_live[CHUNK_WORDS];
    union {
        _Alignas(64) union shadow_entry small[CHUNK_WORDS];
        struct large_entry large[CHUNK_LARGE_ENTRIES];
        uint64_t calls[CHUNK_WORDS];
    };
};

static inline unsigned granule_shift(unsigned level)
{
    return SHADOW_FIRST_SHIFT + level * SHADOW_LEVEL_SHIFT;
}

static inline unsigned level_of_size(uint64_t size)
{
    unsigned level = 0;
    while (level + 1 < SHADOW_LEVELS && size >> granule_shift(level + 1))
        level++;
    return level;
}

static inline uint64_t chunk_entries(unsigned level)
{
    return level ? CHUNK_LARGE_ENTRIES : CHUNK_WORDS;
}

static inline uint64_t entry_size(unsigned level)
{
    return level ? sizeof(struct large_entry) : sizeof(union shadow_entry);
}

/*
 * The key of the chunk that shadows an address: the last address of its range, less the level. That
 * of small blocks may have a place in its SHADOW_PLACE_BITS.
 */
static inline uint64_t chunk_key(uint64_t address, unsigned level)
{
    return (address | ((chunk_entries(level) << granule_shift(level)) - 1)) - level;
}

static inline uint64_t chunk_index(uint64_t address, unsigned level)
{
    return address >> granule_shift(level) & (chunk_entries(level) - 1);
}

static inline uint64_t chunk_key_of_site(uint64_t site)
{
    return (site | (CHUNK_WORDS - 1)) - CHUNK_OF_SITES;
}

static inline unsigned chunk_kind(uint64_t key)
{
    return ~key & 7;
}
