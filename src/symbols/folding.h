/*
 * Compilers and linkers keep one copy of functions whose code is identical, and DWARF describes
 * that as one of them. Its name, lines and types may then not be those of the function that was
 * called. These add a note that says so. Both accept a NULL mapping.
 */
#pragma once

#include "symbols/process/mapping.h"

/* Does nothing, and returns false, unless the symbol table has another function for that code. */
bool folding_warn_of_symbols(const struct mapping *code, uint64_t ip);

/* rustc leaves no symbol of the other function. Only two types for one object give it away. */
void folding_warn_of_types(const struct mapping *code, uint64_t ip, const char *one,
                           const char *other);
