#include "symbols/dwarf/pointed_to.h"

#include "symbols/dwarf/library_types.h"
#include "symbols/dwarf/pointer_flow.h"
#include "symbols/dwarf/scopes.h"

enum { WORD = sizeof(uint64_t), CONTROL_BLOCK_SIZE = 2 * WORD };

/* What a variable in the base register points to. */
struct pointee {
    const struct pointee *next;
    const struct data_type *type;
    uint64_t distance; /* of its start from the register's value */
    uint64_t size;
    bool can_be_indexed;
};

/* All that does not depend on the registers' values is found once for each instruction. */
struct access_site {
    struct site_key {
        struct binary_address instruction;
        uint64_t base;
    } key;
    const struct pointee *pointees;
    Dwarf_Die function;                /* zeroed if the code is not to be followed */
    const struct data_type *counts_of; /* see control_block_around() */
    bool is_followed;
    const struct flow_access *flow;
};

/* Whether a variable or its first word is the register plus a constant, which is `value` then. */
static bool value_of(const struct register_access *access, Dwarf_Die *variable, uint64_t *value)
{
    Dwarf_Attribute location;
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_getlocation_addr(dwarf_attr(variable, DW_AT_location, &location),
                               access->instruction.address, &operations, &count, 1) != 1 ||
        !count)
        return false;
    bool is_register = operations[0].atom == DW_OP_reg0 + access->base;
    bool is_sum = count > 1 && operations[0].atom == DW_OP_breg0 + access->base &&
                  operations[1].atom == DW_OP_stack_value;
    *value = is_sum ? operations[0].number : 0;
    return is_register || is_sum;
}

/* Looks into a smart pointer or a slice, whose first word is the pointer. */
static struct type target_of(struct type type)
{
    for (int depth = 0; depth < MAX_DIE_DEPTH; depth++) {
        type = type_peeled(type);
        if (type_is_pointer(type))
            return type_within(type);
        if (!type_is_record(type) || type_tag(type) == DW_TAG_union_type)
            break;
        struct type first = {0};
        struct member member;
        each_child (&type.die, child)
            if (type_member(type, &child, &member) && member.offset == 0 &&
                member.size >= sizeof(uint64_t))
                first = member.type;
        type = first;
    }
    return (struct type){0};
}

/* Past the end of what a reference or `this` points to lies the rest of some larger object. */
static bool can_be_indexed(Dwarf_Die *variable, struct type type)
{
    type = type_peeled(type);
    const char *name = dwarf_diename(&type.die);
    if (type_tag(type) == DW_TAG_pointer_type)
        return !dwarf_hasattr_integrate(variable, DW_AT_artificial) &&
               !name_is(NAME_REFERENCE_TYPE, name);
    return type_is_record(type);
}

static bool find_pointee(const struct register_access *access, Dwarf_Die *variable,
                         const struct language *language, struct pointee *pointee)
{
    if (!value_of(access, variable, &pointee->distance))
        return false;
    struct type pointer = type_of(access->instruction.binary, variable);
    struct type type = type_as_user_knows_it(target_of(pointer), language);
    pointee->size = type_size(type);
    /* A pointer to bytes says nothing about what is there. */
    if (pointee->size <= 1 || type_stands_in(type))
        return false;
    if (type_ends_in_flexible_array(type))
        pointee->size = UNBOUNDED_SIZE;
    pointee->type = data_type_of(access->instruction.binary, type.die, language);
    pointee->can_be_indexed = can_be_indexed(variable, pointer) && !type_links_to_itself(type);
    return true;
}

/* Outermost first. */
static const struct pointee *find_pointees(const struct register_access *access,
                                           struct scopes *scopes)
{
    const struct pointee *first = NULL, **end = &first;
    const struct language *language = die_language(scopes->entries);
    for (size_t depth = 0; depth < scopes->count; depth++) {
        each_child (&scopes->entries[depth], child) {
            int tag = dwarf_tag(&child);
            struct pointee found = {0};
            if ((tag != DW_TAG_variable && tag != DW_TAG_formal_parameter) ||
                !find_pointee(access, &child, language, &found))
                continue;
            struct pointee *kept =
                arena_copy(&access->instruction.binary->all->arena, &found, sizeof(found));
            *end = kept;
            end = &kept->next;
        }
    }
    return first;
}

/*
 * Several variables may be in one register: `this` of an inlined member function, and the pointer
 * to the object around it. One that points right at the access is surer than one that is indexed.
 */
static struct pointer_target choose_pointee(const struct register_access *access,
                                            const struct pointee *pointee)
{
    struct pointer_target best = {0};
    for (int best_rank = 0; pointee; pointee = pointee->next) {
        uint64_t start = access->base_value + pointee->distance, offset = access->address - start;
        int rank = offset < pointee->size ? 2 : pointee->can_be_indexed;
        if (access->address < start || !rank || rank < best_rank ||
            (rank == best_rank && pointee->size <= best.size))
            continue;
        best_rank = rank;
        best = (struct pointer_target){.type = pointee->type,
                                       .start = access->address - offset % pointee->size,
                                       .size = pointee->size,
                                       .is_declared_record = pointee->type->is_telling};
    }
    return best;
}

/* Of two places in an object, the one that is as far from the other as the access from its partner.
 */
static struct flow_value choose_by_partner(const struct register_access *access,
                                           struct flow_value either)
{
    int64_t distance = (int64_t)(access->address - access->partner);
    if (distance != either.stride && distance != -either.stride)
        return either;
    return flow_plus(flow_pointer(either.referent, either.offset),
                     distance == either.stride ? distance : 0);
}

/*
 * Where the access lies from the origin of its pointer. The registers' values give that exactly,
 * unless the pointer itself has been indexed.
 */
static struct flow_value place_of(const struct register_access *access,
                                  const struct flow_access *flow, bool *is_indexed)
{
    struct flow_value place = flow_address(flow);
    if (place.referent && place.is_either && access->partner)
        place = choose_by_partner(access, place);
    *is_indexed = place.stride;
    struct flow_value pointer = flow->base.origin ? flow->base : flow->index;
    if (!place.origin || !place.stride || pointer.stride || access->base != flow->memory.base)
        return place;
    uint64_t distance = flow->base.origin
                            ? access->address - access->base_value
                            : access->base_value + (uint64_t)flow->memory.displacement;
    struct flow_value exact = flow_plus(pointer, (int64_t)distance);
    bool is_inside = !place.referent || (uint64_t)exact.offset < place.referent->size;
    return is_inside && access->base_value ? exact : place;
}

static void find_local(const struct register_access *access, const struct flow_access *flow,
                       struct flow_value place, struct pointer_target *target)
{
    uint64_t depth;
    const struct location *local = flow_local_at(flow, place, &depth);
    if (!local || !local->is_whole)
        return;
    struct binary *binary = access->instruction.binary;
    Dwarf_Die variable = local->variable;
    const char *name = users_name_of(binary, &variable);
    if (name)
        *target = (struct pointer_target){
            .type = data_type_of(binary, variable, die_language(&variable)),
            .start = access->address - depth,
            .size = local->size,
            .variable = name,
        };
}

/* The class of the innermost member function, unless some function of the user's lies inside it. */
static struct type library_class_around(struct binary *binary, struct scopes *scopes)
{
    for (size_t depth = scopes->count; depth-- > 0;) {
        Dwarf_Die *scope = &scopes->entries[depth];
        if (dwarf_tag(scope) == DW_TAG_lexical_block)
            continue;
        if (!name_is(NAME_LIBRARY_SOURCE, die_file(binary->all, scope, DW_AT_decl_file)))
            break;
        each_child (scope, child)
            if (same_text(dwarf_diename(&child) ?: "", "this"))
                return type_peeled(type_within(type_peeled(type_of(binary, &child))));
    }
    return (struct type){0};
}

/*
 * g++ copies a shared_ptr through a vector register, which is not followed. But the only atomics
 * of libstdc++'s control block are its two counts, which share the second of its two words.
 */
static const struct data_type *control_block_around(struct binary *binary, struct scopes *scopes)
{
    struct type block = library_class_around(binary, scopes);
    if (type_size(block) != CONTROL_BLOCK_SIZE)
        return NULL;
    const struct data_type *type = data_type_of(binary, block.die, die_language(scopes->entries));
    return reference_counting_pointer(type->name) ? type : NULL;
}

static const struct flow_access *flow_of(struct access_site *site)
{
    if (site->is_followed || !site->function.addr)
        return site->flow;
    site->is_followed = true;
    site->flow = flow_access_at(site->key.instruction, &site->function);
    if (site->flow && site->flow->is_call)
        site->flow =
            flow_access_with(site->key.instruction, &site->function, site->key.base, FLOW_TYPED);
    return site->flow;
}

/* Leaves `target` alone unless following the code tells more. */
static void follow_code(const struct register_access *access, struct access_site *site,
                        struct pointer_target *target)
{
    const struct flow_access *flow = flow_of(site);
    if (!flow)
        return;
    if (flow->atomic && site->counts_of) {
        *target = (struct pointer_target){.type = site->counts_of,
                                          .start = access->address / WORD * WORD - WORD,
                                          .size = CONTROL_BLOCK_SIZE};
        return;
    }
    bool is_indexed;
    struct flow_value place = place_of(access, flow, &is_indexed);
    if (flow_is_stack_place(place) && access->on_stack)
        find_local(access, flow, place, target);
    const struct referent *referent = place.referent;
    if (referent && !referent_holds(referent, place.offset, flow_stride(place)))
        referent = referent_array_in(referent, &place.offset, flow_stride(place));
    if (!referent)
        return;
    int64_t size = (int64_t)referent->size, depth = place.offset % size;
    struct pointer_target found = {
        .type = data_type_of(referent->type.binary, referent->type.die, referent->language),
        .start = access->address - (uint64_t)(depth < 0 ? depth + size : depth),
        .size = referent->size,
    };
    bool is_telling = found.type->is_telling || found.type->content_offset;
    bool is_array = referent->kind == REFERENT_ELEMENTS ||
                    (referent->kind == REFERENT_POINTEE && (is_indexed || place.offset >= size));
    if (referent->kind == REFERENT_VARIABLE &&
        (access->on_stack || referent->language->escaped_mark))
        found.variable = referent->name;
    else if (is_array && !is_telling && type_tag(type_peeled(referent->type)) != DW_TAG_array_type)
        found.array = referent->name;
    if (!target->type || is_telling || found.variable || found.array)
        *target = found;
}

static struct access_site *site_of(const struct register_access *access)
{
    struct binary *binary = access->instruction.binary;
    struct map *sites = &binary->all->access_sites;
    size_t known = sites->count;
    const struct site_key key = {access->instruction, access->base};
    struct access_site *site = map_insert(sites, struct access_site, &key);
    struct scopes scopes;
    if (sites->count == known || !scopes_at(access->instruction, DWARF_WHOLE, &scopes) ||
        !scopes.count)
        return site;
    site->pointees = find_pointees(access, &scopes);
    if (!binary->is_library) {
        site->function = scopes.entries[0];
        site->counts_of = control_block_around(binary, &scopes);
    }
    return site;
}

bool pointer_target_of(const struct register_access *access, struct pointer_target *target)
{
    if (!access->instruction.binary)
        return false;
    struct access_site *site = site_of(access);
    if (access->is_by_helper &&
        !(flow_of(site) && site->flow->atomic && site->flow->memory.base == access->base))
        return false;
    *target = choose_pointee(access, site->pointees);
    if (!target->is_declared_record && site->function.addr)
        follow_code(access, site, target);
    return target->type;
}

bool thread_block_offset_of(const struct register_access *access, uint64_t *offset)
{
    const struct binary *binary = access->instruction.binary;
    if (binary->is_library || !binary->file || !binary->file->thread_locals.p_memsz)
        return false;
    const struct flow_access *flow = flow_of(site_of(access));
    bool is_indexed;
    struct flow_value place = flow ? place_of(access, flow, &is_indexed) : FLOW_UNKNOWN;
    *offset = (uint64_t)place.offset;
    return place.origin == ORIGIN_THREAD_BLOCK && !place.stride;
}
