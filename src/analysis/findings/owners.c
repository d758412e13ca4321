#include "analysis/findings/owners.h"

#include "analysis/names/from_callers.h"
#include "analysis/names/names.h"
#include "analysis/names/typed_place.h"
#include "symbols/folding.h"

/* A variable tells more than a pointer's type, that more than a heap block, that than a region. */
static int rank_of(const struct data_object *object)
{
    bool named = object->kind == DATA_GLOBAL || object->kind == DATA_THREAD_LOCAL;
    return named                        ? 4
           : object->is_declared_record ? 3
           : object->type               ? 2
                                        : name_is_heap_block(object->name);
}

/* A whole struct tells more than its member, and a name more than a type. */
static bool tells_more(const struct data_object *a, const struct data_object *b)
{
    if (rank_of(a) != rank_of(b))
        return rank_of(a) > rank_of(b);
    if (a->kind != DATA_POINTED_TO && a->kind != DATA_LOCAL)
        return false;
    return a->size != b->size ? a->size > b->size : goes_by_type(b) && !goes_by_type(a);
}

/* An object that has only a type, and lies right beside an element of that type, is one too. */
static void extend_array(struct byte_owner *owner, const struct byte_owner *beside)
{
    const struct data_object *element = &beside->variable;
    uint64_t start = owner->variable.start;
    if (!goes_by_type(&owner->variable) || !element->is_element ||
        !same_text(owner->variable.type_name, element->type_name) ||
        MAX(start, element->start) - MIN(start, element->start) > element->size)
        return;
    owner->variable = *element;
    owner->variable.start = start;
}

/* An object that ends in a flexible array is known to reach only as far as the access. */
static void offer(struct byte_owner *owners, uint32_t line_size, const struct access *access,
                  const struct data_object *variable)
{
    for (uint64_t offset = 0; offset < line_size; offset++) {
        uint64_t address = access->address / line_size * line_size + offset;
        if (variable->size == UNBOUNDED_SIZE && address > access->address)
            break;
        if ((address == access->address && !owners[offset].address) ||
            (data_object_holds(variable, address) &&
             tells_more(variable, &owners[offset].variable)))
            owners[offset] = (struct byte_owner){*variable, address};
    }
}

struct last_address {
    uint64_t key; /* an instruction */
    uint64_t address;
};

struct stacks_of_access {
    struct access_key {
        uint64_t ip, address;
    } key;
    const struct access *access;
    struct stack_votes votes;
};

/* Warns, and returns true, if the access's byte is known under a type that does not fit `found`. */
static bool check_types(struct record_types *types, const struct byte_owner *owner,
                        const struct access *access, const struct data_object *found)
{
    const struct data_object *known = &owner->variable;
    if (known->kind != DATA_POINTED_TO || known->type == found->type ||
        !places_contradict(place_in_object(types, known, access->address),
                           place_in_object(types, found, access->address)))
        return false;
    folding_warn_of_types(access->code, access->ip, known->type_name, found->type_name);
    return true;
}

static void replace_type(struct byte_owner *owners, uint32_t line_size,
                         const struct data_type *wrong, const struct data_object *right)
{
    for (struct byte_owner *owner = owners; owner < owners + line_size; owner++)
        if (owner->variable.type == wrong && data_object_holds(right, owner->address))
            owner->variable = *right;
}

/* A stack may be that of the call before or after, so only the most frequent one is asked. */
static void ask_callers(const struct contended_line *line, uint32_t line_size,
                        struct record_types *types, struct byte_owner *owners)
{
    CLEANUP(stack_set_deinit) struct stack_set set = {0};
    CLEANUP(map_deinit) struct map accesses = {0};
    vector_each (&line->stacks, seen) {
        const struct access *access = seen->access;
        const struct access_key key = {access->ip, access->address};
        struct stacks_of_access *stacks = map_insert(&accesses, struct stacks_of_access, &key);
        stacks->access = access;
        stack_votes_add(&stacks->votes, stack_set_move(&set, seen->stack, access->code, access->ip),
                        (double)seen->samples);
    }
    map_each (&accesses, struct stacks_of_access, stacks) {
        const struct access *access = stacks->access;
        const struct data_object *known = &owners[access->address % line_size].variable;
        struct data_object variable;
        if (name_variable_from_callers(access, stack_votes_winner(&stacks->votes), &variable)) {
            /* A function's code may stand for another's, so its caller has the last word. */
            if (check_types(types, &owners[access->address % line_size], access, &variable))
                replace_type(owners, line_size, known->type, &variable);
            /* Where their sizes differ it ranks no higher than the known one, so the larger wins.
             */
            variable.is_declared_record &=
                known->is_declared_record || known->size == variable.size;
            offer(owners, line_size, access, &variable);
        }
        stack_votes_deinit(&stacks->votes);
    }
}

void owners_find(const struct contended_line *line, uint32_t line_size, struct byte_owner *owners)
{
    CLEANUP(map_deinit) struct map lasts = {0};
    CLEANUP(record_types_deinit) struct record_types types = {0};
    vector_each (&line->accesses, row) {
        const struct access *access = row->first;
        if (row > line->accesses.items && name_same_variable(row[-1].first, access))
            continue;
        struct data_object variable = name_whole_variable(access);
        check_types(&types, &owners[access->address % line_size], access, &variable);
        offer(owners, line_size, access, &variable);
        struct last_address *last = map_insert(&lasts, struct last_address, &access->ip);
        if (last->address && last->address != access->address &&
            name_variable_with_partner(access, last->address, &variable))
            offer(owners, line_size, access, &variable);
        last->address = access->address;
    }
    ask_callers(line, line_size, &types, owners);
    for (struct byte_owner *owner = owners; owner < owners + line_size; owner++)
        owner->variable = data_object_opened(&owner->variable, owner->address);
    for (uint32_t offset = 1; offset < line_size; offset++)
        extend_array(&owners[offset], &owners[offset - 1]);
    for (uint32_t offset = line_size - 1; offset > 0; offset--)
        extend_array(&owners[offset - 1], &owners[offset]);
}
