/*
 * Follows a pointer outward through the functions that only hand it on. A helper such as
 * `bump(atomic<long> &)` knows nothing but the atomic, and its caller what that is a part of.
 */
#pragma once

#include "symbols/process/mapping.h"

/* A register as a function was entered. */
struct passed_pointer {
    const struct binary *binary;
    uint64_t function; /* its link address */
    unsigned number;
    uint64_t value;
};

/*
 * The argument from which register `number` got its `value`, by adding a constant at most. The
 * register is the base of an access, or an argument of the call whose last byte is `instruction`.
 */
bool passed_pointer_behind(const struct mapping *code, uint64_t instruction, unsigned number,
                           uint64_t value, struct passed_pointer *pointer);

/* Whether a call names the pointer's function. Any other may have come to it by a tail call. */
bool passed_pointer_comes_from(const struct passed_pointer *pointer, const struct mapping *code,
                               uint64_t call);
