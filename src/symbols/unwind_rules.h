/* The call frame information for an instruction, in a form that is quick to apply. Private to
 * symbols/. */
#pragma once

#include "arch/arch.h"
#include "symbols/process/mapping.h"

#include <elfutils/libdw.h>

struct saved_register {
    uint32_t number;
    int32_t offset; /* from the CFA */
};

/* No operation means that a register is left alone. */
struct unwind_expression {
    const Dwarf_Op *operations;
    size_t count;
};

struct full_rules {
    struct unwind_expression canonical_address, return_address;
    struct unwind_expression registers[];
};

struct unwind_rules {
    const struct full_rules *full; /* set only if the rules need more than a register and offsets */
    const struct arch *arch;
    bool is_signal_frame;
    bool is_outermost;
    bool restores_registers; /* a Go function keeps none, and its rules do not say so */
    uint32_t base_register;  /* with `base_offset`, it gives the CFA */
    int64_t base_offset;
    size_t saved_count;
    struct saved_register saved[]; /* those that a function must keep, and the return address */
};

/* NULL if the file has none for the address. Answers are cached. */
const struct unwind_rules *unwind_rules_at(const struct mapping *code, uint64_t address);
