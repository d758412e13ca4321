/* A function's instructions, as pointer_flow.c follows them. Private to dwarf/. */
#pragma once

#include "symbols/dwarf/flow_state.h"

/* What is known of a register before an instruction, other than by following the code. */
struct declaration {
    const struct declaration *next;
    unsigned number;
    struct flow_value value;
};

struct step {
    struct flow_instruction code;
    struct step *target;
    const struct declaration *declarations;
    unsigned jumps_here; /* a step with any starts a block */
    bool is_pending, is_reached;
    bool is_final;            /* a call that never returns */
    struct flow_state *state; /* before a block that has been reached */
};

struct function_flow {
    struct flow_function function;
    VECTOR(struct step) steps;
    struct step unseen; /* stands for wherever jumps through pointers lead */
    struct arena scratch;
};

static inline bool step_runs_on(const struct step *step)
{
    const struct instruction *instruction = &step->code.instruction;
    return instruction->flow == FLOW_GOES_ON || instruction->flow == FLOW_BRANCHES ||
           (instruction_calls(instruction) && !step->is_final);
}

static inline void step_declare(struct function_flow *flow, struct step *step, unsigned number,
                                struct flow_value value)
{
    const struct declaration said = {step->declarations, number, value};
    step->declarations = arena_copy(&flow->scratch, &said, sizeof(said));
}
