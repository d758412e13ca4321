#include "symbols/dwarf/units.h"

#include "symbols/dwarf/dwo.h"
#include "symbols/dwarf/package.h"
#include "symbols/elf/debuginfod.h"
#include "symbols/elf/locate.h"

#include <elfutils/libdwelf.h>

static Dwarf *begin_dwarf(struct elf_file *file, enum dwarf_extent extent)
{
    if (!file)
        return NULL;
    inflation_finish(elf_file_inflation(file), extent);
    return dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);
}

/* Left to itself, libdw would open whatever path the file names. */
static bool attach_common_dwarf(struct binary *binary)
{
    const char *path;
    const void *id_bytes;
    ssize_t id_size = dwelf_dwarf_gnu_debugaltlink(binary->dwarf, &path, &id_bytes);
    if (id_size <= 0)
        return id_size == 0;
    struct build_id id = build_id_from(id_bytes, (size_t)id_size);
    AUTO_FREE char *real = realpath(binary->dwarf_file->path ?: "", NULL);
    if (*path != '/' && real)
        path = binaries_format(binary->all, "%.*s%s", (int)(basename(real) - real), real, path);
    binary->common_debug_file =
        locate_by_build_id(binary, &id, path) ?: debuginfod_fetch(binary, &id, SERVED_DEBUG_FILE);
    binary->common_dwarf = begin_dwarf(binary->common_debug_file, DWARF_WHOLE);
    dwarf_setalt(binary->dwarf, binary->common_dwarf);
    return binary->common_dwarf;
}

/* `name` is that of the section after its ".debug_". */
static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    AUTO_FREE char *plain = must_format(".debug_%s", name);
    AUTO_FREE char *packed = must_format(".zdebug_%s", name);
    return file &&
           (elf_file_section(file, plain, &header) || elf_file_section(file, packed, &header));
}

static struct elf_file *find_dwarf_file(struct binary *binary)
{
    if (has_section(binary_file(binary), "info"))
        return binary->file;
    return has_section(binary_debug_file(binary), "info") ? binary->debug_file : NULL;
}

static struct elf_file *dwarf_file_of(struct binary *binary)
{
    if (binary_lacks(binary, PART_DWARF_FILE))
        binary->dwarf_file = find_dwarf_file(binary);
    return binary->dwarf_file;
}

bool binary_has_debug_frame(struct binary *binary)
{
    return has_section(dwarf_file_of(binary), "frame");
}

bool dwarf_read_ahead(struct binary *binary, enum dwarf_extent extent)
{
    return dwarf_file_of(binary) && inflation_start(elf_file_inflation(binary->dwarf_file), extent);
}

static void open_dwarf(struct binary *binary, enum dwarf_extent extent)
{
    binary->dwarf = begin_dwarf(dwarf_file_of(binary), extent);
    if (binary->dwarf && !attach_common_dwarf(binary)) {
        notes_add(binary->all->options.notes,
                  "the debug information of %s is not used: the file that .gnu_debugaltlink names "
                  "is missing",
                  binary->origin.path);
        dwarf_end(TAKE(binary->dwarf));
    }
}

void add_code_ranges(range_table *table, Dwarf_Die *die, const void *item)
{
    Dwarf_Addr base, start, end;
    /* The linker leaves the entries of the code that it discarded at 0. */
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start)
            vector_push(table, (struct range){.start = start, .end = end, .item = item});
}

bool binary_read_units(struct binary *binary, enum dwarf_extent extent)
{
    if (binary->dwarf)
        inflation_finish(binary->dwarf_file->inflation, extent);
    if (!binary_lacks(binary, PART_DWARF))
        return binary->units.count;
    open_dwarf(binary, extent);
    uint8_t type;
    Dwarf_Die die;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(binary->dwarf, at, &at, NULL, &type, &die, NULL) == 0;)
        if (die.addr && type != DW_UT_type)
            vector_push(&binary->units, {.die = die, .is_split = type == DW_UT_skeleton});
    return binary->units.count;
}

static int compare_offset(const void *offset, const void *unit)
{
    return COMPARE(*(const Dwarf_Off *)offset, dwarf_dieoffset(&((struct unit *)unit)->die));
}

static struct unit *unit_by_aranges(struct binary *binary, uint64_t address)
{
    Dwarf_Aranges *ranges;
    Dwarf_Addr start;
    Dwarf_Off offset;
    if (binary->parts_read & PART_UNIT_RANGES ||
        dwarf_getaranges(binary->dwarf, &ranges, NULL) != 0 ||
        dwarf_getarangeinfo(dwarf_getarange_addr(ranges, address), &start, NULL, &offset) != 0 ||
        !start)
        return NULL;
    return bsearch(&offset, binary->units.items, binary->units.count, sizeof(struct unit),
                   compare_offset);
}

/* .debug_aranges spares a look at every unit, but clang does not write it. */
struct unit *unit_at(struct binary_address place, enum dwarf_extent extent)
{
    struct binary *binary = place.binary;
    if (!binary || !binary_read_units(binary, extent))
        return NULL;
    struct unit *listed = unit_by_aranges(binary, place.address);
    if (listed)
        return listed;
    if (binary_lacks(binary, PART_UNIT_RANGES)) {
        vector_each (&binary->units, unit)
            add_code_ranges(&binary->unit_ranges, &unit->die, unit);
        range_table_sort(&binary->unit_ranges);
    }
    const struct range *range = range_table_find(&binary->unit_ranges, place.address);
    return range ? (struct unit *)range->item : NULL;
}

/* libdw opens a unit's .dwo file when asked for its content, so the path is checked first. */
static void read_dwo(struct binary *binary, Dwarf_Die *skeleton, const char *name,
                     Dwarf_Die *content)
{
    struct elf_file *file = elf_file_open(unit_file_path(binary->all, skeleton, name ?: ""));
    AUTO_CLOSE int joined = file ? dwo_join_sections(file) : -1;
    if (joined >= 0)
        dwo_link(binary->dwarf_file, skeleton, name, joined, content);
    else if (file)
        dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, content, NULL, NULL, NULL);
    elf_file_close(file);
}

static Dwarf_Die split_content(struct binary *binary, Dwarf_Die *skeleton)
{
    const char *name =
        die_string(skeleton, DW_AT_dwo_name) ?: die_string(skeleton, DW_AT_GNU_dwo_name);
    Dwarf_Die content = {0};
    if (!package_unit_content(binary, skeleton, name, &content))
        read_dwo(binary, skeleton, name, &content);
    if (!content.addr)
        notes_add(binary->all->options.notes,
                  "fields and inlined calls in %s are not named: its .dwo files are missing or "
                  "belong to another build, and no .dwp package beside it has them",
                  binary->origin.path);
    return content.addr ? content : *skeleton;
}

Dwarf_Die unit_content(struct binary *binary, struct unit *unit)
{
    if (!unit->content.addr)
        unit->content = unit->is_split ? split_content(binary, &unit->die) : unit->die;
    return unit->content;
}

/* Moves `next` from the null entry that ends a list to the unit's next real one, if it has one. */
static bool pass_list_ends(Dwarf_CU *unit, Dwarf_Die *next)
{
    while (next->addr && !*(const char *)next->addr)
        if (!dwarf_die_addr_die(dwarf_cu_getdwarf(unit), (char *)next->addr + 1, next) ||
            next->cu != unit)
            return false;
    return next->addr;
}

/*
 * Only GCC says where an entry's children end. For the others, asking libdw for a parent's sibling
 * would step over them again at each level. So this goes on from where the last child ends.
 */
void unit_walk(struct binary *binary, struct unit *unit, enum walk_depth depth, int tag,
               void (*visit)(struct binary *binary, struct unit *unit, Dwarf_Die *die))
{
    Dwarf_Die content = unit_content(binary, unit), die, next;
    if (dwarf_child(&content, &die) != 0)
        return;
    for (;; die = next) {
        int found = dwarf_tag(&die);
        if (found == tag)
            visit(binary, unit, &die);
        bool enters =
            depth == WALK_ALL ? found != DW_TAG_inlined_subroutine : found == DW_TAG_namespace;
        if (enters && dwarf_child(&die, &next) == 0)
            continue;
        int step = dwarf_siblingof(&die, &next);
        if (step < 0 || (step > 0 && !pass_list_ends(die.cu, &next)))
            return;
    }
}
