#include "symbols/dwarf/referent.h"

#include "symbols/dwarf/data_type.h"
#include "symbols/dwarf/library_types.h"
#include "symbols/dwarf/type_names.h"

/* A name grows with each pointer that is followed. */
enum { LONGEST_NAME = 120 };

struct referent_entry {
    struct referent_key {
        const void *type;
        const char *name;
        uint64_t kind;
    } key;
    const struct referent *referent;
};

/* The way from an object down to a pointer inside it. */
struct descent {
    struct binaries *binaries;
    const struct language *language;
    struct type type;
    uint64_t offset, stride;
    const char *name;
    bool in_library;        /* whose members add nothing to the name */
    bool is_capture;        /* the last step led to a member of a closure */
    bool has_escaped;       /* the pointer stands for a variable that has moved to the heap */
    struct type sequence;   /* the innermost vector or slice on the way */
    struct type node_owner; /* the innermost container, iterator or node on the way */
};

struct type type_unqualified(struct type type)
{
    for (int depth = 0; depth < MAX_DIE_DEPTH; depth++)
        if (type_tag(type) == DW_TAG_const_type || type_tag(type) == DW_TAG_volatile_type)
            type = type_within(type);
    return type;
}

static bool is_telling(struct type type, const struct language *language)
{
    return data_type_of(type.binary, type.die, language)->is_telling;
}

struct type type_as_user_knows_it(struct type type, const struct language *language)
{
    for (int depth = 0; depth < MAX_DIE_DEPTH; depth++) {
        type = type_unqualified(type);
        if (!language->qualifies_names || type_tag(type) != DW_TAG_typedef || type_is_lock(type) ||
            !type_is_record(type_peeled(type)) ||
            !name_is(NAME_LIBRARY_SOURCE, die_file(type.binary->all, &type.die, DW_AT_decl_file)))
            break;
        struct type peeled = type_peeled(type);
        if (!dwarf_diename(&peeled.die))
            break;
        type = type_within(type);
    }
    return type;
}

/* Bytes could be anything. So could a library's union, in which a std::function keeps its lambda.
 */
static bool is_raw_storage(const struct referent *referent)
{
    struct type type = type_peeled(referent->type);
    return referent->size <= 1 || type_stands_in(referent->type) ||
           (type_tag(type) == DW_TAG_union_type && !type_is_lock(referent->type) &&
            record_view_of(type.binary->all, type, referent->language).kind == RECORD_CLOSED);
}

static const struct referent *interned(struct referent referent)
{
    referent.type = type_as_user_knows_it(referent.type, referent.language);
    referent.size = type_size(referent.type);
    if (is_raw_storage(&referent))
        return NULL;
    struct binaries *binaries = referent.type.binary->all;
    if (referent.name &&
        (!*referent.name || *referent.name == '[' || strlen(referent.name) > LONGEST_NAME))
        referent.name = NULL;
    const struct referent_key key = {referent.type.die.addr, referent.name, referent.kind};
    struct referent_entry *entry = map_insert(&binaries->referents, struct referent_entry, &key);
    if (!entry->referent) {
        referent.is_telling = is_telling(referent.type, referent.language);
        if (referent.kind != REFERENT_ELEMENTS && type_ends_in_flexible_array(referent.type))
            referent.size = UNBOUNDED_SIZE;
        entry->referent = arena_copy(&binaries->arena, &referent, sizeof(referent));
    }
    return entry->referent;
}

struct variable_name {
    const void *key; /* where the entry lies */
    const char *name;
};

const char *users_name_of(struct binary *binary, Dwarf_Die *variable)
{
    struct map *names = &binary->all->variable_names;
    size_t known = names->count;
    struct variable_name *entry = map_insert(names, struct variable_name, &variable->addr);
    const char *name = names->count > known ? dwarf_diename(variable) : NULL;
    if (name && !name_is(NAME_GENERATED_VARIABLE, name) &&
        !name_is(NAME_LIBRARY_SOURCE, die_file(binary->all, variable, DW_AT_decl_file)))
        entry->name = intern(&binary->all->strings, name);
    return entry->name;
}

static bool is_reference(struct type pointer)
{
    return type_tag(pointer) != DW_TAG_pointer_type ||
           name_is(NAME_REFERENCE_TYPE, dwarf_diename(&pointer.die));
}

/* A lambda's class has no name, and only there does a class without one hold references. */
static bool is_closure(struct type record, const struct member *member)
{
    const char *name = dwarf_diename(&record.die);
    if (name)
        return name_is(NAME_CLOSURE_TYPE, name);
    return starts_with(member->name, "__") ||
           type_tag(type_peeled(member->type)) == DW_TAG_reference_type;
}

static void name_member(struct descent *descent, struct type record, const struct member *member)
{
    const struct language *language = descent->language;
    descent->is_capture = language->write_captured && is_closure(record, member);
    if (descent->is_capture) {
        AUTO_BUFFER struct buffer name = {0};
        language->write_captured(&name, member->name);
        descent->name = name.length ? intern(&descent->binaries->strings, name.data) : NULL;
        descent->in_library = false;
        return;
    }
    descent->in_library =
        descent->in_library || descent->sequence.binary || !is_telling(record, language);
    if (descent->name && !descent->in_library)
        descent->name = binaries_format(descent->binaries, "%s%s%s", descent->name,
                                        *descent->name ? member_mark_in(language) : "",
                                        language->member_name ? language->member_name(member->name)
                                                              : member->name);
}

/* Only if no other choice reaches so far, as in Option<Box<T>>. */
static bool enter_choice(struct descent *descent, struct type record)
{
    AUTO_VECTOR choice_vector choices = {0};
    type_list_choices(record, &choices);
    size_t count = 0;
    vector_each (&choices, choice)
        if (descent->offset < choice->size && !count++)
            descent->type = choice->type;
    descent->in_library = true;
    return count == 1;
}

static bool is_flexible_end(struct type record, const struct member *member)
{
    return !member->size && type_tag(type_peeled(member->type)) == DW_TAG_array_type &&
           type_ends_in_flexible_array(record);
}

/* `only` is the name of the one member to consider, or NULL. */
static bool enter_member(struct descent *descent, struct type record, const char *only)
{
    const char *name = dwarf_diename(&record.die);
    if (name_is(NAME_SEQUENCE_TYPE, name))
        descent->sequence = record;
    else if (name_is(NAME_NODE_OWNER, name) || name_is(NAME_NODE_TYPE, name))
        descent->node_owner = record;
    struct member member;
    each_child (&record.die, child) {
        if (!type_member(record, &child, &member))
            continue;
        if (is_flexible_end(record, &member))
            member.size = UNBOUNDED_SIZE;
        if (member.size < sizeof(uint64_t) || descent->offset - member.offset >= member.size ||
            (only && !same_text(member.name ?: "", only)))
            continue;
        if (member.name)
            name_member(descent, record, &member);
        descent->offset -= member.offset;
        descent->type = member.type;
        return true;
    }
    return false;
}

static bool enter_element(struct descent *descent, struct type array)
{
    descent->type = type_element(array, &(uint64_t){0});
    uint64_t size = type_size(descent->type);
    if (!size)
        return false;
    descent->offset %= size;
    descent->stride = descent->stride % size ? descent->stride : 0;
    descent->is_capture = false;
    if (descent->name)
        descent->name = binaries_format(descent->binaries, "%s%s", descent->name,
                                        any_index_in(descent->language));
    return true;
}

static bool enter_erased_pointer(struct descent *descent, struct type record)
{
    struct member member;
    each_child (&record.die, child) {
        if (!type_member(record, &child, &member))
            continue;
        struct type array = type_peeled(member.type);
        descent->type = type_element(array, &(uint64_t){0});
        descent->in_library = true;
        return type_tag(array) == DW_TAG_array_type;
    }
    return false;
}

/* Which member of a union is in use is not known, unless the union is a library's wrapper. */
static bool enter(struct descent *descent)
{
    struct type type = type_peeled(descent->type);
    if (type_tag(type) == DW_TAG_array_type)
        return enter_element(descent, type);
    if (!type_is_record(type))
        return false;
    if (name_is(NAME_ERASED_POINTER, dwarf_diename(&type.die)))
        return enter_erased_pointer(descent, type);
    const struct record_view view = record_view_of(descent->binaries, type, descent->language);
    if (view.kind == RECORD_CHOICE)
        return enter_choice(descent, type);
    if (type_tag(type) == DW_TAG_union_type)
        return view.content && enter_member(descent, type, view.content);
    return enter_member(descent, type, NULL);
}

/* Leaves `type` at the pointer. */
static bool descend(struct descent *descent)
{
    for (int depth = 0; depth < MAX_DIE_DEPTH; depth++) {
        struct type type = descent->type = type_peeled(descent->type);
        if (type_is_pointer(type) || type_tag(type) == DW_TAG_dynamic_type)
            return !descent->offset && !descent->stride;
        if (!enter(descent))
            break;
    }
    return false;
}

static const struct data_type *as_data_type(const struct referent *referent)
{
    return data_type_of(referent->type.binary, referent->type.die, referent->language);
}

/* A container's code casts its links to whole nodes, which leaves no trace in DWARF. */
static struct type target_of(const struct descent *descent)
{
    struct type target = type_within(descent->type);
    if (!descent->node_owner.binary)
        return target;
    struct type link = type_peeled(target), node = {0};
    if (type_is_record(link) && name_is(NAME_NODE_LINK, dwarf_diename(&link.die)))
        node = type_linked_node(descent->node_owner);
    return node.binary ? node : target;
}

static const struct referent *follow(struct descent descent)
{
    if (!descend(&descent))
        return NULL;
    struct referent referent = {
        .type = target_of(&descent), .name = descent.name, .language = descent.language};
    if (type_tag(descent.type) == DW_TAG_dynamic_type) {
        referent.kind = REFERENT_ELEMENTS;
    } else if (descent.sequence.binary) {
        referent.kind = REFERENT_ELEMENTS;
        /* Rust's Vec keeps a pointer to bytes. */
        if (type_size(referent.type) == 1)
            referent.type = type_first_argument(descent.sequence);
    } else if (descent.has_escaped) {
        referent.kind = REFERENT_VARIABLE;
    } else if (is_reference(descent.type)) {
        referent.kind = descent.is_capture ? REFERENT_VARIABLE : REFERENT_OBJECT;
    } else {
        referent.kind = REFERENT_POINTEE;
        bool keeps_name = !descent.in_library ||
                          (type_tag(referent.type) && as_data_type(&referent)->content_offset &&
                           as_data_type(&referent)->is_telling);
        referent.name = keeps_name ? referent.name : NULL;
    }
    return interned(referent);
}

static struct descent descent_into(struct binary *binary, Dwarf_Die *die)
{
    return (struct descent){
        .binaries = binary->all, .language = die_language(die), .type = type_of(binary, die)};
}

const struct referent *referent_of_variable(struct binary *binary, Dwarf_Die *variable)
{
    /* Of an array whose length is known only in a run, there are just the elements. */
    struct type type = type_of(binary, variable), peeled = type_peeled(type);
    bool is_open = type_tag(peeled) == DW_TAG_array_type && !type_size(peeled);
    return interned((struct referent){.type = is_open ? type_within(peeled) : type,
                                      .kind = is_open ? REFERENT_ELEMENTS : REFERENT_VARIABLE,
                                      .name = users_name_of(binary, variable),
                                      .language = die_language(variable)});
}

const struct referent *referent_of_result(struct binary *binary, Dwarf_Die *function)
{
    struct descent descent = descent_into(binary, function);
    return type_is_pointer(type_peeled(descent.type)) ? follow(descent) : NULL;
}

const struct referent *referent_of_type(struct type type)
{
    if (!type.binary)
        return NULL;
    return interned((struct referent){
        .type = type, .kind = REFERENT_OBJECT, .language = die_language(&type.die)});
}

const struct referent *referent_in_variable(struct binary *binary, Dwarf_Die *variable,
                                            int64_t offset, uint64_t stride)
{
    struct descent descent = descent_into(binary, variable);
    descent.offset = (uint64_t)offset;
    descent.stride = stride;
    /* Most variables hold no pointer, and their names are not worth finding. */
    struct descent trial = descent;
    trial.in_library = true;
    if (!descend(&trial))
        return NULL;
    const char *name = dwarf_diename(variable), *mark = descent.language->escaped_mark;
    descent.has_escaped = name && mark && starts_with(name, mark);
    descent.name = descent.has_escaped ? intern(&binary->all->strings, name + strlen(mark))
                                       : users_name_of(binary, variable);
    return follow(descent);
}

bool referent_holds(const struct referent *referent, int64_t offset, uint64_t stride)
{
    bool is_inside = (uint64_t)offset < referent->size;
    if (referent->kind == REFERENT_OBJECT || referent->kind == REFERENT_VARIABLE)
        return is_inside && !stride;
    if (stride % referent->size)
        return false;
    if (is_inside || referent->kind == REFERENT_ELEMENTS)
        return true;
    if (stride && offset < 0)
        return !type_links_to_itself(referent->type);
    /* What follows a record may be a payload, a flexible array, or the rest of a derived class. */
    return offset > 0 && !type_is_record(type_peeled(referent->type));
}

/* A vector in an `Arc` goes by the name of the `Arc`. */
static const struct referent *content_of(const struct referent *node)
{
    struct type type = as_data_type(node)->content;
    const char *name = is_telling(type, node->language) ? NULL : node->name;
    struct type peeled = type_peeled(node->type);
    bool is_slice = name_is(NAME_SEQUENCE_TYPE, dwarf_diename(&peeled.die));
    return interned((struct referent){.type = type,
                                      .kind = is_slice ? REFERENT_ELEMENTS
                                              : name   ? REFERENT_VARIABLE
                                                       : REFERENT_OBJECT,
                                      .name = name,
                                      .language = node->language});
}

/* False if the place is not in the referent. */
static bool start_descent(const struct referent *outer, int64_t offset, uint64_t stride,
                          struct descent *started)
{
    int64_t content_offset = (int64_t)as_data_type(outer)->content_offset;
    if (content_offset && offset >= content_offset) {
        offset -= content_offset;
        if (!(outer = content_of(outer)))
            return false;
    }
    struct descent descent = {.binaries = outer->type.binary->all,
                              .language = outer->language,
                              .type = outer->type,
                              .offset = (uint64_t)offset,
                              .stride = stride,
                              .name = outer->name};
    if (referent_holds(outer, offset, stride)) {
        int64_t size = (int64_t)outer->size;
        descent.offset = (uint64_t)(offset % size + (offset % size < 0 ? size : 0));
        descent.stride = 0;
    } else if (descent.offset >= outer->size) {
        return false;
    }
    /* GCC hands the variables of an OpenMP region to it as members of a struct with no name. */
    if (outer->kind == REFERENT_OBJECT && !outer->name && !dwarf_diename(&descent.type.die))
        descent.name = "";
    else if (outer->kind != REFERENT_VARIABLE && outer->is_telling)
        descent.name =
            binaries_format(descent.binaries, "(%s)",
                            type_declaration(descent.binaries, outer->type, "", outer->language));
    else if (outer->name && outer->kind != REFERENT_VARIABLE && outer->kind != REFERENT_OBJECT)
        descent.name = stride || outer->kind == REFERENT_ELEMENTS
                           ? binaries_format(descent.binaries, "%s%s", outer->name,
                                             any_index_in(outer->language))
                           : NULL;
    *started = descent;
    return true;
}

const struct referent *referent_in(const struct referent *outer, int64_t offset, uint64_t stride)
{
    struct descent descent;
    return start_descent(outer, offset, stride, &descent) ? follow(descent) : NULL;
}

const struct referent *referent_array_in(const struct referent *outer, int64_t *offset,
                                         uint64_t stride)
{
    struct descent descent;
    if (!start_descent(outer, *offset, stride, &descent))
        return NULL;
    /* An `Arc` of a slice has the elements right after its counts. */
    int64_t content_offset = (int64_t)as_data_type(outer)->content_offset;
    const struct referent *content =
        content_offset && *offset >= content_offset ? content_of(outer) : NULL;
    if (content && content->kind == REFERENT_ELEMENTS && !descent.stride) {
        *offset = (int64_t)descent.offset;
        return content;
    }
    if (!outer->is_telling && outer->kind == REFERENT_POINTEE)
        descent.name = outer->name;
    for (int depth = 0; descent.stride && depth < MAX_DIE_DEPTH; depth++) {
        const char *name = descent.name;
        if (!enter(&descent))
            break;
        if (descent.stride)
            continue;
        *offset = (int64_t)descent.offset;
        /* A row of a matrix has no entry of its own in DWARF. */
        return descent.type.dimension ? NULL
                                      : interned((struct referent){.type = descent.type,
                                                                   .kind = REFERENT_ELEMENTS,
                                                                   .name = name,
                                                                   .language = descent.language});
    }
    return NULL;
}

const struct referent *referent_common(const struct referent *a, const struct referent *b)
{
    if (a == b || a->type.die.addr != b->type.die.addr)
        return a == b ? a : NULL;
    struct referent common = *a;
    common.name = a->name == b->name ? a->name : NULL;
    if (a->kind != b->kind)
        common.kind =
            MIN(a->kind, b->kind) >= REFERENT_POINTEE ? REFERENT_POINTEE : REFERENT_OBJECT;
    return interned(common);
}
