/* A binary's tables of symbols, filled from whichever source it has. Private to symbols/. */
#pragma once

#include "symbols/elf/binary.h"
#include "symbols/elf/symbol.h"

/* Does its work once. */
void binary_read_symbols(struct binary *binary);

/* Starts to read kallsyms on a thread, if it will be needed. True while that thread works. */
bool kallsyms_read_ahead(struct binary *kernel);

/* The binary's symbols, or at least those around an address. */
NEVER_NULL const range_table *binary_symbols_near(struct binary *binary, uint64_t address);

struct symbol symbol_in(struct binary *binary, const range_table *symbols, uint64_t address);

/* Whether the address lies in a procedure linkage table, whose entries have no symbols. */
bool plt_holds(struct binary *binary, uint64_t address);
struct symbol plt_entry_in(struct binary *binary, uint64_t address);

/* The interned name to show for a symbol. `name` must stay where it is. */
NEVER_NULL const char *demangled(struct binaries *binaries, const char *name);
