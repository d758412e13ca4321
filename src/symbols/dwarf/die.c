#include "symbols/dwarf/die.h"

struct qualified_name {
    const void *key; /* where the entry lies */
    const char *name;
};

const char *die_string(Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    return dwarf_formstring(dwarf_attr_integrate(die, attribute, &found));
}

uint64_t die_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : otherwise;
}

/*
 * Go writes an expression as DW_FORM_block1, which libdw refuses from DWARF 4 on. A short block
 * has the same bytes as DW_FORM_exprloc, whose length is a LEB128 number.
 */
Dwarf_Attribute *die_location(Dwarf_Die *die, Dwarf_Attribute *location)
{
    Dwarf_Block block;
    if (!dwarf_attr(die, DW_AT_location, location))
        return NULL;
    if (location->form == DW_FORM_block1 && dwarf_formblock(location, &block) == 0 &&
        block.length <= INT8_MAX)
        location->form = DW_FORM_exprloc;
    return location;
}

const char *unit_file_path(struct binaries *binaries, Dwarf_Die *unit, const char *file)
{
    const char *folder = die_string(unit, DW_AT_comp_dir);
    if (*file == '/' || !folder || (*folder != '/' && starts_with(file, folder)))
        return intern(&binaries->strings, file);
    return binaries_format(binaries, "%s/%s", folder, file);
}

/*
 * A split unit numbers files as its skeleton's lines do. Asked for its files, libdw gives those of
 * its type units, which clang numbers differently.
 */
static Dwarf_Files *files_of(Dwarf_Die *unit)
{
    uint8_t type;
    Dwarf_Lines *lines;
    Dwarf_Files *files;
    size_t count;
    if (dwarf_cu_info(unit->cu, NULL, &type, NULL, NULL, NULL, NULL, NULL) == 0 &&
        type == DW_UT_split_compile && dwarf_getsrclines(unit, &lines, &count) == 0 &&
        dwarf_line_file(dwarf_onesrcline(lines, 0), &files, &count) == 0)
        return files;
    return dwarf_getsrcfiles(unit, &files, NULL) == 0 ? files : NULL;
}

/* Not dwarf_decl_file(), which refuses the file number 0 of DWARF 5. */
const char *die_file(struct binaries *binaries, Dwarf_Die *die, unsigned attribute)
{
    Dwarf_Attribute found;
    Dwarf_Word number;
    Dwarf_Die unit;
    Dwarf_Half version;
    if (dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) != 0 ||
        !dwarf_cu_die(found.cu, &unit, &version, NULL, NULL, NULL, NULL, NULL) ||
        (number == 0 && version < 5))
        return NULL;
    const char *file = dwarf_filesrc(files_of(&unit), number, NULL, NULL);
    return file ? unit_file_path(binaries, &unit, file) : NULL;
}

struct source_line source_line_of(struct binaries *binaries, const char *path, uint64_t line)
{
    /* Line 0 marks code that the compiler could not attribute. */
    if (!path || !line || line > INT32_MAX)
        return (struct source_line){.path = path};
    return (struct source_line){
        .text = binaries_format(binaries, "%s:%d", basename(path), (int)line),
        .path = path,
        .line = (int)line,
    };
}

const struct language *die_language(Dwarf_Die *die)
{
    Dwarf_Die unit;
    return language_of(dwarf_srclang(dwarf_diecu(die, &unit, NULL, NULL)));
}

bool tag_is_record(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* An entry does not know its parent, but lies between that and the parent's next sibling. */
static bool step_toward(Dwarf_Die *scope, const Dwarf_Die *target)
{
    Dwarf_Die last = {0};
    each_child (scope, child) {
        if (child.addr > target->addr)
            break;
        last = child;
    }
    *scope = last;
    return last.addr && last.addr != target->addr;
}

/* Where an entry stands among its namespaces: its definition and its inlined copies lie outside. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    for (int depth = 0; depth < MAX_DIE_DEPTH; depth++)
        if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute)
                                   ?: dwarf_attr(&die, DW_AT_specification, &attribute),
                               &die))
            break;
    return die;
}

static const char *qualify(struct binaries *binaries, Dwarf_Die *die)
{
    AUTO_BUFFER struct buffer name = {0};
    Dwarf_Die declaration = declaration_of(*die), scope;
    bool is_function = dwarf_tag(&declaration) == DW_TAG_subprogram;
    dwarf_diecu(&declaration, &scope, NULL, NULL);
    for (int depth = 0; depth < MAX_DIE_DEPTH && step_toward(&scope, &declaration); depth++) {
        const char *part = dwarf_diename(&scope);
        int tag = dwarf_tag(&scope);
        /* Nobody writes a function's name, or the library's inline namespace, before a type's. */
        if (tag == DW_TAG_subprogram && !is_function)
            buffer_truncate(&name, 0);
        else if (part && !(name.length && tag == DW_TAG_namespace && starts_with(part, "__")))
            buffer_format(&name, "%s::", part);
        else if (!part && tag == DW_TAG_structure_type &&
                 same_text(dwarf_diename(die), "operator()"))
            buffer_add(&name, "{lambda}::");
    }
    return binaries_format(binaries, "%s%s", buffer_text(&name), dwarf_diename(die));
}

const char *die_qualified_name(struct binaries *binaries, Dwarf_Die *die)
{
    if (!dwarf_diename(die))
        return NULL;
    struct qualified_name *entry =
        map_insert(&binaries->qualified_names, struct qualified_name, &die->addr);
    if (!entry->name)
        entry->name = qualify(binaries, die);
    return entry->name;
}
