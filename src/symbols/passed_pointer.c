#include "symbols/passed_pointer.h"

#include "symbols/dwarf/flow_state.h"
#include "symbols/dwarf/pointer_flow.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/process/binary_address.h"

static const struct flow_access *untyped_access_at(struct binary_address place, unsigned number)
{
    struct scopes scopes;
    if (!place.binary || place.binary->is_library || !scopes_at(place, DWARF_WHOLE, &scopes) ||
        !scopes.count)
        return NULL;
    return flow_access_with(place, scopes.entries, number, FLOW_UNTYPED);
}

bool passed_pointer_behind(const struct mapping *code, uint64_t instruction, unsigned number,
                           uint64_t value, struct passed_pointer *pointer)
{
    const struct binary_address place = binary_address_of(code, instruction);
    const struct flow_access *access = untyped_access_at(place, number);
    if (!access || !access->entry || access->memory.base != number ||
        flow_register_at_start(access->base) == OPERAND_NONE)
        return false;
    *pointer =
        (struct passed_pointer){place.binary, access->entry, flow_register_at_start(access->base),
                                value - (uint64_t)access->base.offset};
    return true;
}

bool passed_pointer_comes_from(const struct passed_pointer *pointer, const struct mapping *code,
                               uint64_t call)
{
    const struct binary_address place = binary_address_of(code, call);
    const struct flow_access *access =
        place.binary == pointer->binary ? untyped_access_at(place, pointer->number) : NULL;
    return access && access->callee == pointer->function;
}
