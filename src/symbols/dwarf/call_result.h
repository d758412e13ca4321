/* What the pointer that a call returns points to. Private to dwarf/. */
#pragma once

#include "arch/arch.h"
#include "symbols/dwarf/flow_value.h"

enum { RESULT_REGISTER = 0 }; /* in DWARF's numbers, for x86-64 and AArch64 alike */

/* `caller` is the start of the code that `call` lies in, and `registers` are those before it. */
struct flow_value call_result(struct binary_address caller, const struct arch *arch,
                              const struct instruction *call, const struct flow_value *registers);
