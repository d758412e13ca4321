/*
 * A .dwp package holds the .dwo files of a whole program. libdw reads one only from version 0.191,
 * so perch cuts a unit out of it, as a .dwo file in memory, and has libdw open that.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/die.h"

/* Sets `content` to that of a split unit. Returns false if the binary's package lacks the unit. */
bool package_unit_content(struct binary *binary, Dwarf_Die *skeleton, const char *dwo_name,
                          Dwarf_Die *content);

/* Follows a reference as libdw does, and also to a type unit of the package. It may be NULL. */
bool package_follow(struct binary *binary, Dwarf_Attribute *reference, Dwarf_Die *target);
