/*
 * What a data address belongs to. layout.h names the fields inside the object.
 * These look-ups may read DWARF, so make them once for each distinct object or printed row.
 */
#pragma once

#include "symbols/dwarf/unbounded.h"
#include "symbols/process/processes.h"
#include "symbols/source.h"

enum data_kind {
    DATA_UNKNOWN,      /* no mapping holds the address; the name is NULL */
    DATA_GLOBAL,       /* "stats": a global or static variable, the kernel's too */
    DATA_THREAD_LOCAL, /* "counter" */
    DATA_LOCAL,        /* "job": a variable on a stack */
    DATA_POINTED_TO,   /* "(struct worker)", "cells": see data_object_behind() */
    DATA_STACK,        /* "[stack of worker-4711]" */
    DATA_HEAP,         /* "[heap]" */
    DATA_ANONYMOUS,    /* "[anonymous]": private memory, which includes most threads' heaps */
    DATA_SHARED,       /* "[shared /dev/shm/queue]", "[shared anonymous]" */
    DATA_FILE,         /* "[libfoo.so]": in a file, and in none of its symbols */
    DATA_MANAGED,      /* "[Java heap]", "[JVM card table]": a virtual machine lays it out */
};

struct data_type;

/* The first four kinds after DATA_UNKNOWN are variables, and the others regions of memory. */
struct data_object {
    enum data_kind kind;
    const char *name; /* equal names are equal pointers */
    uint64_t start;   /* for a file, the address of its offset 0 or link address 0 */
    uint64_t size;
    const struct thread *owner;   /* of a stack or a thread-local variable, if known */
    const struct data_type *type; /* NULL without DWARF */
    const char *type_name;        /* "struct shard[4]"; NULL without DWARF */
    struct source_line declared;

    /* Of a variable that its compiler has split: how many bytes before this piece lie elsewhere. */
    uint64_t absent;

    bool is_element;         /* of the array behind a pointer, whose name it goes by */
    bool is_declared_record; /* a variable in the base register points to this user's record */
    const struct runtime_object *managed; /* set for an object of managed_object.h */
    struct processes *processes;          /* private to symbols/ */
};

static inline bool data_object_holds(const struct data_object *object, uint64_t address)
{
    return address - object->start >= object->absent && address - object->start < object->size;
}

/* `mapping` is what address_space_find() gave at the time of the access, even if that was NULL. */
struct data_object data_object_at(struct address_space *space, const struct mapping *mapping,
                                  uint64_t address);

/* Whether the address is in the variables of a runtime's or an allocator's shared object. */
bool data_is_in_library(struct address_space *space, const struct mapping *mapping,
                        uint64_t address);

/* Whether only the debug information of such a file gives the object its type. */
bool data_has_library_type(const struct data_object *object);

/*
 * The thread-local variable at a (negative) distance from the thread pointer, for an
 * access whose thread pointer is not known. `start` is such a distance too.
 */
bool data_object_thread_local(struct address_space *space, int64_t distance,
                              struct data_object *object);

/*
 * The object that an instruction reaches through its base register, if DWARF and the code tell
 * where the register's pointer came from. `base_value` is the register's content, and `address` the
 * one accessed. Where the pointer is indexed, the object is the element that holds `address`.
 * Only an address that is `on_stack` is taken for a local variable.
 */
bool data_object_behind(const struct mapping *code, uint64_t instruction, unsigned base,
                        uint64_t base_value, uint64_t address, bool on_stack,
                        struct data_object *object);

/*
 * The same, given a second address of the instruction. Where the code chooses between two members
 * of an object, that tells which of them `address` is.
 */
bool data_object_behind_either(const struct mapping *code, uint64_t instruction, unsigned base,
                               uint64_t base_value, uint64_t address, uint64_t partner,
                               bool on_stack, struct data_object *object);

/*
 * A node of a container, or the block of an `Arc`, stands only for its links and counts. What it
 * holds is an object of its own. Returns the one at `address`, and any other object as it is.
 */
struct data_object data_object_opened(const struct data_object *object, uint64_t address);

/*
 * The variable that a library's code has asked the dynamic linker for. This also finds those whose
 * place is not known, as in a library that dlopen() loaded. It is the accessing thread's own.
 */
bool data_object_own_thread_local(const struct mapping *code, uint64_t instruction, unsigned base,
                                  uint64_t base_value, uint64_t address,
                                  const struct address_space *space, struct data_object *object);

/* As data_object_behind(), for an access in a compiler's helper for atomics, from the code that it
 * returns to. */
bool data_object_behind_helper(const struct mapping *caller_code, uint64_t caller, unsigned base,
                               uint64_t base_value, uint64_t address, bool on_stack,
                               struct data_object *object);
