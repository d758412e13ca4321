#include "symbols/dwarf/flow_target.h"

#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/variable_index.h"

static void find_pointee(struct flow_target *target)
{
    const struct referent *referent = target->place.referent;
    int64_t size = (int64_t)referent->size;
    if (referent_holds(referent, target->place.offset, target->stride)) {
        target->offset = (uint64_t)((target->place.offset % size + size) % size);
        target->stride = 0;
    } else if (!target->stride || target->offset > referent->size) {
        return;
    }
    target->type = data_type_of(referent->type.binary, referent->type.die, referent->language);
}

static void set_variable(struct flow_target *target, struct binary *binary, Dwarf_Die variable,
                         uint64_t offset)
{
    target->type = data_type_of(binary, variable, die_language(&variable));
    target->offset = offset;
}

struct flow_target flow_target_at(struct binary_address instruction)
{
    struct scopes scopes;
    const struct flow_access *flow = scopes_at(instruction, DWARF_WHOLE, &scopes) && scopes.count
                                         ? flow_access_at(instruction, scopes.entries)
                                         : NULL;
    if (!flow)
        return (struct flow_target){.place = FLOW_UNKNOWN};
    struct binary *binary = instruction.binary;
    struct flow_value place = flow_address(flow);
    struct flow_target target = {&flow->memory, place, NULL, (uint64_t)place.offset,
                                 flow_stride(place)};
    struct variable_entry global;
    uint64_t depth;
    const struct location *local =
        place.origin >= ORIGIN_CFA ? flow_local_at(flow, place, &depth) : NULL;
    if (place.referent)
        find_pointee(&target);
    else if (local)
        set_variable(&target, binary, local->variable, local->piece + depth);
    else if (flow_global_at(binary, place, &global))
        set_variable(&target, binary, global.die,
                     target.offset - global.start + global.piece_offset);
    return target;
}
