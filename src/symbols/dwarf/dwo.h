/* Gives libdw .dwo files, in memory, in the one form that it reads. Private to symbols/. */
#pragma once

#include "symbols/dwarf/die.h"

struct dwo_section {
    const char *name;
    const char *bytes;
    size_t size;
};

/* Returns the descriptor of a file with those sections that are not empty, or -1. */
int dwo_write(const GElf_Ehdr *like, const struct dwo_section *sections, size_t count);

/*
 * GCC gives each type unit a section of its own, and libdw reads only the first of a name. Returns
 * the descriptor of a copy in which they are joined, or -1 if the file needs none.
 */
int dwo_join_sections(struct elf_file *file);

/* Sets `content` to that of a skeleton in `file`, as if its .dwo file were the descriptor's. */
void dwo_link(const struct elf_file *file, Dwarf_Die *skeleton, const char *dwo_name, int fd,
              Dwarf_Die *content);
