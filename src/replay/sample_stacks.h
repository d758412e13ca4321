/* Finds the stack of a replayed sample: stored by perch, or yet to be unwound from a dump. */
#pragma once

#include "source/source.h"
#include "source/stack_dump.h"

struct sample_stacks {
    const struct recording_header *header;
    struct notes *notes; /* may be NULL */
    address_vector unwound;
    bool has_skipped_dumps;
};

void sample_stacks_deinit(struct sample_stacks *stacks);

/*
 * Sets the stack of the sample's accesses, which have their thread, until the next call. Where the
 * source did not find the user's call into a library, the stack gives it.
 */
void sample_stacks_find(struct sample_stacks *stacks, const struct record *record,
                        const struct source *source, struct observation *seen);

/* Whether its stack is perch's own work, and not the kernel's chain of frame pointers. */
static inline bool stack_was_unwound(const struct access *access)
{
    return access->stack.data != access->sample->callchain.data;
}
