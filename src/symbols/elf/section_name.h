/* The name of an ELF section. */
#pragma once

#include <gelf.h>
#include <stddef.h>

/* Fills in `header` too. NULL for a section with no content in the file. */
const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header);
