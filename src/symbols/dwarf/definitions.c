#include "symbols/dwarf/definitions.h"

#include "symbols/dwarf/package.h"
#include "symbols/dwarf/partial_units.h"
#include "symbols/dwarf/units.h"

struct definition {
    const char *key; /* the qualified name */
    Dwarf_Die die;
};

/* With -fdebug-types-section, the unit has only a stub that leads to the definition. */
static void add_record(struct binary *binary, Dwarf_Die record, const char *name)
{
    Dwarf_Attribute signature;
    package_follow(binary, dwarf_attr(&record, DW_AT_signature, &signature), &record);
    if (dwarf_hasattr(&record, DW_AT_declaration))
        return;
    const char *key = dwarf_hasattr(&record, DW_AT_specification)
                          ? die_qualified_name(binary->all, &record)
                          : intern(&binary->all->strings, name);
    map_insert(&binary->definitions, struct definition, &key)->die = record;
}

static void add_definitions(struct binary *binary, const struct language *language,
                            Dwarf_Die *scope, struct buffer *name, int depth)
{
    size_t length = name->length;
    each_child (scope, child) {
        bool is_record = tag_is_record(dwarf_tag(&child));
        if ((!is_record && dwarf_tag(&child) != DW_TAG_namespace) || !dwarf_diename(&child))
            continue;
        buffer_truncate(name, length);
        buffer_add(name, dwarf_diename(&child));
        if (is_record)
            add_record(binary, child, buffer_text(name));
        buffer_add(name, "::");
        if (depth < MAX_DIE_DEPTH && language->seeks_definition(buffer_text(name)))
            add_definitions(binary, language, &child, name, depth + 1);
    }
}

/* The binary's own units come first, and then the partial ones. */
static bool next_unit(struct binary *binary, Dwarf_Die *unit)
{
    size_t number = binary->units_with_definitions++;
    if (number >= binary->units.count)
        return partial_unit_at(binary, number - binary->units.count, unit);
    *unit = unit_content(binary, &binary->units.items[number]);
    return true;
}

Dwarf_Die definition_of(struct binary *binary, Dwarf_Die declaration)
{
    const struct language *language = language_of(language_code_of(binary, &declaration));
    const char *name =
        language->seeks_definition ? die_qualified_name(binary->all, &declaration) : NULL;
    if (!name || !language->seeks_definition(name))
        return declaration;
    const struct definition *found;
    Dwarf_Die unit;
    while (!(found = map_find(&binary->definitions, struct definition, &name)) &&
           next_unit(binary, &unit)) {
        AUTO_BUFFER struct buffer scope = {0};
        const struct language *unit_language = language_of(language_code_of(binary, &unit));
        if (unit_language->seeks_definition)
            add_definitions(binary, unit_language, &unit, &scope, 0);
    }
    return found ? found->die : declaration;
}
