/* How far to look into a type: a library's own members mean nothing to its user. */
#pragma once

#include "symbols/dwarf/types.h"

/* For a peeled record. */
struct record_view record_view_of(struct binaries *binaries, struct type record,
                                  const struct language *language);

/* By its name, or that of a typedef on the way to it. */
bool type_is_lock(struct type type);

/* The first type that a template or a generic type was given; zeroed if there is none. */
struct type type_first_argument(struct type record);

typedef VECTOR(struct member) choice_vector;

/* Appends what a RECORD_CHOICE may hold, if that has any data. Only a variant has a name. */
void type_list_choices(struct type record, choice_vector *choices);

/* The user's object in a node of a container or in an `Arc`. False for any other type. */
bool type_node_content(struct type node, struct type *content, uint64_t *offset);

/* The type of the nodes that a container, an iterator or a node links to; zeroed if not known. */
struct type type_linked_node(struct type owner);

/* Whether a type has members that mean something to the user, unlike `long` or an atomic. */
bool type_is_telling(struct type type, const struct language *language);

/* Whether generic code was compiled for it, and runs on other types. */
bool type_stands_in(struct type type);

/* As a list's link does. What lies around it is the record that it is a member of, and no array. */
bool type_links_to_itself(struct type type);
