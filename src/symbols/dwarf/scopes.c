/* libdw's own search for scopes misses the functions inside namespaces. */
#include "symbols/dwarf/scopes.h"

#include "symbols/dwarf/units.h"

static void add_function(struct binary *binary, struct unit *unit, Dwarf_Die *die)
{
    if (dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges))
        add_code_ranges(&unit->functions, die, arena_copy(&binary->all->arena, die, sizeof(*die)));
}

/* Few functions are described inside a class or another function, and those hold most entries. */
static const struct range *function_at(struct binary_address place, struct unit *unit)
{
    const struct range *function;
    while (!(function = range_table_find(&unit->functions, place.address)) &&
           unit->function_depth < WALK_ALL) {
        unit->functions.count = 0;
        unit_walk(place.binary, unit, ++unit->function_depth, DW_TAG_subprogram, add_function);
        range_table_sort(&unit->functions);
    }
    return function;
}

/* With GCC's -flto, blocks side by side may overlap. One with an inlined call is then the answer.
 */
static bool enter_inner_scopes(struct scopes *scopes, uint64_t address)
{
    size_t depth = scopes->count;
    if (depth == MAX_DIE_DEPTH)
        return false;
    each_child (&scopes->entries[depth - 1], child) {
        int tag = dwarf_tag(&child);
        if ((tag != DW_TAG_inlined_subroutine && tag != DW_TAG_lexical_block) ||
            dwarf_haspc(&child, address) <= 0)
            continue;
        scopes->entries[depth] = child;
        scopes->count = depth + 1;
        if (enter_inner_scopes(scopes, address) || tag == DW_TAG_inlined_subroutine)
            return true;
    }
    return false;
}

bool scopes_at(struct binary_address place, enum dwarf_extent extent, struct scopes *scopes)
{
    struct unit *unit = unit_at(place, extent);
    if (!unit)
        return false;
    scopes->unit = unit->die;
    scopes->count = 0;
    const struct range *function = function_at(place, unit);
    if (function) {
        scopes->entries[scopes->count++] = *(const Dwarf_Die *)function->item;
        enter_inner_scopes(scopes, place.address);
    }
    return true;
}
