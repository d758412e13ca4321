#include "symbols/dwarf/type_descriptors.h"

#include "symbols/dwarf/units.h"

enum { DW_AT_go_elem = 0x2902, DW_AT_go_runtime_type = 0x2904 };

struct map_type {
    uint64_t key; /* its descriptor's offset from the first */
    Dwarf_Die value;
};

static void add_map_type(struct binary *binary, struct unit *unit, Dwarf_Die *die)
{
    (void)unit;
    Dwarf_Attribute attribute;
    Dwarf_Addr offset;
    Dwarf_Die value;
    if (dwarf_formaddr(dwarf_attr(die, DW_AT_go_runtime_type, &attribute), &offset) == 0 &&
        offset && dwarf_formref_die(dwarf_attr(die, DW_AT_go_elem, &attribute), &value))
        map_insert(&binary->map_types, struct map_type, &offset)->value = value;
}

struct type map_value_type(struct binary *binary, uint64_t descriptor)
{
    GElf_Sym first;
    if (binary_lacks(binary, PART_MAP_TYPES) &&
        elf_file_symbol_named(binary->dwarf_file, "runtime.types", &first)) {
        binary->first_descriptor = first.st_value;
        vector_each (&binary->units, unit)
            unit_walk(binary, unit, WALK_NAMESPACES, DW_TAG_typedef, add_map_type);
    }
    const uint64_t offset = descriptor - binary->first_descriptor;
    const struct map_type *map = map_find(&binary->map_types, struct map_type, &offset);
    return map ? (struct type){.binary = binary, .die = map->value} : (struct type){0};
}
