/*
 * The names that `c2c` and `mem` give to the data and the code of an access.
 * What cannot be named is NULL. Equal names are equal pointers, and last as long as `names`.
 */
#pragma once

#include "analysis/names/code_name.h"
#include "base/column.h"
#include "base/intern.h"
#include "source/access.h"
#include "symbols/layout.h"

struct code_name {
    const char *symbol;      /* the function, seen through inlining */
    const char *source;      /* "queue.c:41": in library code, the line of the caller */
    const char *caller;      /* in library code, the user's function that called it */
    const char *address;     /* "libfoo.so+0x11c0": in the file, for addr2line */
    struct code_place place; /* that `source` names */
};

/* The columns of a row's member `code`. */
#define CODE_NAME_COLUMNS(row)                                                                     \
    {"symbol", COLUMN_MEMBER(row, code.symbol)}, {"source", COLUMN_MEMBER(row, code.source)},      \
        {"caller", COLUMN_MEMBER(row, code.caller)},                                               \
    {                                                                                              \
        "code", COLUMN_MEMBER(row, code.address)                                                   \
    }

struct code_name name_code(struct interner *names, const struct access *access);

/* The same names in `names`, where they outlast the replay that gave them. */
struct code_name name_copy_code(struct interner *names, const struct code_name *name);

/* A column's value for the member at its argument: "pthread_mutex_lock in push  queue.c:41". */
struct value cell_code_name(const struct cell *cell);

/* The most specific of: a variable, an object behind a typed pointer, a heap block, a region. */
struct data_object name_variable(const struct access *access);

/* The same before data_object_opened(), so it may tell about more of the bytes around. */
struct data_object name_whole_variable(const struct access *access);

/* The object that the instruction reaches, if it is seen to access `partner` too. */
bool name_variable_with_partner(const struct access *access, uint64_t partner,
                                struct data_object *object);

/* Whether the access is a library's to the lock that it was handed, if that is in the base. */
bool name_is_in_lock_function(const struct access *access);
bool name_has_lock_at_base(const struct data_object *object, const struct access *access);

/* True if name_variable is sure to give the same for both. */
static inline bool name_same_variable(const struct access *a, const struct access *b)
{
    return a->address == b->address && a->space == b->space && a->data == b->data &&
           a->heap == b->heap && !a->has_base && !b->has_base;
}

bool name_is_heap_block(const char *name);

/* The region that holds an object which is no global variable: "[heap]", "[stack of main-7]". */
const char *name_memory(struct interner *names, const struct access *access);

/*
 * Where the accessed heap block was allocated: the first line of the user's code, or without one
 * "make_counter (app+0x11c0)".
 */
const char *name_allocation(struct interner *names, const struct access *access);

/* For one of several blocks on a line: "[heap block 2]+0x28". */
const char *name_in_heap_block(struct interner *names, size_t number, uint64_t offset);

/* "stats.a", "[heap block]+0x28". */
const char *name_address(struct interner *names, const struct data_object *variable,
                         uint64_t address);

/* Zeroed if no field holds the address. */
struct field field_at(const struct data_object *variable, uint64_t address);
