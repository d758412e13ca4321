#include "symbols/elf/section_name.h"

const char *elf_section_name(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names;
    if (elf_getshdrstrndx(elf, &names) != 0 || !gelf_getshdr(section, header) ||
        header->sh_type == SHT_NOBITS)
        return NULL;
    return elf_strptr(elf, names, header->sh_name);
}
