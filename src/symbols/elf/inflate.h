/*
 * Inflates compressed debug sections, on two threads, before libdw sees them.
 *
 * libdw would do this by itself, but takes 3.1 times as long: 62 ms against 20 ms for the 4 MB
 * debug file of glibc 2.36, with elfutils 0.188. That version cannot read zstd at all.
 *
 * libelf has no call that takes a section's inflated bytes, so this overwrites the Elf_Data that
 * libelf hands out. Delete it once libdw is fast enough, and reads zstd.
 */
#pragma once

#include "base/alloc.h"

#include <gelf.h>

/* Lines and locations are a third of the bytes, and a call stack's names need neither. */
enum dwarf_extent { DWARF_FOR_NAMES, DWARF_WHOLE };

/*
 * Of the sections that zlib or zstd compressed. Any other is left for libdw. With `uses_cache`,
 * zlib's larger ones are inflated once and then come from base/cache.
 */
NEVER_NULL struct inflation *inflation_create(Elf *elf, bool uses_cache);

/* Starts on another thread, unless that was done. True while the thread works. */
bool inflation_start(struct inflation *inflation, enum dwarf_extent extent);

/*
 * Helps that thread, and then makes the sections plain ones. Those beyond the extent hold zeros
 * until a later call wants them.
 */
void inflation_finish(struct inflation *inflation, enum dwarf_extent extent);

/* It owns the inflated bytes. Accepts NULL. */
void inflation_destroy(struct inflation *inflation);
