/*
 * A Go interface is two words: a type and a pointer. Once the code has found the first equal to a
 * type's descriptor, the second is of that type, though DWARF seldom says so. Private to dwarf/.
 */
#pragma once

#include "symbols/dwarf/flow_step.h"

/* Declares those pointers, where the two words plainly belong together. */
void type_assertions_declare(struct function_flow *flow);
