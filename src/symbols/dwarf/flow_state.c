#include "symbols/dwarf/flow_state.h"

#include "symbols/dwarf/call_result.h"

enum { WORD = sizeof(uint64_t) };

/* A number above any instruction's offset marks what a register held at the start. */
struct flow_state flow_state_at_start(const struct arch *arch, bool is_entry)
{
    struct flow_state state = {0};
    for (uint32_t i = 0; i < MAX_REGISTERS; i++)
        state.registers[i] = (struct flow_value){.stride = 1, .n = FLOW_MAX_CODE_SIZE + 1 + i};
    /* Where the return address has no register, the call has pushed it. */
    bool pushed = arch->return_address >= arch->register_count;
    state.registers[arch->stack_pointer] = (struct flow_value){
        .origin = is_entry ? ORIGIN_CFA : ORIGIN_ALIGNED_STACK, .offset = pushed ? -WORD : 0};
    return state;
}

unsigned flow_register_at_start(struct flow_value value)
{
    bool is_marked = !value.origin && value.stride == 1 && value.n > FLOW_MAX_CODE_SIZE;
    return is_marked ? value.n - FLOW_MAX_CODE_SIZE - 1 : OPERAND_NONE;
}

static struct flow_value register_value(const struct flow_state *state, unsigned operand)
{
    if (operand == OPERAND_NONE || operand == OPERAND_ZERO)
        return (struct flow_value){0};
    return operand < MAX_REGISTERS ? state->registers[operand] : FLOW_UNKNOWN;
}

static struct flow_access access_of(const struct flow_function *flow,
                                    const struct flow_state *state,
                                    const struct instruction *instruction)
{
    const struct memory_operand *memory = instruction->memory;
    struct flow_access access = {
        .instruction = flow->start + instruction->offset,
        .entry = flow->is_entry ? flow->start : 0,
        .memory = *memory,
        .atomic = instruction->atomic,
        .base = register_value(state, memory->base),
        .index = flow_times(register_value(state, memory->index), memory->scale ?: 1),
        .stack_pointer = state->registers[flow->arch->stack_pointer],
        .frame_pointer = state->registers[flow->arch->frame_pointer],
        .frame = flow->frame,
    };
    if (memory->of_page)
        access.memory.displacement =
            (int64_t)(memory_fixed_part(memory, flow->start) - flow->start);
    if (memory->thread_local)
        access.base = access.index = FLOW_UNKNOWN;
    else if (memory->relative)
        access.base = (struct flow_value){.origin = ORIGIN_BINARY, .offset = (int64_t)flow->start};
    else if (memory->base == OPERAND_NONE && instruction->access_count)
        access.base.origin = ORIGIN_BINARY;
    return access;
}

static bool is_at(const struct flow_slot *slot, struct flow_value place)
{
    return slot->place.origin == place.origin && slot->place.offset == place.offset;
}

/* What a local variable's type says of the word that lies `depth` bytes into its location. */
static struct flow_value declared_word(const struct flow_function *flow,
                                       const struct location *local, uint64_t depth,
                                       uint64_t stride)
{
    Dwarf_Die variable = local->variable;
    return flow_pointer(
        referent_in_variable(flow->binary, &variable, (int64_t)(local->piece + depth), stride), 0);
}

static struct flow_value load_from_stack(const struct flow_function *flow,
                                         const struct flow_state *state,
                                         const struct flow_access *access, struct flow_value place)
{
    uint64_t depth;
    const struct location *local = flow_local_at(access, place, &depth);
    struct flow_value declared =
        local ? declared_word(flow, local, depth, flow_stride(place)) : FLOW_UNKNOWN;
    for (const struct flow_slot *slot = state->slots; slot < state->slots + FLOW_MAX_SLOTS; slot++)
        if (!place.stride && is_at(slot, place) && !(local && slot->is_older_than_call))
            return flow_better(slot->value, declared);
    return declared;
}

static struct flow_value load(const struct flow_function *flow, const struct flow_state *state,
                              const struct flow_access *access)
{
    struct flow_value place = flow_address(access);
    uint64_t stride = flow_stride(place), address = (uint64_t)place.offset;
    struct variable_entry global;
    if (access->memory.size != WORD || !place.origin)
        return FLOW_UNKNOWN;
    if (place.origin == ORIGIN_REFERENT && place.is_either) {
        struct flow_value either = flow_pointer(referent_in(place.referent, place.offset, 0), 0);
        flow_merge(
            &either,
            flow_pointer(referent_in(place.referent, flow_plus(place, place.stride).offset, 0), 0));
        return either;
    }
    if (place.origin == ORIGIN_REFERENT)
        return flow_pointer(referent_in(place.referent, place.offset, stride), 0);
    if (place.origin >= ORIGIN_CFA)
        return load_from_stack(flow, state, access, place);
    if (!flow_global_at(flow->binary, place, &global))
        return FLOW_UNKNOWN;
    return flow_pointer(
        referent_in_variable(flow->binary, &global.die,
                             (int64_t)(address - global.start + global.piece_offset), stride),
        0);
}

static bool is_worth_a_slot(const struct flow_function *flow, struct flow_value value)
{
    unsigned start = flow->is_untyped ? flow_register_at_start(value) : OPERAND_NONE;
    return value.origin || flow_stride(value) > 1 ||
           (start != OPERAND_NONE && !(flow->kept_registers & register_bit(start)));
}

/* When no slot is free, an earlier word is forgotten. */
static void store(const struct flow_function *flow, struct flow_state *state,
                  struct flow_value place, unsigned size, struct flow_value value)
{
    if (!flow_is_stack_place(place))
        return;
    struct flow_slot *chosen = &state->slots[(uint64_t)place.offset / WORD % FLOW_MAX_SLOTS];
    for (struct flow_slot *slot = state->slots; slot < state->slots + FLOW_MAX_SLOTS; slot++) {
        uint64_t distance = (uint64_t)slot->place.offset - (uint64_t)place.offset;
        if (slot->place.origin == place.origin && (distance < size || -distance < WORD))
            *slot = (struct flow_slot){0};
        if (chosen->place.origin && !slot->place.origin)
            chosen = slot;
    }
    if (size == WORD && is_worth_a_slot(flow, value))
        *chosen = (struct flow_slot){place, value, false};
}

static struct flow_value operand_value(const struct flow_function *flow,
                                       const struct flow_state *state,
                                       const struct instruction *instruction,
                                       const struct flow_access *access, unsigned operand)
{
    if (operand == OPERAND_IMMEDIATE)
        return (struct flow_value){.offset = instruction->immediate};
    if (operand == OPERAND_MEMORY)
        return instruction->access_count ? load(flow, state, access) : FLOW_UNKNOWN;
    return register_value(state, operand);
}

static bool is_constant(struct flow_value value)
{
    return !value.origin && !value.stride;
}

static bool is_truth(struct flow_value value)
{
    return !value.origin && !value.offset && value.stride == 1 && value.is_either;
}

static struct flow_value shifted_left(struct flow_value value, uint64_t count)
{
    return count < 31 ? flow_times(value, INT64_C(1) << count) : FLOW_UNKNOWN;
}

static struct flow_value adjusted(const struct instruction *instruction, struct flow_value right)
{
    const struct adjustment *adjustment = &instruction->adjustment;
    if (adjustment->inverts || (adjustment->shift && adjustment->shift != OP_SHIFT_LEFT) ||
        (adjustment->widening && instruction->right_width < sizeof(uint32_t) && is_constant(right)))
        return FLOW_UNKNOWN;
    return flow_plus(adjustment->shift ? shifted_left(right, adjustment->count) : right,
                     adjustment->increments);
}

static struct flow_value product(struct flow_value left, struct flow_value right)
{
    return is_constant(right)  ? flow_times(left, right.offset)
           : is_constant(left) ? flow_times(right, left.offset)
                               : FLOW_UNKNOWN;
}

static struct flow_value calculate(const struct flow_function *flow, const struct flow_state *state,
                                   const struct instruction *instruction,
                                   const struct flow_access *access)
{
    if (instruction->operation == OP_OPAQUE)
        return FLOW_UNKNOWN;
    if (instruction->operation == OP_LOAD_ADDRESS)
        return flow_address(access);
    struct flow_value right = operand_value(flow, state, instruction, access, instruction->right);
    if (instruction->operation == OP_MOVE || instruction->operation == OP_MOVE_SIGNED)
        return instruction->right_width >= sizeof(uint32_t) || is_truth(right) ? right
                                                                               : FLOW_UNKNOWN;
    struct flow_value left = operand_value(flow, state, instruction, access, instruction->left);
    if (instruction_adjusts(instruction))
        right = adjusted(instruction, right);
    switch (instruction->operation) {
    case OP_ADD:
        return flow_sum(left, right);
    case OP_SUBTRACT:
        return flow_sum(left, flow_times(right, -1));
    case OP_XOR:
        return instruction->left == instruction->right && !instruction_adjusts(instruction)
                   ? (struct flow_value){0}
                   : FLOW_UNKNOWN;
    case OP_SHIFT_LEFT:
        return is_constant(right) ? shifted_left(left, right.offset) : FLOW_UNKNOWN;
    case OP_MULTIPLY_ADD:
        return flow_sum(register_value(state, instruction->addend), product(left, right));
    case OP_MULTIPLY_SIGNED:
        return is_constant(right) ? flow_times(left, right.offset) : FLOW_UNKNOWN;
    case OP_AND:
        if (instruction->result == flow->arch->stack_pointer && left.origin == ORIGIN_CFA)
            return (struct flow_value){.origin = ORIGIN_ALIGNED_STACK};
        if (left.origin || !is_constant(right) || !(right.offset & INT32_MAX))
            return FLOW_UNKNOWN;
        return (struct flow_value){.stride = 1 << __builtin_ctzll((uint64_t)right.offset)};
    case OP_SELECT:
        flow_merge(&left, right);
        return left;
    default:
        return FLOW_UNKNOWN;
    }
}

static void execute_call(const struct flow_function *flow, struct flow_state *state,
                         const struct instruction *call)
{
    const struct flow_value result =
        flow->is_untyped ? FLOW_UNKNOWN
                         : call_result((struct binary_address){flow->binary, flow->start},
                                       flow->arch, call, state->registers);
    for (unsigned number = 0; number < flow->arch->register_count; number++)
        if (!(flow->kept_registers & register_bit(number)))
            state->registers[number] = FLOW_UNKNOWN;
    state->registers[RESULT_REGISTER] = result;
    for (size_t i = 0; i < FLOW_MAX_SLOTS; i++)
        state->slots[i].is_older_than_call = true;
}

/* Stores the second register of a pair, or returns what is loaded into it. */
static struct flow_value move_paired(const struct flow_function *flow, struct flow_state *state,
                                     const struct instruction *instruction,
                                     struct flow_access access)
{
    access.memory.displacement += access.memory.size;
    if (access.memory.reads)
        return load(flow, state, &access);
    store(flow, state, flow_address(&access), access.memory.size,
          register_value(state, instruction->paired));
    return FLOW_UNKNOWN;
}

/* What a call's argument points to counts as accessed by the call's last byte. */
static struct flow_access argument_of(const struct flow_function *flow,
                                      const struct flow_state *state,
                                      const struct instruction *call)
{
    const struct instruction stand_in = {
        .offset = call->offset + call->length - 1,
        .memory = {{.base = flow->argument, .index = OPERAND_NONE}},
    };
    struct flow_access access = access_of(flow, state, &stand_in);
    access.is_call = true;
    access.callee = call->flow == FLOW_CALLS ? flow->start + (uint64_t)call->destination : 0;
    return access;
}

/*
 * DWARF may locate a parameter only where it is spilled, while the code goes on with its register,
 * or with a copy that it made before.
 */
static void learn_from_spill(const struct flow_function *flow, struct flow_state *state,
                             const struct instruction *store, const struct flow_access *access)
{
    struct flow_value place = flow_address(access);
    if (store->operation != OP_MOVE || store->right >= MAX_REGISTERS ||
        access->memory.size != WORD || !flow_is_stack_place(place) || place.stride)
        return;
    const struct flow_value spilled = state->registers[store->right];
    uint64_t depth;
    const struct location *local = !spilled.origin && spilled.n > FLOW_MAX_CODE_SIZE
                                       ? flow_local_at(access, place, &depth)
                                       : NULL;
    Dwarf_Die variable = local ? local->variable : (Dwarf_Die){0};
    if (!local || dwarf_tag(&variable) != DW_TAG_formal_parameter)
        return;
    const struct flow_value declared = declared_word(flow, local, depth, 0);
    for (struct flow_value *copy = state->registers; copy < state->registers + MAX_REGISTERS;
         copy++)
        if (!copy->origin && copy->n == spilled.n && copy->stride == spilled.stride)
            *copy = flow_better(*copy, flow_plus(declared, (int64_t)((uint64_t)copy->offset -
                                                                     (uint64_t)spilled.offset)));
}

void flow_execute(const struct flow_function *flow, struct flow_state *state,
                  const struct flow_instruction *step)
{
    const struct instruction *instruction = &step->instruction;
    struct flow_access access = access_of(flow, state, instruction);
    if (step->access)
        *step->access = access;
    if (instruction_calls(instruction)) {
        if (step->access && step->helped.size)
            *step->access = access_of(flow, state,
                                      &(struct instruction){.offset = instruction->offset,
                                                            .memory = {step->helped},
                                                            .atomic = true});
        *step->argument = argument_of(flow, state, instruction);
        execute_call(flow, state, instruction);
        return;
    }
    access.memory.size = instruction_moved_size(instruction);
    bool stores = instruction->memory_count && instruction->memory->writes;
    if (stores)
        learn_from_spill(flow, state, instruction, &access);
    struct flow_value result = FLOW_UNKNOWN;
    if (instruction->result < MAX_REGISTERS ||
        (stores && flow_is_stack_place(flow_address(&access))))
        result = calculate(flow, state, instruction, &access);
    if (result.origin && instruction->width != WORD)
        result = FLOW_UNKNOWN;
    if (result.stride && !result.n)
        result.n = instruction->offset + 1;
    if (stores)
        store(flow, state, flow_address(&access), access.memory.size, result);

    struct flow_value paired = FLOW_UNKNOWN;
    if (instruction->paired != OPERAND_NONE)
        paired = move_paired(flow, state, instruction, access);

    /* A push or a pop moves the stack pointer, and some other accesses move their base. */
    const struct memory_operand *last = &instruction->memory[instruction->memory_count > 1];
    bool moves_base = instruction->memory_count && !instruction->repeats;
    struct flow_value moved =
        flow_plus(register_value(state, last->base), last->displacement + last->update_by);
    for (uint32_t changed = instruction->changed_registers; changed; changed &= changed - 1)
        state->registers[__builtin_ctz(changed)] =
            (struct flow_value){.stride = 1, .is_either = instruction->gives_truth};
    if (!stores && instruction->paired < MAX_REGISTERS)
        state->registers[instruction->paired] = paired;
    if (moves_base && last->update < MAX_REGISTERS)
        state->registers[last->update] = moved;
    if (instruction->result < MAX_REGISTERS)
        state->registers[instruction->result] = result;
}

static bool merge_slot(struct flow_slot *known, const struct flow_state *state)
{
    for (const struct flow_slot *slot = state->slots; slot < state->slots + FLOW_MAX_SLOTS;
         slot++) {
        if (!is_at(slot, known->place))
            continue;
        bool ages = slot->is_older_than_call && !known->is_older_than_call;
        known->is_older_than_call |= ages;
        return flow_merge(&known->value, slot->value) || ages;
    }
    *known = (struct flow_slot){0};
    return true;
}

bool flow_state_merge(const struct arch *arch, struct flow_state *known,
                      const struct flow_state *other, bool keeps_stack_pointer)
{
    bool changed = false;
    for (size_t i = 0; i < arch->register_count; i++)
        if (!keeps_stack_pointer || i != arch->stack_pointer)
            changed |= flow_merge(&known->registers[i], other->registers[i]);
    for (size_t i = 0; i < FLOW_MAX_SLOTS; i++)
        if (known->slots[i].place.origin)
            changed |= merge_slot(&known->slots[i], other);
    return changed;
}
