#include "symbols/dwarf/flow_access.h"

const struct location *flow_local_at(const struct flow_access *access, struct flow_value place,
                                     uint64_t *depth)
{
    const struct flow_frame *frame = access->frame;
    const struct location *found = NULL;
    for (size_t i = 0; i < frame->count; i++) {
        const struct location *location = &frame->locations[i];
        if (access->instruction < location->from || access->instruction >= location->to)
            continue;
        struct flow_value base = location->base == frame->stack_pointer ? access->stack_pointer
                                 : location->base == frame->frame_pointer
                                     ? access->frame_pointer
                                     : (struct flow_value){.origin = ORIGIN_CFA};
        uint64_t distance =
            (uint64_t)place.offset - (uint64_t)flow_plus(base, location->offset).offset;
        if (!flow_is_stack_place(base) || base.origin != place.origin || distance >= location->size)
            continue;
        /* Variables that are in scope together may still take turns in one place. */
        if (found && found->variable.addr != location->variable.addr)
            return NULL;
        found = location;
        *depth = distance;
    }
    return found;
}

bool flow_global_at(struct binary *binary, struct flow_value place, struct variable_entry *found)
{
    bool is_thread_local = place.origin == ORIGIN_THREAD_BLOCK;
    return (is_thread_local || place.origin == ORIGIN_BINARY) &&
           variable_at((struct binary_address){binary, (uint64_t)place.offset}, is_thread_local,
                       found);
}

struct flow_value flow_address(const struct flow_access *access)
{
    return flow_plus(flow_sum(access->base, access->index), access->memory.displacement);
}
