/*
 * Go's code refers to a type by the address of its descriptor, and DWARF says which type that
 * stands for. Private to dwarf/.
 */
#pragma once

#include "symbols/dwarf/types.h"

/* These take a link address, and return a zeroed type unless it is that of their kind of type. */

struct type map_value_type(struct binary *binary, uint64_t descriptor);

/* Also takes the table of methods by which an interface knows the pointer's type. */
struct type pointer_target_type(struct binary *binary, uint64_t descriptor);
