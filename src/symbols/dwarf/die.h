/*
 * dwarf/ reads a binary's debug information: units, scopes, variables and types. It works on
 * addresses in a binary, decodes only the units that a question leads to, and leaves all that
 * depends on the language to language/. Damaged information gives less, never an error.
 *
 * This file reads the attributes of one entry, which DWARF calls a DIE. Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/source_line.h"
#include "symbols/elf/binary.h"
#include "symbols/language/table.h"

#include <dwarf.h>

/* Entries that nest deeper, and chains of types that are longer, count as damaged. */
enum { MAX_DIE_DEPTH = 64 };

/* Declares `child`, and runs the statement for each child of an entry. */
#define each_child(parent, child)                                                                  \
    for (Dwarf_Die child, *more_##child = dwarf_child(parent, &child) == 0 ? &child : NULL;        \
         more_##child; more_##child = dwarf_siblingof(&child, &child) == 0 ? &child : NULL)

/* These also look at the declaration or the inlined original that an entry refers to. */
const char *die_string(Dwarf_Die *die, unsigned attribute);
uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise);

/* Fills in and returns the entry's DW_AT_location, in a form that libdw reads. NULL if none. */
Dwarf_Attribute *die_location(Dwarf_Die *die, Dwarf_Attribute *location);

/* The file that DW_AT_decl_file or DW_AT_call_file names, or NULL. */
const char *die_file(struct binaries *binaries, Dwarf_Die *die, unsigned attribute);

/* A file of a unit's line table, from the folder that the compiler ran in. Interned. */
const char *unit_file_path(struct binaries *binaries, Dwarf_Die *unit, const char *file);

/* Accepts a NULL path. The function is left for the caller to set. */
struct source_line source_line_of(struct binaries *binaries, const char *path, uint64_t line);

NEVER_NULL const struct language *die_language(Dwarf_Die *die);

/* A struct, class or union. */
bool tag_is_record(int tag);

/* With the namespaces and classes around it: "std::atomic<long int>". NULL if it has no name. */
const char *die_qualified_name(struct binaries *binaries, Dwarf_Die *die);
