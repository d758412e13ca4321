/*
 * dwz, which distributions run, moves what units have in common into partial units, often in
 * another file. Those state no language, and have that of a unit that imports them.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/die.h"

/* The DW_LANG_ number of an entry's unit, or -1. */
int language_code_of(struct binary *binary, Dwarf_Die *die);

/* Sets `unit` to the binary's partial unit with this number, counted from 0, if it has so many. */
bool partial_unit_at(struct binary *binary, size_t number, Dwarf_Die *unit);
