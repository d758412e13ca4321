#include "analysis/findings/padding.h"

#include "symbols/language/table.h"

#include <inttypes.h>

/* An array with more elements than this holds data, and not a slot for each thread. */
enum { MOST_TO_PAD = 4096 };

struct padding padding_for(struct buffer *out, const struct field *field, uint32_t line_size)
{
    struct padding padding = {.out = out, .language = field->language, .line_size = line_size};
    snprintf(padding.alignment, sizeof(padding.alignment), "%s%" PRIu32 "%s",
             field->language->alignment_prefix, line_size, field->language->alignment_suffix);
    return padding;
}

void padding_write_wrapper(const struct padding *padding, const char *type)
{
    padding->language->write_wrapper(padding->out, padding->alignment, type);
}

bool padding_leaves_gaps(const struct padding *padding)
{
    return padding->language->write_longer_type;
}

/* `inside` is the path of a field in the type. */
static bool is_own_record(const struct padding *padding, const char *type, const char *inside)
{
    return starts_with(inside, member_mark_in(padding->language)) &&
           !matches_any(type, padding->language->foreign_types);
}

/* The rest of a field's path, or nothing if that is only a place in a tuple, which has an alias. */
static const char *own_part(const struct field *field, const char *inside)
{
    return field->is_positional && *inside && same_text(inside + 1, field->member) ? "" : inside;
}

static void add_record(struct buffer *out, const char *type)
{
    /* Braces stand in for the name of a type that has none. */
    if (strchr(type, '{'))
        buffer_add(out, "its struct");
    else
        buffer_format(out, "`%s`", type);
}

/* Makes every object of a type fill whole lines. */
static void pad_type(const struct padding *padding, const char *type, const char *inside)
{
    struct buffer *out = padding->out;
    if (!is_own_record(padding, type, inside)) {
        buffer_add(out, "wrap it in ");
        padding_write_wrapper(padding, type);
        return;
    }
    buffer_format(out, "put `%s` on %s", padding->alignment,
                  padding->language->alignment_site ?: "");
    add_record(out, type);
}

/*
 * An object that cannot be aligned may end as little as its own alignment into a line. The gap
 * after it covers the rest of that line, and brings its size to whole lines.
 */
static uint64_t size_with_gap(const struct padding *padding, uint64_t size, uint64_t alignment)
{
    uint64_t line = padding->line_size;
    return roundup(size + line - MIN(alignment, line / 2), line);
}

/* Ends every object of a type with so many unused bytes. */
static void lengthen_type(const struct padding *padding, const char *type, const char *inside,
                          uint64_t bytes)
{
    const struct language *language = padding->language;
    AUTO_FREE char *gap = must_format("%s%" PRIu64 "%s", language->alignment_prefix, bytes,
                                      language->alignment_suffix);
    if (is_own_record(padding, type, inside)) {
        buffer_format(padding->out, "add `%s` at the end of ", gap);
        add_record(padding->out, type);
    } else {
        buffer_add(padding->out, "wrap it in ");
        language->write_longer_type(padding->out, gap, type);
    }
}

/* Returns the size of the gap. */
static uint64_t add_growth_by_gap(const struct padding *padding, const char *what, const char *name,
                                  uint64_t size, uint64_t alignment)
{
    uint64_t padded = size_with_gap(padding, size, alignment);
    buffer_format(padding->out,
                  "pad each %s`%s` from %" PRIu64 " to %" PRIu64
                  " bytes, which parts them without alignment: ",
                  what, name, size, padded);
    return padded - size;
}

static void add_growth(const struct padding *padding, const char *what, const char *name,
                       uint64_t size)
{
    if (size % padding->line_size)
        buffer_format(padding->out, "pad each %s`%s` from %" PRIu64 " to %" PRIu64 " bytes: ", what,
                      name, size, roundup(size, padding->line_size));
    else
        buffer_format(padding->out, "start each %s`%s` on a cache line: ", what, name);
}

/* The fewest elements of a size that fill whole lines. */
static uint64_t elements_per_run(const struct padding *padding, uint64_t size)
{
    return padding->line_size / MIN(size & -size, padding->line_size);
}

static void add_runs(const struct padding *padding, const char *what, const char *name,
                     uint64_t size)
{
    if (padding_leaves_gaps(padding)) {
        buffer_format(padding->out,
                      "give each thread whole cache lines of %s`%s`: keep each thread's elements "
                      "together, and leave %" PRIu64 " unused elements between the parts",
                      what, name, howmany(padding->line_size, size));
        return;
    }
    buffer_format(padding->out,
                  "give each thread whole cache lines of %s`%s`: align the array to %" PRIu32
                  " bytes, and "
                  "start each thread's part at a multiple of %" PRIu64 " elements",
                  what, name, padding->line_size, elements_per_run(padding, size));
}

static bool lengthen_rows(const struct padding *padding, const struct enclosing_array *array,
                          uint64_t count)
{
    const struct language *language = padding->language;
    return language->write_longer_rows &&
           language->write_longer_rows(padding->out, padding->alignment, array->element_type,
                                       count);
}

void padding_write_elements(const struct padding *padding, const struct field *field, size_t depth,
                            bool in_runs)
{
    const struct enclosing_array *array = &field->arrays[depth];
    uint64_t size = array->element_size;
    if (size < padding->line_size && (in_runs || (array->count > MOST_TO_PAD && !field->is_lock))) {
        add_runs(padding, "", array->path, size);
        return;
    }
    const char *index = field->path + array->index_at,
               *inside = own_part(field, index + strcspn(index, ")]") + 1);
    const struct enclosing_array *row = depth + 1 < field->array_count ? array + 1 : NULL;
    if (padding_leaves_gaps(padding)) {
        uint64_t gap =
            add_growth_by_gap(padding, "element of ", array->path, size, array->element_alignment);
        if (!row || !lengthen_rows(padding, array, howmany(size + gap, row->element_size)))
            lengthen_type(padding, array->element_type, inside, gap);
        return;
    }
    add_growth(padding, "element of ", array->path, size);
    if (!row || !lengthen_rows(padding, array,
                               roundup(row->count, elements_per_run(padding, row->element_size))))
        pad_type(padding, array->element_type, inside);
}

void padding_write_member(const struct padding *padding, const struct field *field)
{
    if (padding->language->write_aligned_member) {
        pad_type(padding, field->parent_type, member_mark_in(padding->language));
        return;
    }
    buffer_add(padding->out, "wrap it in ");
    padding_write_wrapper(padding, field->type);
}

/* A map makes its pairs itself, so they cannot be wrapped. An aligned member aligns them too. */
static bool pad_part(const struct padding *padding, const char *type, const struct field *field)
{
    if (!matches_any(type, padding->language->made_types) || !field->parent_type ||
        field->array_count)
        return false;
    if (!field->is_positional) {
        pad_type(padding, field->parent_type, member_mark_in(padding->language));
        return true;
    }
    buffer_format(padding->out, "wrap `%s` in ", field->member);
    padding_write_wrapper(padding, field->type);
    return true;
}

void padding_write_objects(const struct padding *padding, const struct data_object *object,
                           const struct field *field, bool in_runs)
{
    if (object->size < padding->line_size && in_runs) {
        add_runs(padding, object->is_element ? "" : "the array of ",
                 object->is_element ? object->name : object->type_name, object->size);
        return;
    }
    const char *type = object->type_name,
               *inside = own_part(field, field->path + strlen(object->name));
    const char *what = object->is_element ? "element of " : "";
    const char *name = object->is_element ? object->name : type;
    if (!padding_leaves_gaps(padding)) {
        add_growth(padding, what, name, object->size);
        if (!pad_part(padding, type, field))
            pad_type(padding, type, inside);
        return;
    }
    lengthen_type(padding, type, inside,
                  add_growth_by_gap(padding, what, name, object->size, field->alignment));
    /* A gap right after a lock would leave the data that it guards beside the next lock. */
    if (field->is_lock && !*inside)
        buffer_add(padding->out,
                   ", or if it guards the fields after it, put the padding after those");
}
