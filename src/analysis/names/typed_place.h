/* The type that an access goes to, and where in it: one answer for every report that shows types.
 */
#pragma once

#include "source/access.h"
#include "symbols/records.h"

/* It takes whatever the sample has: an address, a base register, or only the instruction. */
struct typed_place place_of_access(struct record_types *types, const struct access *access);

/* Leaves the library's containers for the outermost of the user's records, if there is one. */
struct typed_place place_in_users_record(struct typed_place place);

/* Goes on from there to the innermost of them that is an array's element, if there is one. */
struct typed_place place_in_element(struct typed_place place);

/* Whether both put a record of the user's at one address, and neither has the other's inside. */
bool places_contradict(struct typed_place inner, struct typed_place outer);

/* Appends the members on the way to the place: "position.x". Nothing in a hole or a scalar. */
void place_write_path(struct buffer *out, struct typed_place place);
