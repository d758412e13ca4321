#include "symbols/dwarf/types.h"

#include "symbols/dwarf/definitions.h"
#include "symbols/dwarf/package.h"
#include "symbols/dwarf/partial_units.h"

/* No scalar needs more, and a damaged type may contain itself many times. */
enum { MAX_SCALAR_ALIGNMENT = 16, MAX_ALIGNMENT_STEPS = 10000 };

struct type type_of(struct binary *binary, Dwarf_Die *die)
{
    struct type type = {.binary = binary};
    Dwarf_Attribute found;
    if (!package_follow(binary, dwarf_attr_integrate(die, DW_AT_type, &found), &type.die))
        return (struct type){0};
    /* With -fdebug-types-section, that was a stub for the definition in a type unit. */
    bool is_stub = dwarf_attr(&type.die, DW_AT_signature, &found);
    return !is_stub || package_follow(binary, &found, &type.die) ? type : (struct type){0};
}

struct type type_within(struct type type)
{
    return type_of(type.binary, &type.die);
}

int type_tag(struct type type)
{
    int tag = type.die.addr ? dwarf_tag(&type.die) : 0;
    bool is_descriptor = tag == DW_TAG_array_type && dwarf_hasattr(&type.die, DW_AT_data_location);
    return is_descriptor ? DW_TAG_dynamic_type : tag;
}

bool type_is_alias(struct type type)
{
    int tag = type_tag(type);
    return tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
           tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type;
}

struct type type_peeled(struct type type)
{
    for (int depth = 0; type_is_alias(type); depth++)
        type = depth < MAX_DIE_DEPTH ? type_within(type) : (struct type){0};
    if (type_is_opaque(type))
        type.die = definition_of(type.binary, type.die);
    return type;
}

bool type_is_opaque(struct type peeled)
{
    return type_is_record(peeled) && dwarf_hasattr(&peeled.die, DW_AT_declaration);
}

bool type_is_record(struct type type)
{
    return tag_is_record(type_tag(type));
}

bool type_is_pointer(struct type type)
{
    int tag = type_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

static unsigned count_dimensions(struct type array)
{
    unsigned dimensions = 0;
    each_child (&array.die, range)
        dimensions += dwarf_tag(&range) == DW_TAG_subrange_type;
    return dimensions;
}

/* The bounds of the dimension that is indexed next, which is the slowest to vary of those left. */
static bool next_range(struct type array, Dwarf_Die *found)
{
    bool by_columns = die_number(&array.die, DW_AT_ordering, DW_ORD_row_major) == DW_ORD_col_major;
    unsigned skipped = by_columns ? count_dimensions(array) - 1 - array.dimension : array.dimension;
    each_child (&array.die, range) {
        *found = range;
        if (dwarf_tag(&range) == DW_TAG_subrange_type && !skipped--)
            return true;
    }
    return false;
}

static int64_t lower_bound(struct binary *binary, Dwarf_Die *range)
{
    Dwarf_Sword usual = 0;
    dwarf_default_lower_bound(language_code_of(binary, range), &usual);
    return (int64_t)die_number(range, DW_AT_lower_bound, (uint64_t)usual);
}

int64_t type_first_index(struct type array)
{
    Dwarf_Die range;
    return next_range(array, &range) ? lower_bound(array.binary, &range) : 0;
}

struct type type_element(struct type array, uint64_t *count)
{
    Dwarf_Die range;
    *count = 0;
    if (next_range(array, &range)) {
        uint64_t before = (uint64_t)lower_bound(array.binary, &range) - 1;
        *count =
            die_number(&range, DW_AT_count, die_number(&range, DW_AT_upper_bound, before) - before);
    }
    return ++array.dimension < count_dimensions(array) ? array : type_within(array);
}

uint64_t type_size(struct type type)
{
    uint64_t elements = 1, count;
    type = type_peeled(type);
    for (int depth = 0; depth < MAX_DIE_DEPTH && type_tag(type) == DW_TAG_array_type; depth++) {
        type = type_peeled(type_element(type, &count));
        elements *= count;
    }
    uint8_t pointer_size = 0;
    if (type_is_pointer(type) || type_tag(type) == DW_TAG_dynamic_type)
        dwarf_diecu(&type.die, &(Dwarf_Die){0}, &pointer_size, NULL);
    return type_tag(type) ? elements * die_number(&type.die, DW_AT_byte_size, pointer_size) : 0;
}

static uint64_t lowest_bit(uint64_t number)
{
    return number & -number;
}

static uint64_t alignment_within(struct type type, int depth, int *steps)
{
    if (!type_tag(type) || depth > MAX_DIE_DEPTH || ++*steps > MAX_ALIGNMENT_STEPS)
        return 1;
    type = type_is_record(type) ? type_peeled(type) : type;
    uint64_t alignment = die_number(&type.die, DW_AT_alignment, 0);
    if (alignment)
        return alignment;
    uint64_t size = MAX(type_size(type), 1);
    if (dwarf_hasattr(&type.die, DW_AT_GNU_vector))
        return lowest_bit(size);
    if (type_is_alias(type) || type_tag(type) == DW_TAG_array_type)
        return alignment_within(type_within(type), depth + 1, steps);
    if (die_number(&type.die, DW_AT_encoding, 0) == DW_ATE_complex_float)
        size = MAX(size / 2, 1);
    if (!type_is_record(type))
        return MIN(lowest_bit(size), MAX_SCALAR_ALIGNMENT);
    /* DWARF does not say that a struct is packed, but its offsets and its size may show it. */
    uint64_t packing = lowest_bit(size);
    struct member member;
    each_child (&type.die, child) {
        if (!type_member(type, &child, &member))
            continue;
        uint64_t wanted = member.alignment ?: alignment_within(member.type, depth + 1, steps);
        alignment = MAX(alignment, lowest_bit(wanted));
        if (!member.bits && member.offset % wanted)
            packing = MIN(packing, lowest_bit(member.offset));
    }
    return MAX(MIN(alignment, packing), 1);
}

uint64_t type_alignment(struct type type)
{
    int steps = 0;
    return alignment_within(type, 0, &steps);
}

/* DWARF 4 counts a bit field's place from its unit's high end, and DWARF 5 from the record. */
static void narrow_to_bits(Dwarf_Die *child, uint64_t bits, struct member *member)
{
    uint64_t first = 8 * member->offset;
    if (dwarf_hasattr(child, DW_AT_bit_offset))
        first += 8 * die_number(child, DW_AT_byte_size, member->size) -
                 die_number(child, DW_AT_bit_offset, 0) - bits;
    first = die_number(child, DW_AT_data_bit_offset, first);
    member->first_bit = first;
    member->bits = bits;
    member->offset = first / 8;
    member->size = (first % 8 + bits + 7) / 8;
}

/* DWARF 2 has an addition in place of a number. A virtual base class has more, and UINT64_MAX. */
static uint64_t offset_of_member(Dwarf_Die *member)
{
    Dwarf_Attribute location;
    Dwarf_Word offset = 0;
    Dwarf_Op *operations;
    size_t count;
    if (!dwarf_attr(member, DW_AT_data_member_location, &location) ||
        dwarf_formudata(&location, &offset) == 0)
        return offset;
    bool adds = dwarf_getlocation(&location, &operations, &count) == 0 && count == 1 &&
                operations->atom == DW_OP_plus_uconst;
    return adds ? operations->number : UINT64_MAX;
}

bool type_member(struct type record, Dwarf_Die *child, struct member *member)
{
    int tag = dwarf_tag(child);
    if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
        dwarf_hasattr(child, DW_AT_declaration))
        return false;
    *member = (struct member){
        .type = type_of(record.binary, child),
        .name = dwarf_diename(child),
        .alignment = die_number(child, DW_AT_alignment, 0),
    };
    member->size = type_size(member->type);
    member->offset = offset_of_member(child);
    uint64_t bits = die_number(child, DW_AT_bit_size, 0);
    if (bits)
        narrow_to_bits(child, bits, member);
    return member->offset != UINT64_MAX;
}

bool type_ends_in_flexible_array(struct type type)
{
    struct type record = type_peeled(type);
    struct member member, last = {0};
    if (type_is_record(record))
        each_child (&record.die, child)
            if (type_member(record, &child, &member))
                last = member;
    return type_tag(type_peeled(last.type)) == DW_TAG_array_type && !last.size;
}

bool type_has_members(struct type record)
{
    struct member member;
    each_child (&record.die, child)
        if (type_member(record, &child, &member))
            return true;
    return false;
}
