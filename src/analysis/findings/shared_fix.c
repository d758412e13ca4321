#include "analysis/findings/shared_fix.h"

#include "symbols/language/table.h"

#include <inttypes.h>

const char *counting_pointer_of(const struct finding_access *access)
{
    return reference_counting_pointer(access->field.path ?: "");
}

/* The function for which an access is made. */
static const char *function_of(const struct finding_access *access)
{
    const struct named_stack *stack = &access->stack;
    for (size_t i = 1;
         i < stack->count && name_is(NAME_ATOMIC_FUNCTION, stack->frames[i - 1].symbol); i++)
        if (!name_is(NAME_ATOMIC_FUNCTION, stack->frames[i].symbol))
            return stack->frames[i].symbol;
    return access->code.symbol;
}

/* Whether all that is known of the data is the type of a pointer to it. */
static bool is_only_pointed_to(const struct finding_access *access)
{
    return access->variable.kind == DATA_POINTED_TO &&
           same_text(access->field.path, access->variable.name);
}

static const struct runtime_data *runtime_data_of(const struct finding_access *access)
{
    static const struct runtime_data other = {.owner = "a system library",
                                              .remedy = "call the functions shown here less often"};
    const struct data_object *variable = &access->variable;
    /* What a C library only writes may be the caller's buffer. */
    bool is_vague = !access->field.path || data_has_library_type(variable);
    bool may_be_own =
        access->is_in_library || (is_vague ? access->reads : is_only_pointed_to(access));
    const struct runtime_data *found = runtime_data_named(variable->type_name);
    if (!found && variable->kind == DATA_GLOBAL)
        found = runtime_data_named(variable->name);
    if (!found && may_be_own)
        found = runtime_data_written_by(function_of(access));
    return found ?: access->is_in_library ? &other : NULL;
}

bool access_is_foreign(const struct finding_access *access)
{
    return runtime_data_of(access) || counting_pointer_of(access);
}

static char *name_in_sentence(const struct finding_access *access)
{
    if (!access->field.path)
        return must_format("the data at byte %" PRIu32, access->offset);
    if (is_only_pointed_to(access))
        return must_format("this `%s`", access->variable.type_name);
    return must_format("`%s`", access->object);
}

/* The line of an object that is shared all over is only an example. */
static char *name_of_object(const struct finding *finding, const struct finding_access *access)
{
    if (finding->type && access->field.parent_type && !access->field.array_count &&
        !access->field.is_lock)
        return must_format("`%s`", access->object);
    if (finding->type)
        return must_format("the data of type `%s`", finding->type);
    return finding->fields.count ? must_format("`%s`", finding->object)
                                 : must_strdup("this memory");
}

/* Of a large object's typical line, each piece may have been sampled only once. */
static bool has_many_writers(const struct contended_line *line)
{
    const struct thread *writer = NULL;
    vector_each (&line->accesses, access) {
        if (access->writes && writer && writer != access->thread)
            return true;
        writer = access->writes ? access->thread : writer;
    }
    return false;
}

/* The rows of a line may name the runtime's parts more and less closely, as a channel and its lock.
 */
static const struct runtime_data *closest_runtime_data(const struct finding *finding,
                                                       const struct finding_access *access)
{
    const struct runtime_data *closest = runtime_data_of(access);
    vector_each (&finding->accesses, row) {
        const struct runtime_data *own = runtime_data_of(row);
        if (closest && own && !row->field.path && access->field.is_lock)
            closest = own;
    }
    return closest;
}

void shared_fix_write(struct buffer *out, const struct finding *finding,
                      const struct data_piece *piece)
{
    const struct finding_access *access = piece->access;
    bool is_spread = finding->line->span > 1;
    AUTO_FREE char *name = is_spread ? name_of_object(finding, access) : name_in_sentence(access);
    const char *pointer = counting_pointer_of(access);
    const struct runtime_data *runtime = closest_runtime_data(finding, access);
    if (runtime)
        runtime_data_write_fix(out, runtime);
    else if (pointer)
        buffer_format(out,
                      "this is a reference count: pass the `%s` by reference in place of copying "
                      "it, or give each thread an object of its own",
                      pointer);
    else if (access->field.is_lock && is_spread)
        buffer_format(out, "take the locks in %s less often, or let each thread keep to its own",
                      name);
    else if (access->field.is_lock)
        buffer_format(
            out, "split %s into one lock for each part of the data, or take it less often", name);
    else if (name_is(NAME_FLAG_TYPE, access->field.type))
        buffer_format(out, "%s is a flag: read it first, and write it only to change it", name);
    else if (piece->many_writers && name_is(NAME_REFERENCE_COUNT, access->field.member))
        buffer_format(out,
                      "if %s counts references, take fewer: lend the object to callees without "
                      "one, or give each thread an object of its own",
                      name);
    else if (is_spread && has_many_writers(finding->line))
        buffer_format(out,
                      "give each thread a copy of %s, or a part of it that no other thread writes",
                      name);
    else if (piece->many_writers && !piece->is_updated)
        buffer_format(out, "write %s less often, or only when its value changes", name);
    else if (piece->many_writers)
        buffer_format(out,
                      "shard %s: give each thread a copy on its own cache line, and combine "
                      "the copies when the value is needed",
                      name);
    else
        buffer_format(out, "write %s less often, or let its readers work from a copy", name);
}
