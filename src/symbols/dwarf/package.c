/* Section 7.3.5 of DWARF 5 has the format. GNU's version 2 differs only in its section numbers. */
#include "symbols/dwarf/package.h"

#include <sys/mman.h>

enum { STRING_OFFSETS = 6, SECTION_NUMBERS = 9 };

/* The parts of a unit that perch needs, by their numbers in versions 2 and 5 of the index. */
static const char *const part_names[2][SECTION_NUMBERS] = {
    {[1] = ".debug_info.dwo",
     [3] = ".debug_abbrev.dwo",
     [4] = ".debug_line.dwo",
     [5] = ".debug_loc.dwo",
     [STRING_OFFSETS] = ".debug_str_offsets.dwo"},
    {[1] = ".debug_info.dwo",
     [3] = ".debug_abbrev.dwo",
     [4] = ".debug_line.dwo",
     [5] = ".debug_loclists.dwo",
     [STRING_OFFSETS] = ".debug_str_offsets.dwo",
     [8] = ".debug_rnglists.dwo"},
};

struct part {
    const char *name;
    const char *bytes;
    size_t size;
};

/* The hash table of units, and for each unit a row of offsets and a row of sizes. */
struct unit_index {
    bool is_dwarf5;
    uint64_t columns, units, slots;
    const char *ids, *rows, *numbers, *offsets, *sizes;
};

static uint32_t word_at(const char *table, uint64_t index)
{
    uint32_t word;
    memcpy(&word, table + index * sizeof(word), sizeof(word));
    return word;
}

static struct part section_of(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(elf_file_section(file, name, &header), NULL);
    return data && data->d_buf ? (struct part){name, data->d_buf, data->d_size}
                               : (struct part){name, "", 0};
}

static bool read_index(const struct elf_file *package, const char *name, struct unit_index *index)
{
    enum { HEADER_SIZE = 16 };
    struct part table = section_of(package, name);
    if (table.size < HEADER_SIZE)
        return false;
    uint32_t version = word_at(table.bytes, 0);
    *index =
        (struct unit_index){version == 5, .columns = word_at(table.bytes, 1),
                            .units = word_at(table.bytes, 2), .slots = word_at(table.bytes, 3)};
    if ((version != 2 && version != 5) || index->columns >= SECTION_NUMBERS ||
        HEADER_SIZE + 12 * index->slots + 4 * index->columns * (1 + 2 * index->units) > table.size)
        return false;
    index->ids = table.bytes + HEADER_SIZE;
    index->rows = index->ids + 8 * index->slots;
    index->numbers = index->rows + 4 * index->slots;
    index->offsets = index->numbers + 4 * index->columns;
    index->sizes = index->offsets + 4 * index->columns * index->units;
    return true;
}

/* Rows count from 1, and 0 means that there is none. */
static uint32_t row_of(const struct unit_index *index, uint64_t id)
{
    for (uint64_t i = 0; i < index->slots; i++) {
        uint64_t slot = (id + i * (id >> 32 | 1)) & (index->slots - 1);
        uint32_t row = word_at(index->rows, slot);
        if (!row || memcmp(index->ids + 8 * slot, &id, sizeof(id)) == 0)
            return row <= index->units ? row : 0;
    }
    return 0;
}

static bool read_parts(const struct elf_file *package, const struct unit_index *index, uint32_t row,
                       struct part parts[SECTION_NUMBERS])
{
    for (uint64_t column = 0; column < index->columns; column++) {
        uint32_t number = word_at(index->numbers, column);
        const char *name = number < SECTION_NUMBERS ? part_names[index->is_dwarf5][number] : NULL;
        if (!name)
            continue;
        struct part whole = section_of(package, name);
        uint64_t cell = (row - 1) * index->columns + column;
        uint64_t offset = word_at(index->offsets, cell), size = word_at(index->sizes, cell);
        if (offset + size > whole.size)
            return false;
        parts[number] = (struct part){name, whole.bytes + offset, size};
    }
    return true;
}

/* All units share one table of strings. A unit takes along only those that its offsets name. */
static bool copy_strings(struct part all, struct part offsets, bool has_header,
                         struct buffer *new_offsets, struct buffer *strings)
{
    size_t header_words = has_header ? 2 : 0;
    for (size_t i = 0; i < offsets.size / sizeof(uint32_t); i++) {
        uint32_t word = word_at(offsets.bytes, i);
        if (i >= header_words) {
            const char *end = word < all.size ? memchr(all.bytes + word, 0, all.size - word) : NULL;
            if (!end || strings->length > 2 * all.size)
                return false;
            const char *start = all.bytes + word;
            word = (uint32_t)strings->length;
            buffer_append(strings, start, (size_t)(end - start) + 1);
        }
        buffer_append(new_offsets, &word, sizeof(word));
    }
    return true;
}

static bool add_section(Elf *elf, const struct part *part, size_t name, unsigned type)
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

static bool write_sections(int fd, const GElf_Ehdr *like, const struct part parts[SECTION_NUMBERS])
{
    Elf *elf = elf_begin(fd, ELF_C_WRITE, NULL);
    AUTO_BUFFER struct buffer names = {0};
    buffer_append(&names, "", 1);
    GElf_Ehdr header = {
        .e_type = ET_REL, .e_machine = like->e_machine, .e_version = EV_CURRENT, .e_shstrndx = 1};
    memcpy(header.e_ident, like->e_ident, EI_NIDENT);
    bool is_written = gelf_newehdr(elf, like->e_ident[EI_CLASS]);
    for (const struct part *part = parts; is_written && part < parts + SECTION_NUMBERS; part++)
        if (part->size) {
            is_written = add_section(elf, part, names.length, SHT_PROGBITS);
            buffer_append(&names, part->name, strlen(part->name) + 1);
            header.e_shstrndx++;
        }
    is_written = is_written &&
                 add_section(elf, &(struct part){"", names.data, names.length}, 0, SHT_STRTAB) &&
                 gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) > 0;
    elf_end(elf);
    return is_written;
}

static bool write_dwo(const struct elf_file *package, uint64_t id, int fd)
{
    struct unit_index index;
    struct part parts[SECTION_NUMBERS] = {0};
    uint32_t row = read_index(package, ".debug_cu_index", &index) ? row_of(&index, id) : 0;
    if (!row || !read_parts(package, &index, row, parts))
        return false;
    AUTO_BUFFER struct buffer offsets = {0};
    AUTO_BUFFER struct buffer strings = {0};
    struct part all_strings = section_of(package, ".debug_str.dwo");
    if (!copy_strings(all_strings, parts[STRING_OFFSETS], index.is_dwarf5, &offsets, &strings))
        return false;
    parts[STRING_OFFSETS].bytes = offsets.data;
    parts[STRING_OFFSETS].size = offsets.length;
    parts[0] = (struct part){all_strings.name, strings.data, strings.length};
    return write_sections(fd, &package->header, parts);
}

/*
 * libdw opens only the file that the skeleton names. So while it looks, it is shown a table of
 * strings in which that name is the descriptor's.
 */
static void link_dwo(const struct elf_file *file, Dwarf_Die *skeleton, const char *dwo_name, int fd,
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

static struct elf_file *open_beside(struct binary *binary, const struct elf_file *file)
{
    return file->path ? elf_file_open(binaries_format(binary->all, "%s.dwp", file->path)) : NULL;
}

static void open_package(struct binary *binary)
{
    binary->package = open_beside(binary, binary->file) ?: open_beside(binary, binary->dwarf_file);
    if (!binary->package)
        return;
    inflation_finish(elf_file_inflation(binary->package), DWARF_WHOLE);
    struct unit_index types;
    if (read_index(binary->package, ".debug_tu_index", &types) && types.units)
        notes_add(binary->all->options.notes,
                  "some fields in %s are not named: perch does not read the type units of a .dwp "
                  "package; build without -fdebug-types-section",
                  binary->origin.path);
}

bool package_unit_content(struct binary *binary, Dwarf_Die *skeleton, const char *dwo_name,
                          Dwarf_Die *content)
{
    if (binary_lacks(binary, PART_PACKAGE))
        open_package(binary);
    uint64_t id;
    if (!binary->package || dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL))
        return false;
    AUTO_CLOSE int fd = memfd_create("perch.dwo", MFD_CLOEXEC);
    if (fd >= 0 && write_dwo(binary->package, id, fd))
        link_dwo(binary->dwarf_file, skeleton, dwo_name, fd, content);
    return content->addr;
}
