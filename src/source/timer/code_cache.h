/*
 * The decoded code of running processes. A function of a file is decoded once, from its entry.
 * Other code, such as a JIT compiler's, is read from the process in windows.
 */
#pragma once

#include "base/map.h"
#include "source/timer/found_code.h"

/* It starts zeroed, but for its arch. */
struct code_cache {
    const struct arch *arch;
    struct map functions; /* of files */
    struct map loaded;    /* those functions, as each mapping has them */
    struct map windows;

    /* While this is set, a long function with few samples gets only an excerpt decoded. */
    bool saves_time;
    struct function excerpt;
};

void code_cache_deinit(struct code_cache *cache);

/* The instruction that a thread had at an address at a time. Look-ups for one time keep each
 * other's nodes valid, but for those of an excerpt. */
struct found_code code_cache_find(struct code_cache *cache, const struct thread *thread,
                                  uint64_t address, uint64_t time);

/* The same for code that a trace passes through, which is not worth decoding much for. */
struct code_position code_cache_peek(struct code_cache *cache, const struct thread *thread,
                                     uint64_t address, uint64_t time);

/* Reads generated code at the address, as it is now, for a look-up that comes later. */
void code_cache_read_ahead(struct code_cache *cache, const struct thread *thread, uint64_t address,
                           uint64_t time);

/* Drops code if there is too much of it. Nodes that were found before are then invalid. */
void code_cache_trim(struct code_cache *cache);
