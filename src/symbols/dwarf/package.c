/* Section 7.3.5 of DWARF 5 has the format. GNU's version 2 differs only in its section numbers. */
#include "symbols/dwarf/package.h"

#include "symbols/dwarf/dwo.h"

enum { INFO = 1, TYPES = 2, STRING_OFFSETS = 6, SECTION_NUMBERS = 9 };

/* The parts of a unit that perch needs, by their numbers in versions 2 and 5 of the index. */
static const char *const part_names[2][SECTION_NUMBERS] = {
    {[INFO] = ".debug_info.dwo",
     [TYPES] = ".debug_types.dwo",
     [3] = ".debug_abbrev.dwo",
     [4] = ".debug_line.dwo",
     [5] = ".debug_loc.dwo",
     [STRING_OFFSETS] = ".debug_str_offsets.dwo"},
    {[INFO] = ".debug_info.dwo",
     [3] = ".debug_abbrev.dwo",
     [4] = ".debug_line.dwo",
     [5] = ".debug_loclists.dwo",
     [STRING_OFFSETS] = ".debug_str_offsets.dwo",
     [8] = ".debug_rnglists.dwo"},
};

/* The hash table of units, and for each unit a row of offsets and a row of sizes. */
struct unit_index {
    bool is_dwarf5;
    uint64_t columns, units, slots;
    const char *ids, *rows, *numbers, *offsets, *sizes;
};

struct packaged_type {
    uint64_t key;  /* its signature */
    Dwarf_Die die; /* zeroed if the package lacks it */
};

static uint32_t word_at(const char *table, uint64_t index)
{
    uint32_t word;
    memcpy(&word, table + index * sizeof(word), sizeof(word));
    return word;
}

static struct dwo_section section_of(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    const Elf_Data *data = elf_getdata(elf_file_section(file, name, &header), NULL);
    return data && data->d_buf ? (struct dwo_section){name, data->d_buf, data->d_size}
                               : (struct dwo_section){name, "", 0};
}

static bool read_index(const struct elf_file *package, const char *name, struct unit_index *index)
{
    enum { HEADER_SIZE = 16 };
    struct dwo_section table = section_of(package, name);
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
            return row;
    }
    return 0;
}

static bool read_parts(const struct elf_file *package, const struct unit_index *index, uint32_t row,
                       struct dwo_section parts[SECTION_NUMBERS])
{
    if (!row || row > index->units)
        return false;
    for (uint64_t column = 0; column < index->columns; column++) {
        uint32_t number = word_at(index->numbers, column);
        const char *name = number < SECTION_NUMBERS ? part_names[index->is_dwarf5][number] : NULL;
        if (!name)
            continue;
        struct dwo_section whole = section_of(package, name);
        uint64_t cell = (row - 1) * index->columns + column;
        uint64_t offset = word_at(index->offsets, cell), size = word_at(index->sizes, cell);
        if (offset + size > whole.size)
            return false;
        parts[number] = (struct dwo_section){name, whole.bytes + offset, size};
    }
    return true;
}

/* All units share one table of strings. A unit takes along only those that its offsets name. */
static bool copy_strings(struct dwo_section all, struct dwo_section offsets, bool has_header,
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

/* A descriptor, or -1. */
static int write_dwo(const struct elf_file *package, const struct unit_index *index,
                     struct dwo_section parts[SECTION_NUMBERS])
{
    AUTO_BUFFER struct buffer offsets = {0};
    AUTO_BUFFER struct buffer strings = {0};
    struct dwo_section all_strings = section_of(package, ".debug_str.dwo");
    if (!copy_strings(all_strings, parts[STRING_OFFSETS], index->is_dwarf5, &offsets, &strings))
        return -1;
    parts[STRING_OFFSETS].bytes = offsets.data;
    parts[STRING_OFFSETS].size = offsets.length;
    parts[0] = (struct dwo_section){all_strings.name, strings.data, strings.length};
    return dwo_write(&package->header, parts, SECTION_NUMBERS);
}

static struct elf_file *open_beside(struct binary *binary, const struct elf_file *file)
{
    return file->path ? elf_file_open(binaries_format(binary->all, "%s.dwp", file->path)) : NULL;
}

static const struct elf_file *package_of(struct binary *binary)
{
    if (!binary_lacks(binary, PART_PACKAGE))
        return binary->package;
    binary->package = open_beside(binary, binary->file) ?: open_beside(binary, binary->dwarf_file);
    if (binary->package)
        inflation_finish(elf_file_inflation(binary->package), DWARF_WHOLE);
    return binary->package;
}

bool package_unit_content(struct binary *binary, Dwarf_Die *skeleton, const char *dwo_name,
                          Dwarf_Die *content)
{
    const struct elf_file *package = package_of(binary);
    uint64_t id;
    struct unit_index index;
    struct dwo_section parts[SECTION_NUMBERS] = {0};
    if (!package || dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) ||
        !read_index(package, ".debug_cu_index", &index) ||
        !read_parts(package, &index, row_of(&index, id), parts))
        return false;
    AUTO_CLOSE int fd = write_dwo(package, &index, parts);
    if (fd >= 0)
        dwo_link(binary->dwarf_file, skeleton, dwo_name, fd, content);
    return content->addr;
}

/*
 * The type units of one .dwo file share all their other parts, and packers put them in a row.
 * Widens `parts` by those on one side of `row`, so that the strings are copied once for all.
 */
static void add_neighbours(const struct elf_file *package, const struct unit_index *index,
                           uint32_t row, int step, struct dwo_section parts[SECTION_NUMBERS])
{
    int own = index->is_dwarf5 ? INFO : TYPES;
    for (struct dwo_section next[SECTION_NUMBERS] = {0};
         read_parts(package, index, row += step, next);) {
        for (int i = 0; i < SECTION_NUMBERS; i++)
            if (i != own && next[i].bytes != parts[i].bytes)
                return;
        const struct dwo_section *first = step < 0 ? &next[own] : &parts[own];
        const struct dwo_section *second = step < 0 ? &parts[own] : &next[own];
        if (!first->size || first->bytes + first->size != second->bytes)
            return;
        parts[own] = (struct dwo_section){first->name, first->bytes, first->size + second->size};
    }
}

static Dwarf *open_type_units(const struct elf_file *package, uint64_t signature)
{
    struct unit_index index;
    struct dwo_section parts[SECTION_NUMBERS] = {0};
    uint32_t row = read_index(package, ".debug_tu_index", &index) ? row_of(&index, signature) : 0;
    if (!row || !read_parts(package, &index, row, parts))
        return NULL;
    add_neighbours(package, &index, row, -1, parts);
    add_neighbours(package, &index, row, 1, parts);
    AUTO_CLOSE int fd = write_dwo(package, &index, parts);
    Dwarf *dwarf = fd >= 0 ? dwarf_begin(fd, DWARF_C_READ) : NULL;
    elf_cntl(dwarf_getelf(dwarf), ELF_C_FDREAD);
    return dwarf;
}

/* Before DWARF 5 they have a section of their own, which libdw comes to only after other units. */
static Dwarf_CU *first_type_unit(Dwarf *dwarf)
{
    Dwarf_CU *unit;
    if (dwarf_get_units(dwarf, NULL, &unit, NULL, NULL, NULL, NULL) == 0)
        return unit;
    Dwarf_Off next;
    size_t header_size;
    uint64_t signature;
    Dwarf_Die die;
    bool is_found = dwarf_next_unit(dwarf, 0, &next, &header_size, NULL, NULL, NULL, NULL,
                                    &signature, NULL) == 0 &&
                    dwarf_offdie_types(dwarf, header_size, &die);
    return is_found ? die.cu : NULL;
}

static void add_type_units(struct binary *binary, Dwarf *dwarf)
{
    if (!dwarf)
        return;
    vector_push(&binary->type_files, dwarf);
    uint64_t signature;
    Dwarf_Die type;
    Dwarf_CU *at = first_type_unit(dwarf);
    while (dwarf_cu_info(at, NULL, NULL, NULL, &type, &signature, NULL, NULL) == 0) {
        map_insert(&binary->packaged_types, struct packaged_type, &signature)->die = type;
        if (dwarf_get_units(dwarf, at, &at, NULL, NULL, NULL, NULL) != 0)
            break;
    }
}

bool package_follow(struct binary *binary, Dwarf_Attribute *reference, Dwarf_Die *target)
{
    if (dwarf_formref_die(reference, target))
        return true;
    if (!reference || reference->form != DW_FORM_ref_sig8 || !binary->package)
        return false;
    /* libdw has no call that gives a signature, but takes the same bytes as a number. */
    Dwarf_Attribute as_number = *reference;
    as_number.form = DW_FORM_data8;
    uint64_t signature;
    if (dwarf_formudata(&as_number, &signature) != 0)
        return false;
    if (!map_find(&binary->packaged_types, struct packaged_type, &signature))
        add_type_units(binary, open_type_units(binary->package, signature));
    const Dwarf_Die *die =
        &map_insert(&binary->packaged_types, struct packaged_type, &signature)->die;
    if (die->addr)
        *target = *die;
    return die->addr;
}
