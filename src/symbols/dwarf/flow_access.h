/* What pointer_flow.h finds out about an access, and the variables that it leads to. Private to
 * symbols/. */
#pragma once

#include "symbols/dwarf/flow_value.h"
#include "symbols/dwarf/locations.h"
#include "symbols/dwarf/variable_index.h"

/* Where a function's variables lie in memory. */
struct flow_frame {
    const struct location *locations;
    size_t count;
    unsigned stack_pointer, frame_pointer;
};

/*
 * An instruction with one access, and what holds just before it. The last byte of a call counts as
 * one too, which accesses what one argument points to. A call of an atomic helper
 * also counts as that helper's access.
 */
struct flow_access {
    uint64_t instruction;
    uint64_t entry;  /* of its function; 0 in code that was moved out as cold */
    uint64_t callee; /* of a direct call; else 0 */
    bool is_call;
    struct memory_operand memory;
    bool atomic;
    struct flow_value base, index; /* the index is scaled, and 0 if there is none */
    struct flow_value stack_pointer, frame_pointer;
    const struct flow_frame *frame;
};

/* The one variable at a place on the stack, and how far into its location that is; or NULL. */
const struct location *flow_local_at(const struct flow_access *access, struct flow_value place,
                                     uint64_t *depth);

/* The global or thread-local variable at a place. */
bool flow_global_at(struct binary *binary, struct flow_value place, struct variable_entry *found);

struct flow_value flow_address(const struct flow_access *access);
