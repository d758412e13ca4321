#include "symbols/dwarf/call_result.h"

#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/thread_slot.h"
#include "symbols/dwarf/type_descriptors.h"
#include "symbols/dwarf/units.h"
#include "symbols/elf/symbol_tables.h"

/* It takes time to decode another unit, so that is done only for a function as small as this. */
enum { LARGEST_ACCESSOR = 128 };

static bool is_fixed_place(struct flow_value value)
{
    return value.origin == ORIGIN_BINARY && !value.stride;
}

struct flow_value call_result(struct binary_address caller, const struct arch *arch,
                              const struct instruction *call, const struct flow_value *registers)
{
    struct binary *binary = caller.binary;
    const struct flow_value argument = registers[arch->first_argument];
    uint64_t offset;
    if (is_fixed_place(argument) &&
        thread_slot_at(binary->file, (uint64_t)argument.offset, &offset))
        return (struct flow_value){.origin = ORIGIN_THREAD_BLOCK, .offset = (int64_t)offset};
    if (call->flow != FLOW_CALLS)
        return FLOW_UNKNOWN;

    const struct binary_address callee = {binary, caller.address + (uint64_t)call->destination};
    const struct symbol symbol = symbol_in(binary, &binary->symbols, callee.address);
    /* Go passes the first argument in the register of the result. */
    const struct flow_value descriptor = registers[RESULT_REGISTER];
    if (is_fixed_place(descriptor) && name_is(NAME_MAP_LOOKUP, symbol.name))
        return flow_pointer(referent_of_type(map_value_type(binary, (uint64_t)descriptor.offset)),
                            0);

    bool is_at_hand = (symbol.size && symbol.size <= LARGEST_ACCESSOR) ||
                      unit_at(callee, DWARF_WHOLE) == unit_at(caller, DWARF_WHOLE);
    struct scopes scopes;
    if (!is_at_hand || !scopes_at(callee, DWARF_WHOLE, &scopes) || !scopes.count)
        return FLOW_UNKNOWN;
    return flow_pointer(referent_of_result(binary, &scopes.entries[0]), 0);
}
