/* One reader for each place that symbols come from. Private to elf/. */
#pragma once

#include "symbols/elf/binary.h"
#include "symbols/elf/symbol.h"

/* Each leaves the tables to be sorted. */
void read_elf_symbols(struct binary *binary);
void read_kernel_symbols(struct binary *binary);
void read_module_symbols(struct binary *binary); /* needs the kernel's symbols read */
void read_jit_symbols(struct binary *binary);

/* Needs the other symbols sorted. */
void read_plt_entries(struct binary *binary);
