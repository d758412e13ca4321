/* An ELF file in memory. It holds no descriptor, and a damaged one gives less, never an error. */
#pragma once

#include "base/vector.h"
#include "symbols/elf/build_id.h"
#include "symbols/elf/inflate.h"

#include <gelf.h>
#include <sys/stat.h>

struct elf_file {
    Elf *elf;
    const char *path; /* borrowed; NULL if it is only in memory */
    GElf_Ehdr header;
    const uint8_t *bytes;
    size_t size;
    uint64_t inode;
    struct build_id build_id;
    VECTOR(GElf_Phdr) segments;  /* the loaded ones */
    GElf_Phdr thread_locals;     /* zeroed if there are none */
    Elf *sectionless;            /* see elf_file_for_unwinding() */
    struct inflation *inflation; /* see elf_file_inflation() */
    VECTOR(void *) buffers;      /* owned memory that `elf` points into */
};

/*
 * Whether a path leads to a regular file that is not empty. A path from a recording or a binary may
 * lead anywhere: opening a device can change it, and reading a FIFO or a file of /proc can block.
 */
bool is_plain_file(const char *path, struct stat *status);

/* These return NULL if there is no such ELF file. */
struct elf_file *elf_file_open(const char *path);
struct elf_file *elf_file_of_vdso(void);
struct elf_file *elf_file_of_debugdata(const struct elf_file *file); /* its .gnu_debugdata */

/* An overlay file system may mark its layers in the upper bits, which an mmap event lacks. */
static inline bool elf_file_has_inode(const struct elf_file *file, uint64_t inode)
{
    return (uint32_t)file->inode == (uint32_t)inode;
}

/* Accepts NULL. */
void elf_file_close(struct elf_file *file);

/* The first section with this name and with content in the file, or NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* That of its compressed sections. Finish it before libdw sees the file. */
NEVER_NULL struct inflation *elf_file_inflation(struct elf_file *file);

/* What to give dwarf_getcfi_elf(), so that it finds the index of the unwinding rules. */
Elf *elf_file_for_unwinding(const struct elf_file *file);

/* Reads an entry of the symbol table in section number `table`. Returns its name, or NULL. */
const char *elf_file_symbol(const struct elf_file *file, size_t table, size_t index,
                            GElf_Sym *symbol);

/* Searches the file's own tables, and so also finds a name that shares its address with others. */
bool elf_file_symbol_named(const struct elf_file *file, const char *name, GElf_Sym *symbol);

/* The bytes that are loaded at a link address, or NULL. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size);

/* Whether a segment holds the link address, its .bss included. */
bool elf_file_loads(const struct elf_file *file, uint64_t address);
