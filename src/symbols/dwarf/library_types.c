#include "symbols/dwarf/library_types.h"

enum { MAX_NODE_BASES = 3 };

/* With a NULL name, any member whose name is not reserved for the implementation. */
static bool has_member(struct type record, const char *name)
{
    struct member member;
    each_child (&record.die, child)
        if (type_member(record, &child, &member) && member.name &&
            (name ? same_text(member.name, name) : *member.name != '_'))
            return true;
    return false;
}

static struct record_view find_view(struct binaries *binaries, struct type record,
                                    const struct language *language)
{
    const char *name = language->library_types ? die_qualified_name(binaries, &record.die) : NULL;
    for (const struct library_type *row = language->library_types; name && row->pattern; row++)
        if (matches(name, row->pattern) &&
            (!row->view.content || has_member(record, row->view.content)))
            return row->view;
    each_child (&record.die, child)
        if (dwarf_tag(&child) == DW_TAG_variant_part)
            return (struct record_view){RECORD_CHOICE, NULL};
    /* A library's record stays open if it has a public member, as struct timespec does. */
    bool is_private =
        !has_member(record, NULL) &&
        name_is(NAME_LIBRARY_SOURCE, die_file(binaries, &record.die, DW_AT_decl_file));
    return (struct record_view){
        is_private || !type_has_members(record) ? RECORD_CLOSED : RECORD_OPEN, NULL};
}

struct known_view {
    struct view_key {
        const void *record; /* where its entry lies */
        const struct language *language;
    } key;
    struct record_view view;
};

struct record_view record_view_of(struct binaries *binaries, struct type record,
                                  const struct language *language)
{
    const struct view_key key = {record.die.addr, language};
    size_t count = binaries->record_views.count;
    struct known_view *known = map_insert(&binaries->record_views, struct known_view, &key);
    if (binaries->record_views.count > count)
        known->view = find_view(binaries, record, language);
    return known->view;
}

bool type_is_lock(struct type type)
{
    for (int depth = 0; depth < MAX_DIE_DEPTH && type_tag(type); depth++) {
        if (name_is(NAME_LOCK_TYPE, dwarf_diename(&type.die)))
            return true;
        if (!type_is_alias(type))
            break;
        type = type_within(type);
    }
    return false;
}

struct type type_first_argument(struct type record)
{
    each_child (&record.die, child)
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            return type_of(record.binary, &child);
    return (struct type){0};
}

static void add_choice(struct type record, Dwarf_Die *die, choice_vector *choices)
{
    struct member member = {0};
    if (dwarf_tag(die) == DW_TAG_template_type_parameter) {
        member.type = type_of(record.binary, die);
        member.size = type_size(member.type);
    } else if (!type_member(record, die, &member)) {
        return;
    }
    struct type type = type_peeled(member.type);
    if (member.size && member.size <= type_size(record) &&
        (!type_is_record(type) || type_has_members(type)))
        vector_push(choices, member);
}

void type_list_choices(struct type record, choice_vector *choices)
{
    each_child (&record.die, part) {
        if (dwarf_tag(&part) != DW_TAG_variant_part)
            continue;
        each_child (&part, variant)
            each_child (&variant, child)
                add_choice(record, &child, choices);
        return;
    }
    each_child (&record.die, child) {
        if (dwarf_tag(&child) == DW_TAG_template_type_parameter)
            add_choice(record, &child, choices);
        else if (dwarf_tag(&child) == DW_TAG_GNU_template_parameter_pack)
            each_child (&child, argument)
                add_choice(record, &argument, choices);
    }
}

/* Adds the content's offset in the record. */
static bool find_content(struct type record, int depth, uint64_t *offset)
{
    struct member member;
    each_child (&record.die, child) {
        if (!type_member(record, &child, &member))
            continue;
        if (member.name ? name_is(NAME_NODE_CONTENT, member.name)
                        : depth < MAX_NODE_BASES &&
                              find_content(type_peeled(member.type), depth + 1, offset)) {
            *offset += member.offset;
            return true;
        }
    }
    return false;
}

static bool is_node(struct type type)
{
    return type_is_record(type) && name_is(NAME_NODE_TYPE, dwarf_diename(&type.die));
}

struct type type_linked_node(struct type owner)
{
    if (is_node(owner))
        return owner;
    each_child (&owner.die, child) {
        if (dwarf_tag(&child) != DW_TAG_typedef)
            continue;
        struct type type = type_peeled(type_of(owner.binary, &child));
        type = type_is_pointer(type) ? type_peeled(type_within(type)) : type;
        if (is_node(type) && type_size(type))
            return type;
    }
    return (struct type){0};
}

bool type_node_content(struct type node, struct type *content, uint64_t *offset)
{
    node = type_peeled(node);
    if (!is_node(node))
        return false;
    *content = type_first_argument(node);
    *offset = 0;
    return type_size(*content) && find_content(node, 0, offset);
}

bool type_is_telling(struct type type, const struct language *language)
{
    struct type peeled = type_peeled(type);
    return type_is_record(peeled) && !type_is_lock(type) &&
           record_view_of(peeled.binary->all, peeled, language).kind == RECORD_OPEN;
}

bool type_stands_in(struct type type)
{
    return type_tag(type) && name_is(NAME_STAND_IN_TYPE, dwarf_diename(&type.die));
}

bool type_links_to_itself(struct type type)
{
    type = type_peeled(type);
    struct member member;
    if (!type_is_record(type))
        return false;
    each_child (&type.die, child) {
        if (type_member(type, &child, &member) && type_is_pointer(type_peeled(member.type)) &&
            type_peeled(type_within(type_peeled(member.type))).die.addr == type.die.addr)
            return true;
    }
    return false;
}
