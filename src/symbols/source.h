/*
 * Source lines, from DWARF. Every function accepts a NULL mapping.
 * For a return address, ask about the address before it.
 *
 * "Library code" is the allocator and the runtime of C, C++, Rust and OpenMP, whether it is linked
 * dynamically, linked statically or inlined from a system header. The rest is the user's code.
 */
#pragma once

#include "base/vector.h"
#include "symbols/dwarf/source_line.h"
#include "symbols/process/mapping.h"

/* The line that the instruction was compiled from, as addr2line gives it. */
struct source_line source_line_at(const struct mapping *mapping, uint64_t address);

/*
 * The innermost line of the user's code among those inlined at the instruction: the call of
 * fetch_add, not a line of <atomic>. If all are library code, the outermost.
 */
struct source_line source_user_line_at(const struct mapping *mapping, uint64_t address);

typedef VECTOR(struct source_line) source_line_vector;

/*
 * Appends a line for each function that is inlined at the instruction, innermost first, and last
 * one for the function that holds them all. That one comes even if nothing is known of it.
 * Without `with_lines`, which is quicker, only their functions can be relied on.
 */
void source_list_frames(const struct mapping *mapping, uint64_t address, bool with_lines,
                        source_line_vector *frames);

static inline void source_frames_at(const struct mapping *mapping, uint64_t address,
                                    source_line_vector *frames)
{
    source_list_frames(mapping, address, true, frames);
}

/* The language of the code's compilation unit, or NULL. */
const struct language *source_language_at(const struct mapping *mapping, uint64_t address);

/* Whether one of those is in the user's code. One with no name is not known to be. */
bool source_frame_is_users(const struct mapping *mapping, const struct source_line *frame);

/* Whether the instruction is library code, and not inlined into the user's. Answers are cached. */
bool source_is_library(const struct mapping *mapping, uint64_t address);

/* Starts to inflate the file's DWARF on another thread, and is true until that is done. */
bool source_is_on_its_way(const struct mapping *mapping, bool with_lines);
