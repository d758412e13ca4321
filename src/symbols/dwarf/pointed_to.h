/*
 * The object behind an instruction's base register, found from the locations of the variables in
 * scope, or else by following the code that loaded the register. Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/data_type.h"

struct register_access {
    struct binary_address instruction;
    unsigned base; /* the register's number in DWARF */
    uint64_t base_value;
    uint64_t address;
    bool on_stack;
    bool is_by_helper; /* the instruction is a call, and the access is its callee's */
    uint64_t partner;  /* another address that the instruction was seen to access, or 0 */
};

struct pointer_target {
    const struct data_type *type;
    uint64_t start;
    uint64_t size;
    const char *variable;    /* if it is a local variable */
    const char *array;       /* if it is an element, and its type alone says nothing */
    bool is_declared_record; /* a variable in the register points to this record of the user's */
};

/* False if DWARF knows no pointer that can lead to the address. */
bool pointer_target_of(const struct register_access *access, struct pointer_target *target);

/* Whether the access is to the thread-local variables of the instruction's binary, and where. */
bool thread_block_offset_of(const struct register_access *access, uint64_t *offset);
