/* The result of looking for the instruction at an address. */
#pragma once

#include "source/access.h"
#include "source/timer/function.h"

/* How much of the code around an instruction was decoded, and so which ways into it are known. */
enum code_extent { CODE_FUNCTION, CODE_WINDOW, CODE_EXCERPT };

struct found_code {
    struct code_position position;
    enum undecoded_cause cause; /* if it has no node */
    enum code_extent extent;
};
