/*
 * Inflates compressed debug sections with libdeflate, on two threads, before libdw sees them.
 *
 * libdw would do this by itself, but takes 3.1 times as long: 62 ms against 20 ms for the 4 MB
 * debug file of glibc 2.36, with elfutils 0.188. That makes `c2c report` on a million samples a
 * fifth slower, and leaves it 8 to 10 times as fast as perf where the goal is 10.
 *
 * libelf has no call that takes a section's inflated bytes, so this overwrites the Elf_Data that
 * libelf hands out. Delete it once libdw is fast enough.
 */
#pragma once

#include "symbols/elf/elf_file.h"

/* Makes each section that zlib compressed a plain one. Any other is left for libdw. */
void inflate_sections(struct elf_file *file);

/* Starts that on another thread, once. True while that thread works. */
bool inflate_ahead(struct elf_file *file);

/* Accepts NULL. */
void inflation_destroy(struct inflation *inflation);
