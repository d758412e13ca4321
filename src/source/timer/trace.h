/*
 * A trace: the instructions around an interrupt in the order of their execution, and what each did
 * to memory. history.h adds those before the interrupt, and future.h those after it.
 *
 * Going backward, an instruction hides what its result replaced. Running the same steps forward
 * again recovers much of that, and with it the addresses whose registers were overwritten.
 */
#pragma once

#include "source/timer/code_cache.h"
#include "source/timer/landing.h"
#include "source/timer/recall.h"
#include "source/timer/state.h"

enum {
    MAX_HISTORY = 32,
    MAX_FUTURE = 96,
    HURRIED_HISTORY = 12,
    HURRIED_FUTURE = 32,
    TRACE_NOW = MAX_HISTORY, /* the index of the step that was about to run */
};

/* A thread at the moment of a sample. */
struct interrupt {
    struct code_position next; /* about to run */
    enum code_extent extent;
    struct landings landings;
    bool hurried; /* samples come so fast that each gets a shorter trace */
    struct cpu_state state;
    uint64_t thread_pointer; /* 0 if unknown */
    struct cursor stack;     /* from the stack pointer up */

    struct recall_query query;
    struct code_cache *code; /* if NULL, a trace stays in its function */
};

/* What is known of an instruction's memory operands. */
struct effect {
    struct operand_effect {
        uint64_t address;
        uint64_t base_value;
        uint8_t base_register;
        bool known;
    } operands[2];

    /* In the first operand after the instruction; for a pair, in each of its halves. */
    struct moved_value {
        uint64_t value;
        bool known;
    } moved[2];
};

struct step {
    struct code_position at;
    struct effect effect;
    bool after_gap; /* turns of a loop may lie between the step before and this one */
    bool wanted;    /* the process may be asked for what it loads */
};

struct trace {
    const struct interrupt *interrupt;
    enum trust least_trust; /* that a recalled value needs to be used; with TRUST_NONE, none is */
    size_t first, end;      /* of the steps */
    struct step steps[MAX_HISTORY + MAX_FUTURE];

    /* For the steps before the interrupt: what follows from going backward alone. */
    struct cpu_state before[MAX_HISTORY + 1];
    struct effect backward[MAX_HISTORY];
};

/* It starts with no steps. */
void trace_init(struct trace *trace, const struct interrupt *interrupt);

/* Adds a step before the first. `after` is the state that it left. */
void trace_prepend(struct trace *trace, struct code_position at, const struct cpu_state *after);

/* Runs the steps up to the interrupt, and fills their effects. Returns false if they contradict the
 * sample. */
bool trace_replay(struct trace *trace);

/* Adds a step after the last, and carries `state` over it. Returns whether its result is known. */
bool trace_append(struct trace *trace, struct code_position at, struct cpu_state *state,
                  uint64_t *result);

/* The word that was on the stack at `address` before the first step, if the trace tells. */
bool trace_stack_word(const struct trace *trace, uint64_t address, uint64_t *value);

/* The instruction at an address in the interrupted process. */
struct code_position trace_find_code(const struct trace *trace, uint64_t address);

/* Counts that the thread went on from one node to another of its function. */
void trace_count_way(const struct trace *trace, struct node *from, const struct node *to);

/* Whether an operand lies in the frame of the function that uses it. */
bool trace_is_own_frame(const struct trace *trace, const struct memory_operand *memory,
                        uint64_t address);

/* Tells the recall which values the steps before the interrupt left in memory and in vector
 * registers. */
void trace_share_values(const struct trace *trace);
