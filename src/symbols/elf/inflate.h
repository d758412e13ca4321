/*
 * Inflates compressed debug sections with libdeflate, on two threads, before libdw sees them.
 *
 * libdw would do this by itself, but takes 3.1 times as long: 62 ms against 20 ms for the 4 MB
 * debug file of glibc 2.36, with elfutils 0.188.
 *
 * libelf has no call that takes a section's inflated bytes, so this overwrites the Elf_Data that
 * libelf hands out. Delete it once libdw is fast enough.
 */
#pragma once

#include "base/alloc.h"

#include <gelf.h>

/* Starts on another thread, with each section that zlib compressed. Any other is left for libdw. */
NEVER_NULL struct inflation *inflation_start(Elf *elf);

bool inflation_is_running(const struct inflation *inflation);

/* Helps that thread, and then makes the sections plain ones. */
void inflation_finish(struct inflation *inflation);

/* It owns the inflated bytes. Accepts NULL. */
void inflation_destroy(struct inflation *inflation);
