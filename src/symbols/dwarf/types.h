/* DWARF types: their sizes and their parts. Private to symbols/. */
#pragma once

#include "symbols/dwarf/die.h"
#include "symbols/dwarf/unbounded.h"

/* A zeroed one is void. */
struct type {
    struct binary *binary;
    Dwarf_Die die;
    unsigned dimension; /* of an array with several: how many have been indexed already */
};

/* Of a variable or a member. */
struct type type_of(struct binary *binary, Dwarf_Die *die);

/* What a pointer points to, or what a typedef stands for. */
struct type type_within(struct type type);

/* Without typedefs and qualifiers. A class that is only declared gives way to its definition. */
struct type type_peeled(struct type type);

/*
 * DW_TAG_*, or 0 for void. The descriptor of a Fortran array has DW_TAG_dynamic_type, and counts
 * as its first word, which points to the elements.
 */
int type_tag(struct type type);

/* These judge the type as it is, without peeling. A record is a struct, class or union. */
bool type_is_alias(struct type type);
bool type_is_record(struct type type);
bool type_is_pointer(struct type type);

/* A record that is declared, and defined nowhere in its binary. */
bool type_is_opaque(struct type peeled);

/* 0 if not known. */
uint64_t type_size(struct type type);
uint64_t type_alignment(struct type type);

/* For an array type as it is. The count is 0 if not known. */
struct type type_element(struct type array, uint64_t *count);
int64_t type_first_index(struct type array);

struct member {
    struct type type;
    const char *name; /* NULL for a base class, or an anonymous struct or union */
    uint64_t offset;
    uint64_t size;      /* for a bit field, of the bytes that hold it */
    uint64_t alignment; /* that the member asks for, or 0 */
    uint64_t first_bit; /* of a bit field, from the record's start */
    uint64_t bits;      /* 0 unless it is a bit field */
};

bool type_ends_in_flexible_array(struct type type);

/* False if this child of a record takes no fixed place in it. */
bool type_member(struct type record, Dwarf_Die *child, struct member *member);

bool type_has_members(struct type record);
