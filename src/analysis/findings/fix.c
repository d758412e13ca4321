#include "analysis/findings/fix.h"

#include "analysis/findings/conflicts.h"
#include "analysis/findings/managed_fix.h"
#include "analysis/findings/nil_checks.h"
#include "analysis/findings/padding.h"
#include "analysis/findings/shared_fix.h"

#include <inttypes.h>

/* More lines than this hold data that is dealt out, and not a slot for each thread. */
enum { MOST_SLOT_LINES = 32 };

struct advice {
    struct buffer text;
    uint32_t line_size;
    bool is_spread; /* the line is one of many, so padding every element would be too much */
    struct map *arrays;
    struct interner names;
    struct conflicts conflicts;
    const struct finding_access *low, *high; /* the worst pair */
    const struct finding_access *reader;     /* the one of them that nothing writes, or NULL */
    const struct finding_access *writer;     /* the other one; `high` if both are written */
    string_vector chosen;                    /* the members or variables to change */
};

static void choose(struct advice *advice, const char *name)
{
    vector_each (&advice->chosen, known)
        if (*known == name)
            return;
    if (name)
        vector_push(&advice->chosen, name);
}

/* "`a`, `b` and `c`" */
static void add_chosen(struct advice *advice, const char *quote)
{
    for (size_t i = 0, count = advice->chosen.count; i < count; i++)
        buffer_format(&advice->text, "%s%s%s%s",
                      !i              ? ""
                      : i + 1 < count ? ", "
                                      : " and ",
                      quote, advice->chosen.items[i], quote);
}

typedef const char *namer(struct advice *advice, const struct finding_access *own,
                          const struct finding_access *other);

/* Chooses a writer from every pair in conflict. That is enough once each fills whole lines. */
static void choose_writers(struct advice *advice, namer *name_of)
{
    const struct conflicts *conflicts = &advice->conflicts;
    for (size_t j = 1; j < conflicts->count; j++) {
        for (size_t i = 0; i < j; i++) {
            const struct data_piece *low = &conflicts->pieces[i], *high = &conflicts->pieces[j];
            if (conflicts_between(conflicts, low, high))
                choose(advice, high->writer ? name_of(advice, high->access, low->access)
                                            : name_of(advice, low->access, high->access));
        }
    }
}

/* Chooses where a new line has to start, for members that keep their order. */
static void choose_cuts(struct advice *advice, namer *name_of)
{
    const struct conflicts *conflicts = &advice->conflicts;
    for (size_t j = 1, cut = 0; j < conflicts->count; j++) {
        for (size_t i = j; i-- > cut;) {
            const struct data_piece *low = &conflicts->pieces[i], *high = &conflicts->pieces[j];
            const char *name = name_of(advice, high->access, low->access);
            if (name && conflicts_between(conflicts, low, high)) {
                choose(advice, name);
                cut = j;
            }
        }
    }
}

/* Processes map the same object at different addresses, but alike within a page. */
static bool same_object(const struct data_object *a, const struct data_object *b)
{
    return a->name == b->name && (a->start - b->start) % (uint64_t)getpagesize() == 0;
}

/* Where two paths part: "tx" for "s.tx.count" and "s.rx.count". NULL unless that is a member. */
static const char *member_apart(struct advice *advice, const struct finding_access *own,
                                const struct finding_access *other)
{
    if (!own->field.type || !other->field.type || !same_object(&own->variable, &other->variable))
        return NULL;
    const char *path = own->field.path, *step = NULL;
    size_t at = strlen(own->variable.name);
    for (; path[at] && path[at] == other->field.path[at]; at++)
        step = strchr(".[", path[at]) ? path + at : step;
    bool one_holds_other = strchr(".[", path[at]) && strchr(".[", other->field.path[at]);
    if (!step || *step != '.' || one_holds_other)
        return NULL;
    AUTO_FREE char *name = must_strndup(step + 1, strcspn(step + 1, ".["));
    return intern(&advice->names, name);
}

static const char *variable_apart(struct advice *advice, const struct finding_access *own,
                                  const struct finding_access *other)
{
    bool is_named = own->field.path && own->variable.kind != DATA_POINTED_TO;
    if (!is_named || own->variable.name == other->variable.name)
        return NULL;
    if (access_is_foreign(own))
        return access_is_foreign(other) ? NULL : variable_apart(advice, other, own);
    return intern(&advice->names, own->variable.name);
}

static const char *offset_apart(struct advice *advice, const struct finding_access *own,
                                const struct finding_access *other)
{
    AUTO_FREE char *offset = must_format("%" PRIu32, MAX(own->offset, other->offset));
    return intern(&advice->names, offset);
}

struct array_remedy {
    const char *key;
    bool in_runs;
};

/* Whether to deal out runs of elements, or else to pad each. A lock is picked by its data. */
static bool deals_runs(struct advice *advice, const char *array,
                       const struct finding_access *access, uint64_t element_size)
{
    size_t known = advice->arrays->count;
    struct array_remedy *remedy = map_insert(advice->arrays, struct array_remedy, &array);
    if (advice->arrays->count > known)
        remedy->in_runs =
            !access->field.is_lock &&
            (advice->is_spread ||
             conflicts_has_runs(&advice->conflicts, access->variable.name, element_size));
    return remedy->in_runs;
}

/* Each of these words the fix for one kind of pair, or returns false. */

static bool fix_elements(struct advice *advice)
{
    const struct field *low = &advice->low->field, *high = &advice->high->field;
    if (!same_object(&advice->low->variable, &advice->high->variable))
        return false;
    for (size_t i = 0; i < MIN(low->array_count, high->array_count); i++) {
        if (!same_text(low->arrays[i].path, high->arrays[i].path))
            break;
        if (low->arrays[i].index != high->arrays[i].index) {
            struct padding padding = padding_for(&advice->text, high, advice->line_size);
            padding_write_elements(&padding, high, i,
                                   deals_runs(advice, high->arrays[i].path, advice->high,
                                              high->arrays[i].element_size));
            return true;
        }
    }
    return false;
}

static bool fix_members(struct advice *advice)
{
    struct buffer *out = &advice->text;
    const struct field *field = &advice->high->field;
    if (!member_apart(advice, advice->high, advice->low))
        return false;
    const struct language *language = field->language;
    struct padding padding = padding_for(out, field, advice->line_size);
    (language->reorders_members ? choose_writers : choose_cuts)(advice, member_apart);
    bool one = advice->chosen.count == 1;
    if (advice->reader) {
        buffer_format(out, "move the read-mostly `%s` away from the written `%s`: ",
                      member_apart(advice, advice->reader, advice->writer),
                      member_apart(advice, advice->writer, advice->reader));
    } else {
        buffer_add(out, "put ");
        add_chosen(advice, "`");
        buffer_add(out, one ? " on its own cache line: " : " on cache lines of their own: ");
    }
    bool can_align = language->write_aligned_member &&
                     !(field->is_positional && same_text(advice->chosen.items[0], field->member));
    if (can_align && one && same_text(advice->chosen.items[0], field->member) &&
        language->write_aligned_member(out, padding.alignment, field->declaration))
        return true;
    if (padding_leaves_gaps(&padding)) {
        buffer_format(out, "add `%s` before %s", padding.alignment, one ? "" : "each of ");
        add_chosen(advice, "`");
        return true;
    }
    buffer_add(out, can_align ? "declare " : "wrap ");
    if (advice->reader)
        add_chosen(advice, "`");
    else
        buffer_add(out, one ? "it" : "each");
    if (can_align) {
        buffer_format(out, " with `%s`", padding.alignment);
    } else {
        buffer_add(out, " in ");
        bool is_field =
            one && same_text(advice->chosen.items[0], field->member) && !field->array_count;
        padding_write_wrapper(&padding, is_field ? field->type : NULL);
    }
    return true;
}

static bool fix_variables(struct advice *advice)
{
    struct buffer *out = &advice->text;
    const struct finding_access *written = advice->writer;
    if (access_is_foreign(written)) {
        written = written == advice->high ? advice->low : advice->high;
        advice->reader = NULL;
    }
    const struct finding_access *other = written == advice->high ? advice->low : advice->high;
    if (!variable_apart(advice, written, other))
        return false;
    choose_writers(advice, variable_apart);
    bool one = advice->chosen.count == 1;
    buffer_add(out, "give ");
    add_chosen(advice, "`");
    buffer_add(out, one ? " a cache line of its own" : " cache lines of their own");
    if (other->object && (one || advice->reader))
        buffer_format(out, ", away from %s`%s`", advice->reader ? "the read-mostly " : "",
                      other->object);
    if (!written->field.type) {
        buffer_format(out, ": align %s to %" PRIu32 " bytes, and pad it to a multiple of %" PRIu32,
                      one ? "it" : "each", advice->line_size, advice->line_size);
        return true;
    }
    buffer_format(out, ": wrap %s in ", one ? "it" : "each");
    struct padding padding = padding_for(out, &written->field, advice->line_size);
    padding_write_wrapper(&padding, one ? written->variable.type_name : NULL);
    return true;
}

static uint64_t size_behind_pointer(const struct finding_access *access)
{
    enum data_kind kind = access->variable.kind;
    bool typed = (kind == DATA_POINTED_TO || kind == DATA_LOCAL) && access->field.type;
    return typed && !access_is_foreign(access) ? access->variable.size : 0;
}

/* Whether the field is a member that the user has declared. */
static bool is_own_member(const struct finding_access *access)
{
    return access->field.parent_type && !access->field.is_positional;
}

/* Whether the object of one access holds the bytes of the other. Padding it parts nothing then. */
static bool holds(const struct finding_access *outer, const struct finding_access *inner)
{
    const struct data_object *object = &outer->variable;
    if (inner->field.type)
        return data_object_holds(object, inner->field.start);
    return same_object(object, &inner->variable);
}

/*
 * One side may be known only by a member's type, so the larger of the user's types is padded. But
 * of a lock and the record that it holds, only padding the record parts them.
 */
static bool is_better_padded(const struct finding_access *other,
                             const struct finding_access *writer)
{
    if (!size_behind_pointer(other) || holds(other, writer))
        return false;
    if (!size_behind_pointer(writer) || holds(writer, other))
        return true;
    return size_behind_pointer(other) > size_behind_pointer(writer) &&
           (is_own_member(other) || !is_own_member(writer));
}

static bool fix_instances(struct advice *advice)
{
    const struct finding_access *typed = advice->writer;
    const struct finding_access *second = typed == advice->high ? advice->low : advice->high;
    if (is_better_padded(second, typed)) {
        typed = second;
        second = advice->writer;
    }
    const struct data_object *object = &typed->variable;
    if (!size_behind_pointer(typed) || holds(typed, second))
        return false;
    bool in_runs = advice->low->heap == advice->high->heap &&
                   deals_runs(advice, object->name, typed, object->size);
    struct padding padding = padding_for(&advice->text, &typed->field, advice->line_size);
    padding_write_objects(&padding, object, &typed->field, in_runs);
    if (second->variable.is_element && second->writes && object->is_element &&
        second->variable.name != object->name)
        buffer_format(&advice->text, "; do the same for `%s`", second->variable.name);
    /* Without --heap, two small arrays behind the same member look like parts of one. */
    if (in_runs && !advice->is_spread && !typed->heap && object->is_element &&
        strpbrk(object->name, "([") && object->size < advice->line_size)
        buffer_format(&advice->text,
                      "; or if each thread has an array of its own, add %" PRIu64
                      " unused elements to each",
                      howmany(advice->line_size, object->size));
    return true;
}

static bool lies_in_whole(const struct finding_access *part, const struct finding_access *whole)
{
    return is_own_member(part) && whole->field.path && part->field.path != whole->field.path &&
           same_object(&part->variable, &whole->variable) &&
           starts_with(part->field.path, whole->field.path);
}

/* An enum has a tag, and a Rust lock a word, beside the record that it holds. */
static bool fix_held_record(struct advice *advice)
{
    bool is_high = lies_in_whole(advice->high, advice->low);
    const struct finding_access *part = is_high ? advice->high : advice->low;
    const struct finding_access *whole = is_high ? advice->low : advice->high;
    if (!lies_in_whole(part, whole))
        return false;
    struct padding padding = padding_for(&advice->text, &part->field, advice->line_size);
    buffer_format(&advice->text, "move `%s` away from the rest of `%s`: ", part->field.member,
                  whole->field.path);
    padding_write_member(&padding, &part->field);
    return true;
}

static bool fix_blocks(struct advice *advice)
{
    if (!advice->low->heap || !advice->high->heap || advice->low->heap == advice->high->heap)
        return false;
    buffer_format(&advice->text,
                  "give each heap block whole cache lines: align it to %" PRIu32
                  " bytes, and round its "
                  "size up to a multiple of %" PRIu32,
                  advice->line_size, advice->line_size);
    return true;
}

/* The threads use different parts of what counts as one field, such as a library's type. */
static bool fix_inside_field(struct advice *advice)
{
    const struct field *field = &advice->high->field;
    if (!field->type || field->path != advice->low->field.path ||
        field->start != advice->low->field.start)
        return false;
    struct padding padding = padding_for(&advice->text, field, advice->line_size);
    buffer_format(
        &advice->text,
        "the threads use different bytes of one `%s`: give each thread one of its own, in ",
        field->type);
    padding_write_wrapper(&padding, field->type);
    return true;
}

/* The language of the code is all that is known, and it cannot align. */
static bool fix_bytes_with_gap(struct advice *advice)
{
    const struct code_place *place = &advice->writer->code.place;
    const struct field field = {.language = source_language_at(place->code, place->ip)};
    if (!field.language || advice->is_spread)
        return false;
    struct padding padding = padding_for(&advice->text, &field, advice->line_size);
    if (!padding_leaves_gaps(&padding))
        return false;
    choose_cuts(advice, offset_apart);
    buffer_format(&advice->text, "part the threads' data: add `%s` before the field%s ",
                  padding.alignment, advice->chosen.count == 1 ? " at byte" : "s at bytes");
    add_chosen(advice, "");
    buffer_add(&advice->text, " of this line");
    return true;
}

static bool fix_bytes(struct advice *advice)
{
    struct buffer *out = &advice->text;
    if (advice->reader) {
        buffer_format(
            out,
            "move the read-mostly data at byte %" PRIu32
            " away from the written data at byte %" PRIu32 ": align the latter to %" PRIu32
            " bytes, and pad it to a multiple of %" PRIu32,
            advice->reader->offset, advice->writer->offset, advice->line_size, advice->line_size);
        return true;
    }
    if (advice->is_spread) {
        buffer_format(out,
                      "give each thread whole cache lines of this memory: align it to %" PRIu32
                      " bytes, and deal it out in multiples of %" PRIu32 " bytes",
                      advice->line_size, advice->line_size);
        return true;
    }
    choose_cuts(advice, offset_apart);
    bool one = advice->chosen.count == 1;
    buffer_format(out, "align each thread's part to %" PRIu32 " bytes, so that byte%s ",
                  advice->line_size, one ? "" : "s");
    add_chosen(advice, "");
    buffer_format(out, " of this line %s a new one", one ? "starts" : "each start");
    return true;
}

static void fix_false_sharing(struct advice *advice, const struct finding *finding)
{
    static bool (*const fixes[])(struct advice *) = {
        fix_inside_field, fix_elements, fix_members,        fix_variables, fix_instances,
        fix_held_record,  fix_blocks,   fix_bytes_with_gap, fix_bytes,
    };
    const struct data_piece *low = advice->conflicts.low, *high = advice->conflicts.high;
    advice->low = low->access;
    advice->high = high->access;
    advice->reader = !low->writer ? low->access : !high->writer ? high->access : NULL;
    advice->writer = high->writer ? high->access : low->access;
    for (size_t i = 0; !fixes[i](advice);)
        i++;
    const struct language *language = advice->high->field.language;
    if (finding->on_heap && language && language->write_aligned_allocation) {
        buffer_add(&advice->text, ", and allocate it with ");
        language->write_aligned_allocation(&advice->text, advice->line_size);
    }
}

/* The writer of the worst pair, if the program can move neither it nor the data beside it. */
static const struct data_piece *fixed_writer(const struct conflicts *conflicts)
{
    const struct data_piece *low = conflicts->low, *high = conflicts->high;
    if (low->writer && counting_pointer_of(low->access))
        return low;
    if (high->writer && counting_pointer_of(high->access))
        return high;
    bool is_fixed = access_is_foreign(low->access) && access_is_foreign(high->access);
    return !is_fixed ? NULL : high->writer ? high : low;
}

/* A smart pointer keeps its count before the object, and honours the object's alignment. */
static void fix_beside_count(struct advice *advice, const struct finding_access *count)
{
    struct padding padding = padding_for(&advice->text, &count->field, advice->line_size);
    buffer_format(
        &advice->text,
        "; `%s` on the type that it points to only parts the count from the data beside it",
        padding.alignment);
}

static void write_remedies(struct advice *advice, const struct finding *finding)
{
    struct buffer *out = &advice->text;
    const struct conflicts *conflicts = &advice->conflicts;
    enum verdict verdict = finding->line->verdict;
    bool can_part = verdict != VERDICT_TRUE_SHARING && conflicts->low;
    const struct data_piece *fixed = can_part ? fixed_writer(conflicts) : NULL;
    const struct data_piece *shared = conflicts_most_shared(conflicts);
    const struct finding_access *check = nil_check_of(finding, shared);
    if (check && !fixed) {
        if (can_part) {
            fix_false_sharing(advice, finding);
            buffer_add(out, "; also ");
        }
        nil_check_write_fix(out, check, shared, advice->line_size);
    } else if (fixed) {
        shared_fix_write(out, finding, fixed);
        if (counting_pointer_of(fixed->access))
            fix_beside_count(advice, fixed->access);
    } else if (can_part && conflicts_favour_parting(conflicts, verdict)) {
        fix_false_sharing(advice, finding);
        if (verdict == VERDICT_MIXED)
            buffer_add(out,
                       ", though the bytes that the threads really share will still cost time");
    } else {
        shared_fix_write(out, finding, shared);
        buffer_add(out, can_part ? "; for a smaller gain, " : "; padding alone does not help");
        if (can_part)
            fix_false_sharing(advice, finding);
    }
}

const char *fix_sentence(struct arena *arena, struct map *arrays, const struct finding *finding)
{
    enum verdict verdict = finding->line->verdict;
    if (verdict == VERDICT_UNKNOWN)
        return NULL;
    struct advice advice = {.arrays = arrays,
                            .line_size = finding->line_size,
                            .is_spread = finding->line->span > MOST_SLOT_LINES};
    conflicts_init(&advice.conflicts, finding);
    if (finding->is_managed)
        managed_fix_write(&advice.text, finding, &advice.conflicts);
    else
        write_remedies(&advice, finding);
    const char *sentence = arena_strdup(arena, buffer_text(&advice.text));
    conflicts_deinit(&advice.conflicts);
    buffer_deinit(&advice.text);
    interner_deinit(&advice.names);
    vector_deinit(&advice.chosen);
    return sentence;
}
