/*
 * A decoder finds the memory accesses around a timer sample of a running process, from its code and
 * its sampled registers. It works on the neutral form of instructions, and so for any arch.
 */
#pragma once

#include "arch/arch.h"
#include "source/timer/landing.h"
#include "source/timer/sample.h"
#include "symbols/process/processes.h"

struct decoder {
    uint64_t registers; /* to sample, as in attr.sample_regs_user */

    struct landings landings; /* of this machine's interrupts; at first, after what stalls */

    /* Set while samples wait too long, so that generated code may be gone before its turn. */
    bool is_behind;

    void (*decode)(struct decoder *decoder, struct thread *thread, const struct sample *sample,
                   struct timer_sample *decoded);
    /* Reads the generated code of a sample that is decoded later. */
    void (*foresee)(struct decoder *decoder, const struct thread *thread,
                    const struct sample *sample);
    void (*destroy)(struct decoder *decoder);
};

/* NULL if this perch cannot decode the arch's instructions. */
struct decoder *decoder_create(const struct arch *arch);
