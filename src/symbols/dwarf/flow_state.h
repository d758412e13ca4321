/*
 * What is known of the registers and the stack between two instructions, and how an instruction
 * changes that. Private to dwarf/.
 */
#pragma once

#include "arch/arch.h"
#include "symbols/dwarf/flow_access.h"

enum { FLOW_MAX_SLOTS = 24, FLOW_MAX_CODE_SIZE = 1 << 16 };

/* A word that the function has stored on its stack. It is free if `place` has no origin. */
struct flow_slot {
    struct flow_value place, value;
    bool is_older_than_call; /* so the callee may have changed it, if it is a variable */
};

struct flow_state {
    struct flow_value registers[MAX_REGISTERS];
    struct flow_slot slots[FLOW_MAX_SLOTS];
};

struct flow_function {
    struct binary *binary;
    const struct arch *arch;
    uint64_t start;
    uint32_t kept_registers; /* by a call */
    unsigned argument;       /* the register that counts as a call's access */
    bool is_entry, is_untyped;
    struct flow_frame *frame;
};

struct flow_instruction {
    struct instruction instruction;
    struct flow_access *access;   /* filled in, if not NULL */
    struct flow_access *argument; /* filled in for a call */
    struct memory_operand helped; /* by the atomic helper that it calls; of no size if none */
};

/* Code that is no entry was moved out of its function as cold. */
struct flow_state flow_state_at_start(const struct arch *arch, bool is_entry);

/* The register to whose content at the start a value adds only its offset, or OPERAND_NONE. */
unsigned flow_register_at_start(struct flow_value value);

void flow_execute(const struct flow_function *flow, struct flow_state *state,
                  const struct flow_instruction *step);

/* Widens `known` so that it also covers `other`. Returns whether it changed. */
bool flow_state_merge(const struct arch *arch, struct flow_state *known,
                      const struct flow_state *other, bool keeps_stack_pointer);
