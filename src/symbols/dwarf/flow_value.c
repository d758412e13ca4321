#include "symbols/dwarf/flow_value.h"

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* Every number is a multiple of 1, so that stands in for a stride that is too long. */
static struct flow_value with_stride(struct flow_value value, int64_t stride, uint32_t n)
{
    bool fits = stride >= -INT32_MAX && stride <= INT32_MAX;
    value.stride = fits ? (int32_t)stride : 1;
    value.n = fits && stride ? n : 0;
    value.is_either = false;
    return value;
}

/* With a stride that counts as often as that of `like`. */
static struct flow_value with_count_of(struct flow_value value, int64_t stride,
                                       struct flow_value like)
{
    value = with_stride(value, stride, like.n);
    value.is_either = like.is_either && stride && value.stride == stride;
    return value;
}

struct flow_value flow_pointer(const struct referent *referent, int64_t offset)
{
    if (!referent)
        return FLOW_UNKNOWN;
    return (struct flow_value){.origin = ORIGIN_REFERENT, .referent = referent, .offset = offset};
}

struct flow_value flow_plus(struct flow_value value, int64_t constant)
{
    value.offset = (int64_t)((uint64_t)value.offset + (uint64_t)constant);
    return value;
}

struct flow_value flow_sum(struct flow_value a, struct flow_value b)
{
    if (a.origin && b.origin)
        return FLOW_UNKNOWN;
    struct flow_value sum = a.origin ? flow_plus(a, b.offset) : flow_plus(b, a.offset);
    if (!a.stride || !b.stride || (a.n && a.n == b.n))
        return with_count_of(sum, (int64_t)a.stride + b.stride, a.stride ? a : b);
    return with_stride(sum, (int64_t)common_divisor(flow_stride(a), flow_stride(b)), 0);
}

struct flow_value flow_times(struct flow_value value, int64_t factor)
{
    if (factor == 1)
        return value;
    if (value.origin || factor < -INT32_MAX || factor > INT32_MAX)
        return FLOW_UNKNOWN;
    value.offset = (int64_t)((uint64_t)value.offset * (uint64_t)factor);
    return with_count_of(value, value.stride * factor, value);
}

static bool are_equal(struct flow_value a, struct flow_value b)
{
    return a.origin == b.origin && a.referent == b.referent && a.offset == b.offset &&
           a.stride == b.stride && a.n == b.n && a.is_either == b.is_either;
}

static uint64_t second_offset(struct flow_value value)
{
    return (uint64_t)flow_plus(value, value.stride).offset;
}

/* Keeps that `merged` is one of two numbers, or places in an object, if there is no third. */
static void keep_either(struct flow_value *merged, struct flow_value known, struct flow_value other)
{
    if ((!merged->referent && (known.origin || other.origin)) ||
        (known.stride && !known.is_either) || (other.stride && !other.is_either))
        return;
    const uint64_t offsets[] = {second_offset(known), (uint64_t)other.offset, second_offset(other)};
    int64_t distance = 0;
    for (size_t i = 0; i < ARRAY_LENGTH(offsets); i++) {
        int64_t own = (int64_t)(offsets[i] - (uint64_t)known.offset);
        if (own && distance && own != distance)
            return;
        distance = own ?: distance;
    }
    *merged = with_stride(*merged, distance, 0);
    merged->is_either = distance && merged->stride == distance;
}

bool flow_merge(struct flow_value *known, struct flow_value other)
{
    if (are_equal(*known, other))
        return false;
    struct flow_value merged = *known;
    if (known->referent && other.referent)
        merged.referent = referent_common(known->referent, other.referent);
    uint64_t distance =
        (uint64_t)MAX(known->offset, other.offset) - (uint64_t)MIN(known->offset, other.offset);
    uint64_t stride =
        common_divisor(common_divisor(flow_stride(*known), flow_stride(other)), distance);
    merged = with_stride(merged, (int64_t)MIN(stride, INT64_MAX), 0);
    /* Two places in the binary or on the stack may be two variables, and not one array. */
    if (known->origin != other.origin || (known->referent && !merged.referent) ||
        (known->origin > ORIGIN_REFERENT && distance))
        merged = FLOW_UNKNOWN;
    keep_either(&merged, *known, other);
    bool changed = !are_equal(*known, merged);
    *known = merged;
    return changed;
}

struct flow_value flow_better(struct flow_value followed, struct flow_value declared)
{
    const struct referent *old = followed.referent, *new = declared.referent;
    if (!new || (followed.origin > ORIGIN_REFERENT && !followed.stride))
        return followed;
    int64_t offset = followed.offset;
    if (old && followed.is_either && !new->is_telling)
        return followed;
    if (old && !new->is_telling &&
        followed.stride &&referent_array_in(old, &offset, flow_stride(followed)))
        return followed;
    if (!old || !referent_holds(old, followed.offset, flow_stride(followed)))
        return declared;
    if (old->size != new->size)
        return old->size > new->size ? followed : declared;
    /* An atomic's `this` says less than the struct or the array that it was taken from. */
    bool is_same = type_peeled(old->type).die.addr == type_peeled(new->type).die.addr;
    if (is_same)
        return old->name || !new->name ? followed : declared;
    bool says_more = new->name || new->is_telling;
    return says_more && !old->is_telling ? declared : followed;
}
