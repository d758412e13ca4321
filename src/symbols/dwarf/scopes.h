/* The functions and blocks around an instruction, from DWARF. Private to symbols/. */
#pragma once

#include "symbols/dwarf/die.h"

/* The scopes of an instruction: its function, then inlined calls and blocks, innermost last. */
struct scopes {
    Dwarf_Die unit; /* the one that has the line table */
    Dwarf_Die entries[MAX_DIE_DEPTH];
    size_t count;
};

/* False if no compilation unit holds the place. */
bool scopes_at(struct binary_address place, enum dwarf_extent extent, struct scopes *scopes);
