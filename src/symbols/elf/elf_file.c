#include "symbols/elf/elf_file.h"

#include "symbols/elf/section_name.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <link.h>
#include <lzma.h>
#include <sys/auxv.h>
#include <sys/mman.h>

bool is_plain_file(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_size > 0;
}

static void read_segments(struct elf_file *file)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            vector_push(&file->segments, segment);
        else if (segment.p_type == PT_TLS)
            file->thread_locals = segment;
    }
}

/* Takes over `elf`, and `copy` if that is what it reads. */
static struct elf_file *elf_file_from(Elf *elf, void *copy, const char *path, uint64_t inode)
{
    struct elf_file *file = must_alloc(1, sizeof(*file));
    *file = (struct elf_file){.elf = elf, .path = path, .inode = inode};
    vector_push(&file->buffers, copy);
    if (elf_kind(elf) == ELF_K_ELF && gelf_getehdr(elf, &file->header))
        file->bytes = (const uint8_t *)elf_rawfile(elf, &file->size);
    if (!file->bytes) {
        elf_file_close(file);
        return NULL;
    }
    elf_cntl(elf, ELF_C_FDDONE);
    read_segments(file);
    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf, &id);
    if (id_size > 0)
        file->build_id = build_id_from(id, (size_t)id_size);
    return file;
}

/*
 * libdw overlooks an .eh_frame_hdr that comes after .eh_frame, as BOLT leaves it, and then reads
 * all rules up to the one that is wanted. In a file without sections it finds the index by its
 * segment. That copy is made at once, since a path through /proc ends with its process.
 */
static Elf *copy_without_sections(const struct elf_file *file, int fd)
{
    GElf_Shdr header;
    Elf_Scn *rules = elf_file_section(file, ".eh_frame", &header);
    Elf_Scn *index = elf_file_section(file, ".eh_frame_hdr", &header);
    if (!rules || !index || elf_ndxscn(index) < elf_ndxscn(rules) ||
        file->header.e_ident[EI_CLASS] != ELFCLASS64)
        return NULL;
    Elf64_Ehdr *copy = mmap(NULL, file->size, PROT_READ | PROT_WRITE, MAP_PRIVATE, fd, 0);
    if (copy == MAP_FAILED)
        return NULL;
    copy->e_shoff = copy->e_shnum = copy->e_shstrndx = 0;
    return elf_memory((char *)copy, file->size);
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    if (!is_plain_file(path, &status))
        return NULL;
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return NULL;
    elf_version(EV_CURRENT);
    struct elf_file *file =
        elf_file_from(elf_begin(fd, ELF_C_READ_MMAP, NULL), NULL, path, status.st_ino);
    if (file)
        file->sectionless = copy_without_sections(file, fd);
    return file;
}

struct elf_file *elf_file_of_vdso(void)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return NULL;
    /* The section headers come last. libelf wants memory that it may write. */
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    char *copy = memcpy(must_alloc(size, 1), header, size);
    elf_version(EV_CURRENT);
    return elf_file_from(elf_memory(copy, size), copy, NULL, 0);
}

struct elf_file *elf_file_of_debugdata(const struct elf_file *file)
{
    /* Symbols shrink some 5 to 15 times. Pages that the result does not reach cost nothing. */
    enum { MAX_RATIO = 64, SLACK = 1 << 20, DECODER_MEMORY = 128 << 20 };
    GElf_Shdr header;
    const Elf_Data *packed = elf_rawdata(elf_file_section(file, ".gnu_debugdata", &header), NULL);
    if (!packed)
        return NULL;
    size_t room = packed->d_size * MAX_RATIO + SLACK, taken = 0, size = 0;
    uint64_t memory = DECODER_MEMORY;
    uint8_t *bytes = malloc(room);
    if (!bytes || lzma_stream_buffer_decode(&memory, 0, NULL, packed->d_buf, &taken, packed->d_size,
                                            bytes, &size, room) != LZMA_OK) {
        free(bytes);
        return NULL;
    }
    return elf_file_from(elf_memory((char *)bytes, size), bytes, NULL, 0);
}

struct inflation *elf_file_inflation(struct elf_file *file)
{
    /* A debug file, which has no code, is seldom rebuilt. A program would soon fill the cache. */
    if (!file->inflation)
        file->inflation =
            inflation_create(file->elf, !elf_file_section(file, ".text", &(GElf_Shdr){0}));
    return file->inflation;
}

void elf_file_close(struct elf_file *file)
{
    if (!file)
        return;
    inflation_destroy(file->inflation);
    void *copy = elf_rawfile(file->sectionless, NULL);
    elf_end(file->sectionless);
    if (copy)
        munmap(copy, file->size);
    elf_end(file->elf);
    vector_deinit(&file->segments);
    vector_each (&file->buffers, buffer)
        free(*buffer);
    vector_deinit(&file->buffers);
    free(file);
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *found = elf_section_name(file->elf, section, header);
        if (found && same_text(found, name))
            return section;
    }
    return NULL;
}

const char *elf_file_symbol(const struct elf_file *file, size_t table, size_t index,
                            GElf_Sym *symbol)
{
    Elf_Scn *section = elf_getscn(file->elf, table);
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) ||
        !gelf_getsym(elf_getdata(section, NULL), (int)index, symbol))
        return NULL;
    return elf_strptr(file->elf, header.sh_link, symbol->st_name);
}

bool elf_file_symbol_named(const struct elf_file *file, const char *name, GElf_Sym *symbol)
{
    static const char *const tables[] = {".dynsym", ".symtab"};
    for (size_t i = 0; i < ARRAY_LENGTH(tables); i++) {
        GElf_Shdr header;
        size_t table = elf_ndxscn(elf_file_section(file, tables[i], &header));
        const char *found;
        for (size_t index = 0; table && (found = elf_file_symbol(file, table, index, symbol));
             index++)
            if (symbol->st_shndx != SHN_UNDEF && same_text(found, name))
                return true;
    }
    return false;
}

static bool fits(uint64_t offset, uint64_t size, uint64_t room)
{
    return offset <= room && size <= room - offset;
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t address, uint64_t size)
{
    vector_each (&file->segments, segment) {
        uint64_t offset = address - segment->p_vaddr;
        if (fits(offset, size, segment->p_filesz) &&
            fits(segment->p_offset, segment->p_filesz, file->size))
            return file->bytes + segment->p_offset + offset;
    }
    return NULL;
}

bool elf_file_loads(const struct elf_file *file, uint64_t address)
{
    vector_each (&file->segments, segment)
        if (address - segment->p_vaddr < segment->p_memsz)
            return true;
    return false;
}

Elf *elf_file_for_unwinding(const struct elf_file *file)
{
    return file->sectionless ?: file->elf;
}
