#include "symbols/dwarf/type_descriptors.h"

#include "symbols/dwarf/units.h"
#include "symbols/elf/symbol_tables.h"

enum { DW_AT_go_elem = 0x2902, DW_AT_go_runtime_type = 0x2904 };

struct described_type {
    uint64_t key; /* its descriptor's offset from the first */
    Dwarf_Die die;
};

static void add_type(struct binary *binary, struct unit *unit, Dwarf_Die *die)
{
    (void)unit;
    Dwarf_Attribute attribute;
    Dwarf_Addr offset;
    if (dwarf_formaddr(dwarf_attr(die, DW_AT_go_runtime_type, &attribute), &offset) == 0 && offset)
        map_insert(&binary->described_types, struct described_type, &offset)->die = *die;
}

static void read_descriptors(struct binary *binary)
{
    GElf_Sym first;
    if (!binary_lacks(binary, PART_DESCRIPTORS) ||
        !elf_file_symbol_named(binary->dwarf_file, "runtime.types", &first))
        return;
    binary->first_descriptor = first.st_value;
    vector_each (&binary->units, unit) {
        unit_walk(binary, unit, WALK_NAMESPACES, DW_TAG_typedef, add_type);
        unit_walk(binary, unit, WALK_NAMESPACES, DW_TAG_pointer_type, add_type);
    }
}

/* The type that an attribute of the described one names, if that has the tag. */
static struct type part_of(struct binary *binary, uint64_t descriptor, int tag, unsigned name)
{
    read_descriptors(binary);
    const uint64_t offset = descriptor - binary->first_descriptor;
    struct described_type *type =
        map_find(&binary->described_types, struct described_type, &offset);
    struct type part = {.binary = binary};
    Dwarf_Attribute attribute;
    bool has_part = type && dwarf_tag(&type->die) == tag &&
                    dwarf_formref_die(dwarf_attr(&type->die, name, &attribute), &part.die);
    return has_part ? part : (struct type){0};
}

struct type map_value_type(struct binary *binary, uint64_t descriptor)
{
    return part_of(binary, descriptor, DW_TAG_typedef, DW_AT_go_elem);
}

/* Such a table has the descriptor in its second word. */
struct type pointer_target_type(struct binary *binary, uint64_t descriptor)
{
    const struct symbol symbol = symbol_in(binary, &binary->symbols, descriptor);
    const uint8_t *word =
        elf_file_bytes(binary->file, descriptor + sizeof(descriptor), sizeof(descriptor));
    if (word && symbol.name && !symbol.offset && matches(symbol.name, "go[.:]itab.*"))
        memcpy(&descriptor, word, sizeof(descriptor));
    return part_of(binary, descriptor, DW_TAG_pointer_type, DW_AT_type);
}
