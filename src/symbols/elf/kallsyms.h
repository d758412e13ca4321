/*
 * The symbols in /proc/kallsyms, or in a copy of it. The kernel takes 20 to 40 ms to list them, so
 * they are read on another thread. A recording needs few of them, so only the pages of the list
 * that a question leads to are parsed. A zeroed list has not started. It must not be moved after.
 */
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/map.h"
#include "base/task.h"
#include "symbols/elf/range_table.h"

struct kallsyms {
    const char *path; /* borrowed; NULL if there is no such list */
    struct task reading;

    /* These are the reading's until it has been awaited. */
    struct error *error;
    const char *text; /* mapped, or in `copy`; it need not end in a NUL */
    size_t size;
    struct buffer copy;
    range_table pages;        /* of the kernel's own symbols */
    const char *module_lines; /* no line before this is a module's; NULL once they are parsed */
    struct map of_modules;
    struct interner module_names;
    struct arena arena;
};

/* Does nothing if it has started already, or has no path. */
void kallsyms_start(struct kallsyms *kallsyms);

/* The rest need the reading awaited. This is a sorted table with the address's symbol, if any. */
NEVER_NULL const range_table *kallsyms_near(struct kallsyms *kallsyms, uint64_t address);

/* The address of one of the kernel's own symbols, or of the first if `name` is NULL. 0 if none. */
uint64_t kallsyms_address_of(struct kallsyms *kallsyms, const char *name);

/* Appends the symbols of a module such as "[ext4]". */
void kallsyms_list_module(struct kallsyms *kallsyms, const char *module, range_table *symbols);

void kallsyms_deinit(struct kallsyms *kallsyms);
