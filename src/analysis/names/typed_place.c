#include "analysis/names/typed_place.h"

#include "analysis/names/names.h"

#include <dwarf.h>

struct typed_place place_of_access(struct record_types *types, const struct access *access)
{
    struct typed_place place = {0};
    if (access->address) {
        const struct data_object object = name_variable(access);
        place = place_in_object(types, &object, access->address);
    }
    if (place.record && access->size) {
        place.size = access->size;
        return place;
    }
    struct typed_place followed = place_of_instruction(types, access->code, access->ip).place;
    if (!place.record && (followed.record || !place.type)) {
        place = followed;
        if (place.type && access->address && !place.is_in_array)
            place.start = access->address - place.offset;
    }
    place.size = access->size ?: followed.size;
    return place;
}

struct typed_place place_in_users_record(struct typed_place place)
{
    for (struct typed_place inner = place; inner.record; inner = place_within(inner))
        if (inner.record->is_users)
            return inner;
    return place;
}

struct typed_place place_in_element(struct typed_place place)
{
    struct typed_place best = place_in_users_record(place);
    for (place = best; place.record;) {
        const struct record_member *member = record_member_at(place.record, place.offset);
        place = place_within(place);
        if (place.record && place.record->is_users && member->element_size)
            best = place;
    }
    return best;
}

/* A union, or bytes with no member, may hold anything. */
static bool may_lie_in(struct typed_place place, const struct record_type *sought)
{
    for (; place.record; place = place_within(place))
        if (same_text(place.record->name, sought->name) || place.record->tag == DW_TAG_union_type ||
            !record_member_at(place.record, place.offset))
            return true;
    return false;
}

bool places_contradict(struct typed_place inner, struct typed_place outer)
{
    inner = place_in_users_record(inner);
    outer = place_in_users_record(outer);
    if (!inner.record || !inner.record->is_users || !outer.record || !outer.record->is_users ||
        may_lie_in(outer, inner.record) || may_lie_in(inner, outer.record))
        return false;
    for (; outer.record; outer = place_within(outer))
        if (outer.record->is_users && outer.start == inner.start)
            return true;
    return false;
}

void place_write_path(struct buffer *out, struct typed_place place)
{
    for (const char *dot = ""; place.record; place = place_within(place)) {
        const struct record_member *member = record_member_at(place.record, place.offset);
        if (!member)
            return;
        if (member->kind == MEMBER_BASE || (member->is_anonymous && member->inner))
            continue;
        buffer_format(out, "%s%s", dot, member->name);
        dot = ".";
        /* The insides of a library's type mean nothing to its user. */
        if (place.record->is_users && member->inner && !member->inner->is_users &&
            member->inner->plain_name)
            return;
    }
}
