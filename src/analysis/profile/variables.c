#include "analysis/profile/variables.h"

#include "symbols/folding.h"

#include <math.h>

enum {
    LONGEST_ARRAY_BY_INDEX = 16,
    MOST_USES = 1 << 14, /* so many are added up before they are named, which bounds memory */
};

/* The names of data with less than this share are not worth a warning. */
static const double LEAST_WARNED_SHARE = 0.01;

struct traffic_sums {
    uint64_t samples, loads, stores;
    uint64_t timed_loads, cycles;
    uint64_t weight;
};

/* One instruction's samples at one address. */
struct variable_use {
    struct variable_use_key {
        const struct mapping *data;
        const struct heap_block *heap;
        uint64_t address;
        uint64_t ip;
        uint64_t caller;
    } key;
    struct access access;
    struct traffic_sums sums;
};

struct typed_instruction {
    struct instruction_key {
        const struct mapping *code;
        uint64_t ip;
    } key;
    bool has_type;
};

/* A variable, or with `field` one of its fields. */
struct group {
    struct group_key {
        const char *name;
        const char *memory;
        const char *declared_at;
        const char *allocated_at;
        const char *field;
    } key;
    const char *type;
    size_t index; /* of a variable, in the list */
    struct traffic_sums sums;
    struct access hottest;
    uint64_t hottest_weight;
};

/* The weight of one instruction's samples in one group. */
struct site {
    struct site_key {
        size_t group;
        uint64_t ip;
        uint64_t caller;
    } key;
    uint64_t weight;
};

static void sums_add(struct traffic_sums *sum, struct traffic_sums part)
{
    sum->samples += part.samples;
    sum->loads += part.loads;
    sum->stores += part.stores;
    sum->timed_loads += part.timed_loads;
    sum->cycles += part.cycles;
    sum->weight += part.weight;
}

/*
 * Where an access has lost its address, DWARF may still know what its base register pointed to. The
 * access is then charged to an object of that type, which is taken to lie at address 0.
 */
static bool find_type_alone(const struct access *access, struct data_object *object)
{
    return access->has_base && access->displacement >= 0 &&
           data_object_behind(access->code, access->ip, access->base_register, 0,
                              access->displacement, false, object);
}

static bool has_type_alone(struct variables *variables, const struct access *access)
{
    size_t known = variables->typed_instructions.count;
    struct instruction_key key = {access->code, access->ip};
    struct typed_instruction *instruction =
        map_insert(&variables->typed_instructions, struct typed_instruction, &key);
    if (variables->typed_instructions.count > known)
        instruction->has_type = find_type_alone(access, &(struct data_object){0});
    return instruction->has_type;
}

static void add_access(struct variables *variables, const struct access *access)
{
    variables->accesses++;
    variables->access_weight += access->weight;
    struct variable_use_key key = {access->data, access->heap, access->address, access->ip,
                                   access->caller};
    struct variable_use *use = map_insert(&variables->uses, struct variable_use, &key);
    use->access = *access;
    uint64_t cycles = access->reads ? access->latency : 0;
    sums_add(&use->sums, (struct traffic_sums){1, access->reads, access->writes, cycles > 0, cycles,
                                               access->weight});
}

static const char *field_name(struct interner *names, const struct field *field)
{
    AUTO_BUFFER struct buffer name = {0};
    unsigned long_arrays = 0;
    for (size_t i = 0; i < field->array_count; i++)
        if (!field->arrays[i].count || field->arrays[i].count > LONGEST_ARRAY_BY_INDEX)
            long_arrays |= 1U << i;
    field_write_starred(&name, field, long_arrays);
    return intern(names, buffer_text(&name));
}

static void add_to_group(struct variables *variables, const struct group_key *key, const char *type,
                         const struct variable_use *use)
{
    struct group *group = map_insert(&variables->groups, struct group, key);
    group->type = type;
    sums_add(&group->sums, use->sums);
    struct site_key place = {map_index(&variables->groups, group), use->key.ip, use->key.caller};
    struct site *site = map_insert(&variables->sites, struct site, &place);
    site->weight += use->sums.weight;
    if (site->weight > group->hottest_weight) {
        group->hottest_weight = site->weight;
        group->hottest = use->access;
    }
}

static void group_use(struct variables *variables, const struct variable_use *use)
{
    struct interner *names = &variables->names;
    struct data_object object;
    uint64_t address = use->key.address ?: (uint64_t)use->access.displacement;
    if (use->key.address || !find_type_alone(&use->access, &object))
        object = name_variable(&use->access);
    struct group_key key = {
        .name = object.name,
        .memory = name_memory(names, &use->access),
        .declared_at = object.kind == DATA_POINTED_TO ? NULL : object.declared.text,
        .allocated_at = name_allocation(names, &use->access),
    };
    add_to_group(variables, &key, object.type_name, use);
    struct field field = field_at(&object, address);
    if (field.path && !same_text(field.path, object.name)) {
        key.field = field_name(names, &field);
        add_to_group(variables, &key, NULL, use);
    }
}

static void group_uses(struct variables *variables)
{
    map_each (&variables->uses, struct variable_use, use)
        group_use(variables, use);
    map_clear(&variables->uses);
}

static struct data_traffic traffic_of(struct variables *variables, const struct group *group)
{
    const struct data_traffic traffic = {
        .object = group->key.field ? group->key.field : group->key.name,
        .samples = group->sums.samples,
        .loads = group->sums.loads,
        .stores = group->sums.stores,
        .share = (double)group->sums.weight / (double)variables->weight,
        .latency = group->sums.timed_loads
                       ? (double)group->sums.cycles / (double)group->sums.timed_loads
                       : NAN,
        .code = name_code(&variables->names, &group->hottest),
    };
    if (traffic.share >= LEAST_WARNED_SHARE)
        folding_warn_of_symbols(traffic.code.place.code, traffic.code.place.ip);
    return traffic;
}

/* This orders variables too, since a variable starts with its traffic. */
static int busiest_first(const void *a, const void *b)
{
    return COMPARE(((const struct data_traffic *)b)->share,
                   ((const struct data_traffic *)a)->share);
}

/* A variable's group comes before those of its fields. */
static void list_groups(struct variables *variables, const struct map *groups)
{
    map_each (groups, struct group, group) {
        struct group_key whole = group->key;
        whole.field = NULL;
        if (group->key.field) {
            size_t index = map_find(groups, struct group, &whole)->index;
            vector_push(&variables->list.items[index].fields, traffic_of(variables, group));
            continue;
        }
        group->index = variables->list.count;
        vector_push(&variables->list, {.traffic = traffic_of(variables, group),
                                       .type = group->type,
                                       .memory = whole.memory,
                                       .declared_at = whole.declared_at,
                                       .allocated_at = whole.allocated_at});
    }
    vector_sort(&variables->list, busiest_first);
    vector_each (&variables->list, variable)
        vector_sort(&variable->fields, busiest_first);
}

static void release_sums(struct variables *variables)
{
    map_deinit(&variables->uses);
    map_deinit(&variables->typed_instructions);
    map_deinit(&variables->groups);
    map_deinit(&variables->sites);
}

void variables_add(struct variables *variables, const struct observation *seen)
{
    variables->samples++;
    variables->weight += seen->access.weight;
    const struct access *access = &seen->access;
    if (seen->is_access &&
        (access->address || (access->has_base && has_type_alone(variables, access))))
        add_access(variables, access);
    else if (seen->undecoded)
        undecoded_add(&variables->undecoded_at, seen);
    if (variables->uses.count == MOST_USES)
        group_uses(variables);
}

void variables_conclude(struct variables *variables, uint64_t lost)
{
    variables->lost = lost;
    variables->undecoded = variables->undecoded_at.weight / (double)variables->weight;
    undecoded_conclude(&variables->undecoded_at, (double)variables->weight);
    group_uses(variables);
    list_groups(variables, &variables->groups);
    release_sums(variables);
}

void variables_deinit(struct variables *variables)
{
    vector_each (&variables->list, variable)
        vector_deinit(&variable->fields);
    vector_deinit(&variables->list);
    interner_deinit(&variables->names);
    undecoded_deinit(&variables->undecoded_at);
    release_sums(variables);
}
