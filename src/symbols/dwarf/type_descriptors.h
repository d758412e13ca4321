/*
 * Go hands its runtime a descriptor of a map's type with each look-up, and DWARF says which type a
 * descriptor stands for. Private to dwarf/.
 */
#pragma once

#include "symbols/dwarf/types.h"

/* The type of the values of the map that is described at a link address, or zeroed. */
struct type map_value_type(struct binary *binary, uint64_t descriptor);
