/*
 * A binary's DWARF, as a list of compilation units. A large program has thousands, and a report
 * needs a few, so the content of each is indexed only when a question leads to it.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/die.h"

/* Fills `dwarf` and `units`, once. Returns false if there are no units. */
bool binary_read_units(struct binary *binary, enum dwarf_extent extent);

/* It does not read the DWARF, which may have to be inflated first. */
bool binary_has_debug_frame(struct binary *binary);

/* Starts to inflate it on a thread, if it is compressed. True while that thread works. */
bool dwarf_read_ahead(struct binary *binary, enum dwarf_extent extent);

/* The unit that has the code at a place, or NULL. */
struct unit *unit_at(struct binary_address place, enum dwarf_extent extent);

/* The entry that holds the unit's content: its own, unless that was split off into a .dwo file. */
Dwarf_Die unit_content(struct binary *binary, struct unit *unit);

/* Calls `visit` for each entry with this tag. No walk goes into inlined calls. */
void unit_walk(struct binary *binary, struct unit *unit, enum walk_depth depth, int tag,
               void (*visit)(struct binary *binary, struct unit *unit, Dwarf_Die *die));

/* Adds `item` to the table for each range of code that the entry has. */
void add_code_ranges(range_table *table, Dwarf_Die *die, const void *item);
