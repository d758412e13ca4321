#include "symbols/dwarf/dwo.h"

#include "symbols/elf/section_name.h"

#include <sys/mman.h>

/* A file with more is damaged. */
enum { MOST_NAMES = 32 };

static bool add_section(Elf *elf, const struct dwo_section *part, size_t name, unsigned type)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    if (!data)
        return false;
    data->d_buf = (void *)part->bytes;
    data->d_size = part->size;
    data->d_align = 1;
    return gelf_update_shdr(section, &(GElf_Shdr){.sh_name = (uint32_t)name, .sh_type = type});
}

static bool write_sections(int fd, const GElf_Ehdr *like, const struct dwo_section *parts,
                           size_t count)
{
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    AUTO_BUFFER struct buffer names = {0};
    buffer_append(&names, "", 1);
    GElf_Ehdr header = {
        .e_type = ET_REL, .e_machine = like->e_machine, .e_version = EV_CURRENT, .e_shstrndx = 1};
    memcpy(header.e_ident, like->e_ident, EI_NIDENT);
    bool is_written = gelf_newehdr(elf, like->e_ident[EI_CLASS]);
    for (const struct dwo_section *part = parts; is_written && part < parts + count; part++)
        if (part->size) {
            is_written = add_section(elf, part, names.length, SHT_PROGBITS);
            buffer_append(&names, part->name, strlen(part->name) + 1);
            header.e_shstrndx++;
        }
    is_written =
        is_written &&
        add_section(elf, &(struct dwo_section){"", names.data, names.length}, 0, SHT_STRTAB) &&
        gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
    elf_end(elf);
    return is_written;
}

int dwo_write(const GElf_Ehdr *like, const struct dwo_section *sections, size_t count)
{
    int fd = memfd_create("perch.dwo", MFD_CLOEXEC);
    if (fd < 0 || write_sections(fd, like, sections, count))
        return fd;
    close(fd);
    return -1;
}

/* NULL unless it is a debug section that lies in the file. */
static const char *name_of(const struct elf_file *file, Elf_Scn *section)
{
    const char *name = elf_section_name(file->elf, section, &(GElf_Shdr){0});
    return name && starts_with(name, ".debug_") ? name : NULL;
}

/* The place of a name among those seen so far, which it may add to. MOST_NAMES if they are full. */
static size_t place_of(struct dwo_section joined[MOST_NAMES], const char *name)
{
    size_t at = 0;
    while (at < MOST_NAMES && joined[at].name && !same_text(joined[at].name, name))
        at++;
    if (at < MOST_NAMES)
        joined[at].name = name;
    return at;
}

static bool repeats_a_name(const struct elf_file *file)
{
    struct dwo_section seen[MOST_NAMES] = {0};
    size_t count = 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = name_of(file, section);
        if (name && place_of(seen, name) < count++)
            return true;
    }
    return false;
}

int dwo_join_sections(struct elf_file *file)
{
    if (!repeats_a_name(file))
        return -1;
    inflation_finish(elf_file_inflation(file), DWARF_WHOLE);
    struct dwo_section joined[MOST_NAMES] = {0};
    struct buffer contents[MOST_NAMES] = {0};
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const char *name = name_of(file, section);
        const Elf_Data *data = elf_getdata(section, NULL);
        size_t at = name && data && data->d_buf ? place_of(joined, name) : MOST_NAMES;
        if (at == MOST_NAMES)
            continue;
        buffer_append(&contents[at], data->d_buf, data->d_size);
        joined[at] = (struct dwo_section){name, contents[at].data, contents[at].length};
    }
    int fd = dwo_write(&file->header, joined, MOST_NAMES);
    for (size_t i = 0; i < MOST_NAMES; i++)
        buffer_deinit(&contents[i]);
    return fd;
}

/*
 * libdw opens only the file that the skeleton names. So while it looks, it is shown a table of
 * strings in which that name is the descriptor's.
 */
void dwo_link(const struct elf_file *file, Dwarf_Die *skeleton, const char *dwo_name, int fd,
              Dwarf_Die *content)
{
    enum { PATH_SIZE = sizeof("/proc/self/fd/2147483647") };
    GElf_Shdr header;
    Elf_Scn *section = elf_file_section(file, ".debug_str", &header);
    Elf_Data *views[] = {elf_rawdata(section, NULL), elf_getdata(section, NULL)};
    if (!views[0] || !views[1] || views[0]->d_buf != views[1]->d_buf)
        return;
    void *real = views[0]->d_buf;
    size_t offset = (uintptr_t)dwo_name - (uintptr_t)real;
    if (offset >= views[0]->d_size)
        return;
    AUTO_FREE char *shown = must_alloc(views[0]->d_size + PATH_SIZE, 1);
    snprintf(shown + offset, PATH_SIZE, "/proc/self/fd/%d", fd);
    views[0]->d_buf = views[1]->d_buf = shown;
    dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, content, NULL, NULL, NULL);
    views[0]->d_buf = views[1]->d_buf = real;
}
