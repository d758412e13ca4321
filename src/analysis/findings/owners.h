/* Whose each byte of a contended line is. Every access profits from what any other reveals. */
#pragma once

#include "analysis/sharing/contention.h"
#include "symbols/data.h"

/* The variable behind one byte of a line. */
struct byte_owner {
    struct data_object variable;
    uint64_t address; /* of the byte, in the variable's process; 0 if nothing is known */
};

static inline bool goes_by_type(const struct data_object *object)
{
    return object->kind == DATA_POINTED_TO && !object->is_element;
}

/* `owners` has a zeroed entry for each byte. */
void owners_find(const struct contended_line *line, uint32_t line_size, struct byte_owner *owners);
