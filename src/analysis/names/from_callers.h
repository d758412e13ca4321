/* What the callers on an access's stack know of its data. */
#pragma once

#include "analysis/names/stack_set.h"
#include "symbols/data.h"

/*
 * The largest object from which a caller took the access's pointer, to hand it down as an argument.
 * It counts as a declared record if it has a name of the user's for the data. `stack` is that of
 * the access's own instruction.
 */
bool name_variable_from_callers(const struct access *access, const struct stack_node *stack,
                                struct data_object *object);
