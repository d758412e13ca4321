/* A thread's registers and the top of its stack, as they were at one moment. */
#pragma once

#include "arch/arch.h"

#include <string.h>

struct frame_registers {
    uint64_t ip;
    uint64_t registers[MAX_REGISTERS]; /* the stack and frame pointers are nearly always enough */
};

struct stack_sample {
    const struct arch *arch;
    struct frame_registers frame;
    const void *stack; /* the bytes from the stack pointer upward */
    size_t stack_size;
    size_t lookahead; /* a copy that will soon be read may lie so many bytes further on */
};

/* False if the word lies outside the copy. */
static inline bool stack_sample_read(const struct stack_sample *sample, uint64_t address,
                                     uint64_t *word)
{
    uint64_t offset = address - sample->frame.registers[sample->arch->stack_pointer];
    if (offset > sample->stack_size || sample->stack_size - offset < sizeof(*word))
        return false;
    __builtin_prefetch((const void *)((uintptr_t)sample->stack + offset + sample->lookahead));
    memcpy(word, (const char *)sample->stack + offset, sizeof(*word));
    return true;
}
