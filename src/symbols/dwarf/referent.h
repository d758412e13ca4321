/*
 * What a pointer points to, as far as declarations tell, and where the pointers inside that lead.
 * Private to symbols/.
 */
#pragma once

#include "symbols/dwarf/types.h"

enum referent_kind {
    REFERENT_OBJECT,   /* one object, behind a reference or `this` */
    REFERENT_VARIABLE, /* the variable `name` itself, as when a closure has captured it */
    REFERENT_POINTEE,  /* behind the plain pointer `name`: one object, or an array of them */
    REFERENT_ELEMENTS, /* the elements of the vector or slice `name` */
};

/* Equal referents are equal pointers. */
struct referent {
    struct type type;
    uint64_t size;   /* more than 0; UNBOUNDED_SIZE if it ends in a flexible array */
    bool is_telling; /* see type_is_telling() */
    enum referent_kind kind;
    const char *name; /* "cells", "(struct table).counts"; NULL unless the user wrote it */
    const struct language *language;
};

/* The variable's name, unless a library or the compiler has declared it. */
const char *users_name_of(struct binary *binary, Dwarf_Die *variable);

/* These return NULL if there is no pointer, or if it points to bytes, which could be anything. */

const struct referent *referent_of_variable(struct binary *binary, Dwarf_Die *variable);
const struct referent *referent_of_result(struct binary *binary, Dwarf_Die *function);
const struct referent *referent_of_type(struct type type);

/* Of the pointer that lies at `offset`, plus some multiple of `stride`, in a variable or referent.
 */
const struct referent *referent_in_variable(struct binary *binary, Dwarf_Die *variable,
                                            int64_t offset, uint64_t stride);
const struct referent *referent_in(const struct referent *outer, int64_t offset, uint64_t stride);

/*
 * The elements of the array inside a referent that `stride` steps through, or NULL. `offset` then
 * becomes the one in an element.
 */
const struct referent *referent_array_in(const struct referent *outer, int64_t *offset,
                                         uint64_t stride);

/* What holds for a pointer to either, or NULL if their types differ. */
const struct referent *referent_common(const struct referent *a, const struct referent *b);

/*
 * Whether `offset`, plus any multiple of `stride`, is the same place in the referent or in another
 * element of its array.
 */
bool referent_holds(const struct referent *referent, int64_t offset, uint64_t stride);

/* Without const and volatile. */
struct type type_unqualified(struct type type);

/* Also without a library's aliases: a container calls the user's class its `value_type`. */
struct type type_as_user_knows_it(struct type type, const struct language *language);
