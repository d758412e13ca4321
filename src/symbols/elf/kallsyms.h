/*
 * The symbols in /proc/kallsyms, or in a copy of it. The kernel takes some 40 ms to list them, so
 * they are read on another thread. A zeroed list has not started. It must not be moved after.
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
    struct buffer text;    /* the symbols' names are parts of it */
    range_table of_kernel; /* unsorted, and without the modules' */
    struct map of_modules;
    struct interner module_names;
};

/* Does nothing if it has started already, or has no path. */
void kallsyms_start(struct kallsyms *kallsyms);

/* Appends the symbols of a module such as "[ext4]". */
void kallsyms_list_module(struct kallsyms *kallsyms, const char *module, range_table *symbols);

void kallsyms_deinit(struct kallsyms *kallsyms);
