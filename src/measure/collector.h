/*
 * Empties a sampler's ring buffers into memory, on a thread that does nothing else. Decoding and
 * writing may then fall behind, as they do on a crowded machine, without a record being lost.
 * Where no thread can be started, the caller's thread does the work.
 */
#pragma once

#include "measure/sampler.h"
#include "measure/session.h"

/* The bytes of a haul's `trace` that one AUX ring gave. */
struct trace_piece {
    size_t ring; /* its index in the sampler */
    int cpu;
    uint64_t offset; /* among all bytes that the ring has had */
    size_t start, size;
};

/* What one pass over the rings brought in. */
struct haul {
    uint64_t time; /* every older record is in this haul or an earlier one */
    struct buffer records;
    struct buffer extra; /* those of the extra clocks */

    /* Where in `extra` the last record of each ring lies that was full. */
    VECTOR(size_t) last_before_overflow;

    struct buffer trace;
    VECTOR(struct trace_piece) pieces;

    struct haul *next;
};

/* Accepts NULL. */
void haul_destroy(struct haul *haul);

struct collector;

/*
 * Makes a haul every `period` nanoseconds, and whenever a ring is half full. Each wakes the
 * session. Destroy the collector before the sampler, even after a failure.
 */
MUST_CHECK struct error *collector_create(struct sampler *sampler, uint64_t period,
                                          struct session *session, struct collector **created);

/* Accepts NULL. */
void collector_destroy(struct collector *collector);

/* The oldest haul, which the caller destroys; NULL if none waits. */
struct haul *collector_take(struct collector *collector);

/* The newest haul that waits, or NULL. It is valid until the next is taken. */
const struct haul *collector_newest(const struct collector *collector);

/* Whether hauls may go on waiting, at no risk of a loss. */
bool collector_has_room(const struct collector *collector);

/* The time by which to call collector_take, even if the session is not woken. */
uint64_t collector_deadline(const struct collector *collector);

/* Makes a last haul. Call it once the events are disabled. */
void collector_finish(struct collector *collector);
