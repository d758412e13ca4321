/*
 * Follows pointers through a function's machine code: from the variables that DWARF locates,
 * through moves, sums, stack slots and loads of members, to the registers that make an address.
 * What it finds holds on every path to an instruction. The answers are cached.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/flow_access.h"

/* NULL if the instruction cannot be followed. `function` is the one that holds it. */
const struct flow_access *flow_access_at(struct binary_address instruction, Dwarf_Die *function);

/* Without the types of its variables, a function's values stay known as its arguments. */
enum flow_typing { FLOW_TYPED, FLOW_UNTYPED };

/* The same, where a call counts as an access through the register `argument`. */
const struct flow_access *flow_access_with(struct binary_address instruction, Dwarf_Die *function,
                                           unsigned argument, enum flow_typing typing);
