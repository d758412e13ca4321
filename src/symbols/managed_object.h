/* The objects in a virtual machine's heap that the recording describes, and their fields. */
#pragma once

#include "symbols/layout.h"

/* "(Queue$Node)", or "Queue" for the static fields of a class. False if none is known there. */
bool managed_object_at(struct address_space *space, uint64_t address, struct data_object *object);

/*
 * "(Queue$Node).next", "(long[])[3]", "(Queue).<header>", "(Queue).<monitor>". Zeroed if no field
 * holds the address. It has no type, and the last two have no `parent_type`.
 */
struct field managed_field_at(const struct data_object *object, uint64_t address);
