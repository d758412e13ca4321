#include "analysis/findings/nil_checks.h"

#include "analysis/findings/padding.h"

enum { FEWEST_CHECKS = 8 }; /* that tell what a thread mostly does */

static bool is_nil_check(const struct finding_access *row)
{
    const struct field *field = &row->field;
    return field->language && field->language->checks_pointers_by_reading && row->size == 1 &&
           !row->writes && field->size > 1 && field->parent_type && !field->array_count &&
           field->start == row->variable.start && row->variable.type_name;
}

static uint64_t other_uses(const struct finding *finding, uint32_t offset,
                           const struct thread *thread)
{
    uint64_t uses = 0;
    vector_each (&finding->accesses, row)
        vector_each (&row->threads, use)
            if (row->offset == offset && use->thread == thread && !is_nil_check(row))
                uses += MAX(use->reads, use->writes);
    return uses;
}

/* Goroutines move between threads, so one that only checks has a few uses of another's too. */
const struct finding_access *nil_check_of(const struct finding *finding,
                                          const struct data_piece *piece)
{
    uint32_t offset = piece->access->offset;
    vector_each (&finding->accesses, row) {
        if (row->offset != offset || !is_nil_check(row))
            continue;
        vector_each (&row->threads, use)
            if (use->reads >= FEWEST_CHECKS &&
                use->reads > 2 * other_uses(finding, offset, use->thread))
                return row;
    }
    return NULL;
}

void nil_check_write_fix(struct buffer *out, const struct finding_access *check,
                         const struct data_piece *piece, uint32_t line_size)
{
    buffer_format(out,
                  "add `%s` at the start of `%s`, since each test of a pointer to it for nil reads "
                  "its first byte",
                  padding_for(out, &check->field, line_size).alignment, check->variable.type_name);
    if (piece->many_writers)
        buffer_format(out, "; if several goroutines write `%s`, give each a copy", check->object);
}
