/*
 * What is known of a register in every run of a function, and the arithmetic on that.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/referent.h"

enum origin {
    ORIGIN_ZERO, /* a number, or a pointer of which nothing is known */
    ORIGIN_REFERENT,
    ORIGIN_BINARY,        /* the offset is a link address */
    ORIGIN_THREAD_BLOCK,  /* the start of the binary's thread-local variables */
    ORIGIN_CFA,           /* the stack pointer before the call */
    ORIGIN_ALIGNED_STACK, /* the stack pointer after the function has rounded it down */
};

/* origin + offset + n * stride, for some whole number n. The arithmetic wraps. */
struct flow_value {
    const struct referent *referent;
    int64_t offset;
    int32_t stride;
    uint32_t n; /* values with the same number here, other than 0, have the same n */
    enum origin origin;
    bool is_either; /* n is 0 or 1, as for `ok ? &hits : &misses` */
};

#define FLOW_UNKNOWN ((struct flow_value){.stride = 1})

static inline uint64_t flow_stride(struct flow_value value)
{
    return (uint64_t)llabs(value.stride);
}

static inline bool flow_is_stack_place(struct flow_value value)
{
    return value.origin >= ORIGIN_CFA && !value.stride;
}

/* Accepts NULL, of which nothing is known. */
struct flow_value flow_pointer(const struct referent *referent, int64_t offset);

struct flow_value flow_plus(struct flow_value value, int64_t constant);
struct flow_value flow_sum(struct flow_value a, struct flow_value b);
struct flow_value flow_times(struct flow_value value, int64_t factor);

/* Widens `known` so that it also covers `other`. Returns whether it changed. */
bool flow_merge(struct flow_value *known, struct flow_value other);

/* The more telling of what was followed through the code and what a variable's type declares. */
struct flow_value flow_better(struct flow_value followed, struct flow_value declared);
