#include "analysis/findings/findings.h"

#include "analysis/findings/fix.h"
#include "analysis/findings/managed_fix.h"
#include "analysis/findings/owners.h"
#include "replay/heap.h"
#include "symbols/folding.h"
#include "symbols/process/loaded_files.h"

/* Accesses that agree in this make one row. Those inside a lock count as the whole lock. */
struct row_key {
    uint64_t offset;
    uint64_t size;
    const char *symbol;
    const char *place;
    const char *caller;
};

struct row {
    struct row_key key;
    struct finding_access access;
    struct stack_votes stacks;
};

/* Thousands of threads may make the same access, so each field and instruction is named once. */
struct row_builder {
    struct interner *names;
    uint32_t line_size;
    struct map rows, codes, fields, threads;
};

struct known_code {
    struct code_key {
        uint64_t ip, caller;
        const struct mapping *code, *caller_code;
    } key;
    struct code_name name;
};

struct known_field {
    const struct byte_owner *key;
    struct field field;
};

struct row_thread {
    struct thread_key {
        size_t row;
        const struct thread *thread;
    } key;
    size_t number; /* in its row, from 1 */
};

static void row_builder_deinit(struct row_builder *builder)
{
    map_each (&builder->rows, struct row, row)
        stack_votes_deinit(&row->stacks);
    map_deinit(&builder->rows);
    map_deinit(&builder->codes);
    map_deinit(&builder->fields);
    map_deinit(&builder->threads);
}

static struct code_name code_of(struct row_builder *builder, const struct access *access)
{
    const struct code_key key = {access->ip, access->caller, access->code, access->caller_code};
    size_t count = builder->codes.count;
    struct known_code *known = map_insert(&builder->codes, struct known_code, &key);
    if (builder->codes.count > count) {
        known->name = name_code(builder->names, access);
        folding_warn_of_symbols(known->name.place.code, known->name.place.ip);
    }
    return known->name;
}

static struct field field_of(struct row_builder *builder, const struct byte_owner *owner)
{
    size_t count = builder->fields.count;
    struct known_field *known = map_insert(&builder->fields, struct known_field, &owner);
    if (builder->fields.count > count)
        known->field = field_at(&owner->variable, owner->address);
    return known->field;
}

static void add_thread(struct row_builder *builder, struct row *entry,
                       const struct line_access *access)
{
    struct finding_access *row = &entry->access;
    const struct thread_key key = {map_index(&builder->rows, entry), access->thread};
    struct row_thread *known = map_insert(&builder->threads, struct row_thread, &key);
    if (!known->number) {
        vector_push(&row->threads, {.thread = access->thread});
        known->number = row->threads.count;
    }
    struct finding_thread *use = &row->threads.items[known->number - 1];
    use->reads += access->reads;
    use->writes += access->writes;
    row->reads += access->reads;
    row->writes += access->writes;
}

static struct row_key row_key_of(struct row_builder *builder, const struct byte_owner *owner,
                                 const struct access *access)
{
    struct field field = field_of(builder, owner);
    struct code_name code = code_of(builder, access);
    return (struct row_key){
        .offset = field.is_lock ? field.start : access->address % builder->line_size,
        .size = field.is_lock ? 0 : access->size,
        .symbol = code.symbol,
        .place = code.source || code.symbol ? code.source : code.address,
        .caller = code.caller,
    };
}

/* The C library describes a lock, but the fix goes into the program that calls it. */
static struct field in_callers_language(struct field field, const struct data_object *variable,
                                        const struct access *access)
{
    if (field.language && access->caller && data_has_library_type(variable))
        field.language =
            source_language_at(access->caller_code, access->caller - 1) ?: field.language;
    return field;
}

static void add_access(struct row_builder *builder, const struct byte_owner *owner,
                       const struct line_access *access)
{
    uint32_t offset = access->first->address % builder->line_size;
    const struct row_key key = row_key_of(builder, owner, access->first);
    struct row *entry = map_insert(&builder->rows, struct row, &key);
    struct finding_access *row = &entry->access;
    if (!row->threads.count)
        *row = (struct finding_access){
            .offset = offset,
            .object = name_address(builder->names, &owner->variable, owner->address),
            .code = code_of(builder, access->first),
            .variable = owner->variable,
            .field = in_callers_language(field_of(builder, owner), &owner->variable, access->first),
            .is_in_library = data_is_in_library(access->first->space, access->first->data,
                                                access->first->address),
        };
    if (!row->heap && access->first->heap) {
        row->heap = access->first->heap;
        row->allocated_at = name_allocation(builder->names, access->first);
    }
    if (access->first->size)
        row->size = MAX(row->size, offset + access->first->size - row->offset);
    add_thread(builder, entry, access);
}

static void add_stacks(struct row_builder *builder, const struct contended_line *line,
                       const struct byte_owner *owners)
{
    CLEANUP(stack_set_deinit) struct stack_set set = {0};
    vector_each (&line->stacks, seen) {
        const struct access *access = seen->access;
        const struct row_key key =
            row_key_of(builder, &owners[access->address % builder->line_size], access);
        struct row *row = map_find(&builder->rows, struct row, &key);
        if (row)
            stack_votes_add(&row->stacks,
                            stack_set_move(&set, seen->stack, access->code, access->ip),
                            (double)seen->samples);
    }
    map_each (&builder->rows, struct row, row)
        row->access.stack = name_stack(builder->names, stack_votes_winner(&row->stacks));
}

/* A type such as `long` does not tell one block from another either. */
static bool needs_label(const struct finding_access *row)
{
    return name_is_heap_block(row->variable.name) ||
           (row->heap && goes_by_type(&row->variable) && !row->field.is_lock &&
            row->field.path == row->variable.name);
}

static uint64_t block_start(const struct finding_access *row)
{
    return name_is_heap_block(row->variable.name) ? row->variable.start : row->heap->start;
}

/* Numbers the blocks that have no other name, if there are several. The rows are by offset. */
static void label_heap_blocks(struct interner *names, struct finding *finding)
{
    AUTO_VECTOR VECTOR(uint64_t) starts = {0};
    vector_each (&finding->accesses, row)
        if (needs_label(row) &&
            (!starts.count || starts.items[starts.count - 1] < block_start(row)))
            vector_push(&starts, block_start(row));
    if (starts.count < 2)
        return;
    uint64_t line =
        finding->line->accesses.items->first->address / finding->line_size * finding->line_size;
    vector_each (&finding->accesses, row)
        vector_each (&starts, start)
            if (needs_label(row) && block_start(row) == *start)
                row->object = name_in_heap_block(names, (size_t)(start - starts.items) + 1,
                                                 line + row->offset - *start);
}

static void add_fields(struct finding *finding, const struct byte_owner *owners)
{
    uint32_t line_size = finding->line_size;
    for (uint32_t offset = 0; offset < line_size;) {
        const struct byte_owner *owner = &owners[offset];
        uint64_t address = owner->address;
        struct field field = address ? field_at(&owner->variable, address) : (struct field){0};
        uint32_t size =
            field.size ? MIN(field.start + field.size - address, line_size - offset) : 1;
        if (field.size)
            vector_push(&finding->fields, {offset, size, field.path});
        offset += size;
    }
}

/* Where blocks took turns at the same bytes, the first stands for them all. */
static void add_blocks(struct finding *finding)
{
    uint32_t taken = 0;
    vector_each (&finding->line->accesses, access) {
        const struct heap_block *heap = access->first->heap;
        if (!heap)
            continue;
        uint64_t line = access->first->address / finding->line_size * finding->line_size;
        uint64_t start = MAX(heap->start, line);
        uint64_t end = MIN(heap->start + heap->size, line + finding->line_size);
        if (start - line < taken || end <= start)
            continue;
        vector_push(&finding->blocks,
                    {(uint32_t)(start - line), (uint32_t)(end - start), heap->size,
                     start == heap->start, end == heap->start + heap->size});
        taken = (uint32_t)(end - line);
    }
}

/* The line is named after the written data that was sampled most. */
static const struct line_access *main_access(const struct contended_line *line)
{
    const struct line_access *most = line->accesses.items;
    vector_each (&line->accesses, access)
        if (access->writes > most->writes)
            most = access;
    return most;
}

static struct finding finding_of(struct interner *names, struct map *arrays,
                                 const struct contended_line *line, uint32_t line_size)
{
    AUTO_FREE struct byte_owner *owners = must_alloc(line_size, sizeof(*owners));
    owners_find(line, line_size, owners);
    const struct line_access *main = main_access(line);
    enum data_kind region =
        data_object_at(main->first->space, main->first->data, main->first->address).kind;
    const struct data_object *object = &owners[main->first->address % line_size].variable;
    struct finding finding = {
        .line = line,
        .line_size = line_size,
        .object = object->name,
        .type = goes_by_type(object) || object->managed ? object->type_name : NULL,
        .memory = name_memory(names, main->first),
        .on_heap = main->first->heap || region == DATA_HEAP || region == DATA_ANONYMOUS,
        .allocated_at = name_allocation(names, main->first),
    };
    CLEANUP(row_builder_deinit)
    struct row_builder builder = {.names = names, .line_size = line_size};
    vector_each (&line->accesses, access) {
        add_access(&builder, &owners[access->first->address % line_size], access);
        if (!finding.allocated_at)
            finding.allocated_at = name_allocation(names, access->first);
    }
    add_stacks(&builder, line, owners);
    map_each (&builder.rows, struct row, row)
        vector_push(&finding.accesses, row->access);
    label_heap_blocks(names, &finding);
    add_fields(&finding, owners);
    add_blocks(&finding);
    finding.is_managed = finding_is_managed(&finding);
    finding.on_heap &= !finding.is_managed;
    finding.could_be_tracked = finding.on_heap && loaded_files_allow_tracker(main->first->space);
    finding.fix = fix_sentence(&names->arena, arrays, &finding);
    return finding;
}

void findings_init(struct findings *findings, const struct contention *contention)
{
    *findings = (struct findings){.contention = contention};
    struct map arrays = {0};
    vector_each (&contention->lines, line)
        vector_push(&findings->lines,
                    finding_of(&findings->names, &arrays, line, contention->line_size));
    map_deinit(&arrays);
}

void findings_deinit(struct findings *findings)
{
    vector_each (&findings->lines, finding) {
        vector_each (&finding->accesses, access)
            vector_deinit(&access->threads);
        vector_deinit(&finding->accesses);
        vector_deinit(&finding->fields);
        vector_deinit(&finding->blocks);
    }
    vector_deinit(&findings->lines);
    vector_deinit(&findings->confirmation.losses);
    interner_deinit(&findings->names);
}
