#include "symbols/dwarf/partial_units.h"

struct partial_unit {
    Dwarf_CU *key;
    Dwarf_Die die;
    int language;
};

/* dwz puts the imports before a unit's other entries. */
static void add_imports(struct binary *binary, Dwarf_Die unit, int language)
{
    each_child (&unit, child) {
        Dwarf_Attribute import;
        Dwarf_Die die;
        if (!dwarf_formref_die(dwarf_attr(&child, DW_AT_import, &import), &die) ||
            dwarf_tag(&die) != DW_TAG_partial_unit)
            return;
        struct partial_unit *known =
            map_insert(&binary->partial_units, struct partial_unit, &die.cu);
        if (!known->die.addr)
            *known = (struct partial_unit){die.cu, die, language};
    }
}

static const struct map *partial_units_of(struct binary *binary)
{
    struct map *units = &binary->partial_units;
    if (!binary_lacks(binary, PART_PARTIAL_UNITS))
        return units;
    vector_each (&binary->units, unit)
        if (dwarf_tag(&unit->die) == DW_TAG_compile_unit)
            add_imports(binary, unit->die, dwarf_srclang(&unit->die));
    for (size_t i = 0; i < units->count; i++) {
        const struct partial_unit *unit = (const struct partial_unit *)units->entries + i;
        add_imports(binary, unit->die, unit->language);
    }
    return units;
}

int language_code_of(struct binary *binary, Dwarf_Die *die)
{
    Dwarf_Die unit;
    if (!dwarf_diecu(die, &unit, NULL, NULL))
        return -1;
    const struct partial_unit *partial =
        dwarf_tag(&unit) == DW_TAG_partial_unit
            ? map_find(partial_units_of(binary), struct partial_unit, &unit.cu)
            : NULL;
    return partial ? partial->language : dwarf_srclang(&unit);
}

bool partial_unit_at(struct binary *binary, size_t number, Dwarf_Die *unit)
{
    const struct map *units = partial_units_of(binary);
    if (number < units->count)
        *unit = ((const struct partial_unit *)units->entries)[number].die;
    return number < units->count;
}
