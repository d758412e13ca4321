/* How to make data fill whole cache lines, as parts of the sentence of a fix. */
#pragma once

#include "symbols/layout.h"

struct padding {
    struct buffer *out;
    const struct language *language;
    uint32_t line_size;
    char alignment[64]; /* to a line, in the language: "alignas(128)" */
};

/* Prepares to write to `out` in the language of a field, which must have a type. */
struct padding padding_for(struct buffer *out, const struct field *field, uint32_t line_size);

/* Whether the language cannot align. `alignment` is then a member that is a line long. */
bool padding_leaves_gaps(const struct padding *padding);

/* A type that holds one `type`, which may be NULL, and fills whole lines. */
void padding_write_wrapper(const struct padding *padding, const char *type);

/*
 * For the elements of field->arrays[depth]. With `in_runs`, a thread uses several in a row, so its
 * part is aligned and the elements stay as they are.
 */
void padding_write_elements(const struct padding *padding, const struct field *field, size_t depth,
                            bool in_runs);

/* The same for objects that are known only by their type. `field` lies in `object`. */
void padding_write_objects(const struct padding *padding, const struct data_object *object,
                           const struct field *field, bool in_runs);

/* Leaves a member of the user's on lines that nothing outside of its record shares. */
void padding_write_member(const struct padding *padding, const struct field *field);
