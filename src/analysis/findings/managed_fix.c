#include "analysis/findings/managed_fix.h"

#include "symbols/language/table.h"
#include "symbols/process/runtime.h"
#include "symbols/symbol.h"

/* The sampled writes to a line, by whose code made them. */
struct writers {
    uint64_t machine, generated, native;
    uint64_t profiling; /* of the generated ones */
};

static bool is_in_machine(const struct runtime *runtime, const struct mapping *mapping)
{
    return mapping && mapping->path == runtime->machine->path;
}

static struct writers writers_of(const struct runtime *runtime, const struct contended_line *line)
{
    struct writers writers = {0};
    vector_each (&line->accesses, access) {
        const struct mapping *code = access->first->code;
        if (is_in_machine(runtime, code) || is_in_machine(runtime, access->first->caller_code))
            writers.machine += access->writes;
        else if (code && code->kind == MAPPING_ANONYMOUS)
            writers.generated += access->writes;
        else
            writers.native += access->writes;
        if (runtime_counts_at(runtime, code, access->first->address))
            writers.profiling += access->writes;
    }
    return writers;
}

static bool is_machine_variable(const struct runtime *runtime, const struct access *access)
{
    return is_in_machine(runtime, mapping_owner(access->data, access->address));
}

bool finding_is_managed(const struct finding *finding)
{
    const struct access *access = finding->line->accesses.items[0].first;
    const struct runtime *runtime = runtime_of(access->space);
    if (!runtime)
        return false;
    enum managed_place place = runtime_place_of(runtime, access->address);
    struct writers writers = writers_of(runtime, finding->line);
    return place == MANAGED_HEAP || place == MANAGED_CARD_TABLE ||
           is_machine_variable(runtime, access) ||
           writers.machine + writers.generated > writers.native;
}

static const struct finding_access *writer_of(const struct data_piece *low,
                                              const struct data_piece *high)
{
    return high->writer ? high->access : low->access;
}

static bool must_move(const struct conflicts *conflicts, const struct data_piece *piece)
{
    for (const struct data_piece *other = conflicts->pieces;
         other < conflicts->pieces + conflicts->count; other++)
        if (other != piece && conflicts_between(conflicts, piece, other) &&
            writer_of(MIN(piece, other), MAX(piece, other)) == piece->access)
            return true;
    return false;
}

/* A writer from every pair in conflict, as far as they belong to the class of the worst. */
static struct managed_fields choose_fields(const struct conflicts *conflicts, struct buffer *list)
{
    const struct finding_access *worst = writer_of(conflicts->low, conflicts->high);
    const char *class = worst->field.parent_type;
    if (!worst->variable.managed || !class)
        return (struct managed_fields){0};
    struct managed_fields fields = {
        .form = worst->variable.managed->form, .declared_in = class, .size = worst->field.size};
    AUTO_VECTOR string_vector names = {0};
    for (const struct data_piece *piece = conflicts->pieces;
         piece < conflicts->pieces + conflicts->count; piece++) {
        const struct field *field = &piece->access->field;
        bool is_new = field->parent_type == class && must_move(conflicts, piece);
        vector_each (&names, name)
            is_new &= *name != field->member;
        if (is_new)
            vector_push(&names, field->member);
    }
    fields.count = names.count;
    for (size_t i = 0; i < names.count; i++)
        buffer_format(list, "%s`%s.%s`",
                      !i                    ? ""
                      : i + 1 < names.count ? ", "
                                            : " and ",
                      class, names.items[i]);
    fields.list = buffer_text(list);
    return fields;
}

/* A library's method shows until it is inlined into the user's, so any row may have it. */
static const char *sharing_method(const struct finding *finding,
                                  const struct finding_access *access)
{
    vector_each (&finding->accesses, row)
        if (row->offset == access->offset && runtime_data_written_by(row->code.symbol))
            return row->code.symbol;
    return access->code.symbol;
}

void managed_fix_write(struct buffer *out, const struct finding *finding,
                       const struct conflicts *conflicts)
{
    const struct access *access = finding->line->accesses.items[0].first;
    const struct runtime *runtime = runtime_of(access->space);
    struct writers writers = writers_of(runtime, finding->line);
    const struct data_piece *shared = conflicts_most_shared(conflicts);
    const struct field *field = &shared->access->field;
    const struct runtime_object *object = shared->access->variable.managed;
    struct managed_contention contention = {
        .place = runtime_place_of(runtime, access->address),
        .by_machine = is_machine_variable(runtime, access) ||
                      writers.machine > writers.generated + writers.native,
        .by_profiling = 2 * writers.profiling > writers.generated + writers.native,
        .is_false = conflicts_favour_parting(conflicts, finding->line->verdict),
        .many_writers = shared->many_writers,
        .most_shared = field->path,
        .shared_class = field->parent_type,
        .sharing_method = sharing_method(finding, shared->access),
        .is_lock = field->path && !field->parent_type,
        .locked_class = object && object->form == OBJECT_MONITOR ? object->type : NULL,
        .line_size = finding->line_size,
        .card_size = runtime->memory.card_size,
        .marking = runtime->memory.marking,
    };
    AUTO_BUFFER struct buffer list = {0};
    if (contention.is_false)
        contention.to_part = choose_fields(conflicts, &list);
    runtime->language->write_fix(out, &contention);
}
