/* A forward data-flow analysis, which widens what it knows at each block until nothing changes. */
#include "symbols/dwarf/pointer_flow.h"

#include "arch/arch.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/thread_slot.h"
#include "symbols/dwarf/units.h"

enum {
    WORD = sizeof(uint64_t),
    RESULT_REGISTER = 0, /* in DWARF's numbers, for x86-64 and AArch64 alike */
    MAX_SLOTS = 24,
    MAX_CODE_SIZE = 1 << 16,
    MAX_PASSES = 32,
    HELPER_BYTES = 24, /* within which a helper comes to its atomic instruction */
};

/* A word that the function has stored on its stack. It is free if `place` has no origin. */
struct slot {
    struct flow_value place, value;
    bool is_older_than_call; /* so the callee may have changed it, if it is a variable */
};

struct state {
    struct flow_value registers[MAX_REGISTERS];
    struct slot slots[MAX_SLOTS];
};

/* What DWARF says of a register before an instruction. */
struct declaration {
    const struct declaration *next;
    unsigned number;
    struct flow_value value;
};

struct step {
    struct instruction instruction;
    struct step *target;
    const struct declaration *declarations;
    bool starts_block, is_pending, is_reached;
    struct state *state; /* before a block that has been reached */
    struct flow_access *access, *argument;
    struct memory_operand helped; /* by the atomic helper that it calls; of no size if none */
};

struct function_flow {
    struct binary *binary;
    const struct arch *arch;
    uint64_t start;
    struct flow_frame *frame;
    VECTOR(struct step) steps;
    struct step unseen; /* stands for wherever jumps through pointers lead */
    struct arena scratch;
};

struct followed_function {
    struct function_key {
        const struct binary *binary;
        uint64_t start;
    } key;
    struct flow_access *accesses;
    size_t count;
};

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

static struct flow_value register_value(const struct state *state, unsigned operand)
{
    if (operand == OPERAND_NONE || operand == OPERAND_ZERO)
        return (struct flow_value){0};
    return operand < MAX_REGISTERS ? state->registers[operand] : FLOW_UNKNOWN;
}

static struct flow_access access_of(const struct function_flow *flow, const struct state *state,
                                    const struct instruction *instruction)
{
    const struct memory_operand *memory = instruction->memory;
    struct flow_access access = {
        .instruction = flow->start + instruction->offset,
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

static bool is_at(const struct slot *slot, struct flow_value place)
{
    return slot->place.origin == place.origin && slot->place.offset == place.offset;
}

/* What a local variable's type says of the word that lies `depth` bytes into its location. */
static struct flow_value declared_word(const struct function_flow *flow,
                                       const struct location *local, uint64_t depth,
                                       uint64_t stride)
{
    Dwarf_Die variable = local->variable;
    return flow_pointer(
        referent_in_variable(flow->binary, &variable, (int64_t)(local->piece + depth), stride), 0);
}

static struct flow_value load_from_stack(const struct function_flow *flow,
                                         const struct state *state,
                                         const struct flow_access *access, struct flow_value place)
{
    uint64_t depth;
    const struct location *local = flow_local_at(access, place, &depth);
    struct flow_value declared =
        local ? declared_word(flow, local, depth, flow_stride(place)) : FLOW_UNKNOWN;
    for (const struct slot *slot = state->slots; slot < state->slots + MAX_SLOTS; slot++)
        if (!place.stride && is_at(slot, place) && !(local && slot->is_older_than_call))
            return flow_better(slot->value, declared);
    return declared;
}

static struct flow_value load(const struct function_flow *flow, const struct state *state,
                              const struct flow_access *access)
{
    struct flow_value place = flow_address(access);
    uint64_t stride = flow_stride(place), address = (uint64_t)place.offset;
    struct variable_entry global;
    if (access->memory.size != WORD || !place.origin)
        return FLOW_UNKNOWN;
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

/* When no slot is free, an earlier word is forgotten. */
static void store(struct state *state, struct flow_value place, unsigned size,
                  struct flow_value value)
{
    if (!flow_is_stack_place(place))
        return;
    struct slot *chosen = &state->slots[(uint64_t)place.offset / WORD % MAX_SLOTS];
    for (struct slot *slot = state->slots; slot < state->slots + MAX_SLOTS; slot++) {
        uint64_t distance = (uint64_t)slot->place.offset - (uint64_t)place.offset;
        if (slot->place.origin == place.origin && (distance < size || -distance < WORD))
            *slot = (struct slot){0};
        if (chosen->place.origin && !slot->place.origin)
            chosen = slot;
    }
    if (size == WORD && (value.origin || flow_stride(value) > 1))
        *chosen = (struct slot){place, value, false};
}

static struct flow_value operand_value(const struct function_flow *flow, const struct state *state,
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

static struct flow_value calculate(const struct function_flow *flow, const struct state *state,
                                   const struct instruction *instruction,
                                   const struct flow_access *access)
{
    if (instruction->operation == OP_OPAQUE)
        return FLOW_UNKNOWN;
    if (instruction->operation == OP_LOAD_ADDRESS)
        return flow_address(access);
    struct flow_value right = operand_value(flow, state, instruction, access, instruction->right);
    if (instruction->operation == OP_MOVE || instruction->operation == OP_MOVE_SIGNED)
        return instruction->right_width >= sizeof(uint32_t) ? right : FLOW_UNKNOWN;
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

/* Only a callee in the same unit is looked up, since it takes time to decode another. */
static struct flow_value result_of_call(const struct function_flow *flow,
                                        const struct instruction *call)
{
    struct binary_address caller = {flow->binary, flow->start};
    struct binary_address callee = {flow->binary, flow->start + (uint64_t)call->destination};
    struct scopes scopes;
    if (call->flow != FLOW_CALLS || unit_at(callee, DWARF_WHOLE) != unit_at(caller, DWARF_WHOLE) ||
        !scopes_at(callee, DWARF_WHOLE, &scopes) || !scopes.count)
        return FLOW_UNKNOWN;
    return flow_pointer(referent_of_result(flow->binary, &scopes.entries[0]), 0);
}

static void execute_call(const struct function_flow *flow, struct state *state,
                         const struct instruction *call)
{
    struct flow_value argument = state->registers[flow->arch->first_argument];
    uint64_t offset;
    bool finds_thread_block =
        argument.origin == ORIGIN_BINARY && !argument.stride &&
        thread_slot_at(flow->binary->file, (uint64_t)argument.offset, &offset);
    uint32_t kept = flow->arch->callee_saved | register_bit(flow->arch->stack_pointer);
    for (unsigned number = 0; number < flow->arch->register_count; number++)
        if (!(kept & register_bit(number)))
            state->registers[number] = FLOW_UNKNOWN;
    state->registers[RESULT_REGISTER] =
        finds_thread_block
            ? (struct flow_value){.origin = ORIGIN_THREAD_BLOCK, .offset = (int64_t)offset}
            : result_of_call(flow, call);
    for (size_t i = 0; i < MAX_SLOTS; i++)
        state->slots[i].is_older_than_call = true;
}

/* Stores the second register of a pair, or returns what is loaded into it. */
static struct flow_value move_paired(const struct function_flow *flow, struct state *state,
                                     const struct instruction *instruction,
                                     struct flow_access access)
{
    access.memory.displacement += access.memory.size;
    if (access.memory.reads)
        return load(flow, state, &access);
    store(state, flow_address(&access), access.memory.size,
          register_value(state, instruction->paired));
    return FLOW_UNKNOWN;
}

/* What a call's first argument points to counts as accessed by the call's last byte. */
static struct flow_access argument_of(const struct function_flow *flow, const struct state *state,
                                      const struct instruction *call)
{
    const struct instruction stand_in = {
        .offset = call->offset + call->length - 1,
        .memory = {{.base = flow->arch->first_argument, .index = OPERAND_NONE}},
    };
    return access_of(flow, state, &stand_in);
}

/* DWARF may locate a parameter only where it is spilled, while the code goes on with its register.
 */
static void learn_from_spill(const struct function_flow *flow, struct state *state,
                             const struct instruction *store, const struct flow_access *access)
{
    struct flow_value place = flow_address(access);
    if (store->operation != OP_MOVE || store->right >= MAX_REGISTERS ||
        access->memory.size != WORD || !flow_is_stack_place(place) || place.stride)
        return;
    struct flow_value *value = &state->registers[store->right];
    uint64_t depth;
    const struct location *local =
        !value->origin && value->n > MAX_CODE_SIZE ? flow_local_at(access, place, &depth) : NULL;
    Dwarf_Die variable = local ? local->variable : (Dwarf_Die){0};
    if (local && dwarf_tag(&variable) == DW_TAG_formal_parameter)
        *value = flow_better(*value, declared_word(flow, local, depth, 0));
}

static void execute(const struct function_flow *flow, struct state *state, const struct step *step)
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
        store(state, flow_address(&access), access.memory.size, result);

    struct flow_value paired = FLOW_UNKNOWN;
    if (instruction->paired != OPERAND_NONE)
        paired = move_paired(flow, state, instruction, access);

    /* A push or a pop moves the stack pointer, and some other accesses move their base. */
    const struct memory_operand *last = &instruction->memory[instruction->memory_count > 1];
    bool moves_base = instruction->memory_count && !instruction->repeats;
    struct flow_value moved =
        flow_plus(register_value(state, last->base), last->displacement + last->update_by);
    for (uint32_t changed = instruction->changed_registers; changed; changed &= changed - 1)
        state->registers[__builtin_ctz(changed)] = FLOW_UNKNOWN;
    if (!stores && instruction->paired < MAX_REGISTERS)
        state->registers[instruction->paired] = paired;
    if (moves_base && last->update < MAX_REGISTERS)
        state->registers[last->update] = moved;
    if (instruction->result < MAX_REGISTERS)
        state->registers[instruction->result] = result;
}

static bool merge_slot(struct slot *known, const struct state *state)
{
    for (const struct slot *slot = state->slots; slot < state->slots + MAX_SLOTS; slot++) {
        if (!is_at(slot, known->place))
            continue;
        bool ages = slot->is_older_than_call && !known->is_older_than_call;
        known->is_older_than_call |= ages;
        return flow_merge(&known->value, slot->value) || ages;
    }
    *known = (struct slot){0};
    return true;
}

static void reach(struct function_flow *flow, struct step *block, const struct state *state)
{
    if (!block->state) {
        block->state = arena_copy(&flow->scratch, state, sizeof(*state));
        block->is_pending = true;
        return;
    }
    /* Go jumps back to the entry after growing its stack, from code that follows a panic's call. */
    for (size_t i = 0; i < flow->arch->register_count; i++)
        if (block != flow->steps.items || i != flow->arch->stack_pointer)
            block->is_pending |= flow_merge(&block->state->registers[i], state->registers[i]);
    for (size_t i = 0; i < MAX_SLOTS; i++)
        if (block->state->slots[i].place.origin)
            block->is_pending |= merge_slot(&block->state->slots[i], state);
}

static bool runs_on(const struct instruction *instruction)
{
    return instruction->flow == FLOW_GOES_ON || instruction->flow == FLOW_BRANCHES ||
           instruction_calls(instruction);
}

static void run_block(struct function_flow *flow, struct step *step)
{
    struct state state = *step->state;
    step->is_pending = false;
    for (;; step++) {
        step->is_reached = true;
        for (const struct declaration *said = step->declarations; said; said = said->next)
            state.registers[said->number] = flow_better(state.registers[said->number], said->value);
        execute(flow, &state, step);
        if (step->target)
            reach(flow, step->target, &state);
        if (!runs_on(&step->instruction) || step + 1 == flow->steps.items + flow->steps.count)
            return;
        if (step[1].starts_block) {
            reach(flow, step + 1, &state);
            return;
        }
    }
}

/* Returns false if it did not come to rest. */
static bool run_blocks(struct function_flow *flow)
{
    for (int pass = 0; pass < MAX_PASSES; pass++) {
        bool ran = false;
        vector_each (&flow->steps, step) {
            /* Code that nothing else leads to is taken for a case of a switch. */
            if (flow->unseen.state && !step->starts_block && step > flow->steps.items &&
                !step->instruction.padding &&
                (!runs_on(&step[-1].instruction) ||
                 (step[-1].instruction.padding && !step[-1].is_reached)))
                reach(flow, step, flow->unseen.state);
            if (step->is_pending) {
                run_block(flow, step);
                ran = true;
            }
        }
        if (!ran)
            return true;
    }
    return false;
}

/* The first step at or after an offset. */
static size_t step_from(const struct function_flow *flow, uint64_t offset)
{
    size_t low = 0;
    for (size_t high = flow->steps.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (flow->steps.items[middle].instruction.offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The operand of the atomic instruction that a callee begins with, if it is the caller's pointer.
 */
static struct memory_operand helped_operand(const struct function_flow *flow,
                                            const struct instruction *call)
{
    const uint8_t *code =
        elf_file_bytes(flow->binary->file, flow->start + (uint64_t)call->destination, HELPER_BYTES);
    struct instruction next;
    for (uint32_t at = 0, changed = 0; code && flow->arch->decode(code, HELPER_BYTES, at, &next);
         at += next.length) {
        if (next.atomic && !(changed & memory_registers(next.memory)))
            return next.memory[0];
        if (next.flow != FLOW_GOES_ON && next.flow != FLOW_BRANCHES)
            break;
        changed |= next.changed_registers;
    }
    return (struct memory_operand){0};
}

static bool has_one_access(const struct step *step)
{
    return step->instruction.access_count == 1 || step->helped.size;
}

static void decode_steps(struct function_flow *flow, const uint8_t *code, size_t size)
{
    struct step next = {0};
    for (uint32_t at = 0; at < size && flow->arch->decode(code, size, at, &next.instruction);
         at += next.instruction.length)
        vector_push(&flow->steps, next);
    vector_each (&flow->steps, step) {
        const struct instruction *instruction = &step->instruction;
        if (instruction->flow == FLOW_CALLS && flow->arch->has_atomic_helpers)
            step->helped = helped_operand(flow, instruction);
        if (instruction->flow == FLOW_JUMPS_UNSEEN)
            step->target = &flow->unseen;
        if (instruction->flow != FLOW_BRANCHES && instruction->flow != FLOW_JUMPS)
            continue;
        size_t index = step_from(flow, (uint64_t)instruction->destination);
        if (index < flow->steps.count &&
            flow->steps.items[index].instruction.offset == instruction->destination) {
            step->target = &flow->steps.items[index];
            step->target->starts_block = true;
        }
    }
}

/* Notes a location where it begins, and wherever the flow may have lost what it says. */
static void declare(struct function_flow *flow, struct location *location)
{
    const struct referent *referent =
        location->in_memory
            ? location->is_whole ? referent_of_variable(flow->binary, &location->variable) : NULL
            : referent_in_variable(flow->binary, &location->variable, (int64_t)location->piece, 0);
    size_t first = step_from(flow, MAX(location->from, flow->start) - flow->start);
    size_t end = step_from(flow, MAX(location->to, flow->start) - flow->start);
    for (size_t i = first; referent && i < end; i++) {
        struct step *step = &flow->steps.items[i];
        if (i > first && !step->starts_block && step[-1].instruction.flow == FLOW_GOES_ON &&
            !(step[-1].instruction.changed_registers & register_bit(location->base)))
            continue;
        struct declaration said = {step->declarations, location->base,
                                   flow_pointer(referent, (int64_t) - (uint64_t)location->offset)};
        step->declarations = arena_copy(&flow->scratch, &said, sizeof(said));
    }
}

static void read_locations(struct function_flow *flow, Dwarf_Die *function)
{
    const struct arch *arch = flow->arch;
    AUTO_VECTOR location_vector all = {0};
    locations_in(flow->binary, function, &all);
    size_t kept = 0;
    vector_each (&all, location) {
        bool in_frame = location->base == LOCATION_CFA || location->base == arch->stack_pointer;
        if (location->in_memory && (in_frame || location->base == arch->frame_pointer))
            all.items[kept++] = *location;
        else if (!in_frame && location->base < arch->register_count)
            declare(flow, location);
    }
    struct arena *arena = &flow->binary->all->arena;
    struct flow_frame frame = {kept ? arena_copy(arena, all.items, kept * sizeof(*all.items))
                                    : NULL,
                               kept, arch->stack_pointer, arch->frame_pointer};
    flow->frame = arena_copy(arena, &frame, sizeof(frame));
}

/*
 * clang locates variables from the stack pointer as it is in most of the function, and says nothing
 * of the arguments that are pushed for a call. A majority vote finds that usual value.
 */
static void forget_moved_stack_pointers(struct flow_access *accesses, size_t count)
{
    int64_t usual = 0;
    for (size_t i = 0, lead = 0; i < count; i++) {
        usual = lead ? usual : accesses[i].stack_pointer.offset;
        lead = accesses[i].stack_pointer.offset == usual ? lead + 1 : lead - 1;
    }
    for (size_t i = 0; i < count; i++)
        if (accesses[i].stack_pointer.offset != usual)
            accesses[i].stack_pointer = FLOW_UNKNOWN;
}

static void follow(struct function_flow *flow, bool is_entry, struct followed_function *followed)
{
    size_t count = 0;
    vector_each (&flow->steps, step)
        count += has_one_access(step) + instruction_calls(&step->instruction);
    if (!count)
        return;
    struct flow_access *next = followed->accesses =
        arena_alloc(&flow->binary->all->arena, count * sizeof(*next));
    vector_each (&flow->steps, step) {
        if (has_one_access(step)) {
            step->access = next++;
            step->access->instruction = flow->start + step->instruction.offset;
        }
        if (instruction_calls(&step->instruction)) {
            step->argument = next++;
            step->argument->instruction =
                flow->start + step->instruction.offset + step->instruction.length - 1;
        }
    }
    struct state state = {0};
    for (uint32_t i = 0; i < MAX_REGISTERS; i++)
        state.registers[i] = (struct flow_value){.stride = 1, .n = MAX_CODE_SIZE + 1 + i};
    /* Where the return address has no register, the call has pushed it. */
    bool pushed = flow->arch->return_address >= flow->arch->register_count;
    state.registers[flow->arch->stack_pointer] = (struct flow_value){
        .origin = is_entry ? ORIGIN_CFA : ORIGIN_ALIGNED_STACK, .offset = pushed ? -WORD : 0};
    reach(flow, flow->steps.items, &state);
    followed->count = run_blocks(flow) ? count : 0;
    forget_moved_stack_pointers(followed->accesses, followed->count);
}

static int compare_accesses(const void *left, const void *right)
{
    const struct flow_access *a = left, *b = right;
    return COMPARE(a->instruction, b->instruction);
}

const struct flow_access *flow_access_at(struct binary_address instruction, Dwarf_Die *function)
{
    /* A function's first range has its entry. Any other is code that was moved out as cold. */
    Dwarf_Addr base, start, end;
    ptrdiff_t range = 0;
    int ranges = 0;
    do {
        if ((range = dwarf_ranges(function, range, &base, &start, &end)) <= 0)
            return NULL;
        ranges++;
    } while (instruction.address < start || instruction.address >= end);

    struct binary *binary = instruction.binary;
    struct map *functions = &binary->all->followed_functions;
    size_t known = functions->count;
    const struct function_key key = {binary, start};
    struct followed_function *followed = map_insert(functions, struct followed_function, &key);
    if (functions->count > known && binary->file && end - start <= MAX_CODE_SIZE) {
        struct function_flow flow = {.binary = binary,
                                     .arch = arch_of_machine(binary->file->header.e_machine),
                                     .start = start};
        const uint8_t *code = elf_file_bytes(binary->file, start, end - start);
        if (code && flow.arch->decode)
            decode_steps(&flow, code, end - start);
        if (flow.steps.count) {
            read_locations(&flow, function);
            follow(&flow, ranges == 1, followed);
        }
        vector_deinit(&flow.steps);
        arena_deinit(&flow.scratch);
    }
    if (!followed->count)
        return NULL;
    const struct flow_access *access =
        bsearch(&(struct flow_access){.instruction = instruction.address}, followed->accesses,
                followed->count, sizeof(*access), compare_accesses);
    return access && access->frame ? access : NULL;
}
