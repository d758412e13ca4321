#include "source/timer/trace.h"

/* A frame pointer that is further from the stack pointer is taken to be in use for other things. */
enum { LARGEST_FRAME = 1 << 16 };

static uint64_t stack_pointer(const struct trace *trace)
{
    const struct cpu_state *state = &trace->interrupt->state;
    return state->registers[state->arch->stack_pointer];
}

static bool is_near_stack_pointer(const struct trace *trace, uint64_t address, uint64_t reach)
{
    uint32_t red_zone = trace->interrupt->state.arch->red_zone;
    return address - (stack_pointer(trace) - red_zone) < red_zone + reach;
}

static bool has_frame_base(const struct trace *trace, const struct memory_operand *memory)
{
    const struct arch *arch = trace->interrupt->state.arch;
    return memory->base == arch->stack_pointer || memory->base == arch->frame_pointer;
}

bool trace_is_own_frame(const struct trace *trace, const struct memory_operand *memory,
                        uint64_t address)
{
    return memory->base == trace->interrupt->state.arch->stack_pointer ||
           (has_frame_base(trace, memory) &&
            is_near_stack_pointer(trace, address, cursor_left(&trace->interrupt->stack)));
}

/* How many values an instruction moves between registers and its first operand. */
static size_t moved_count(const struct instruction *instruction)
{
    return instruction->paired == OPERAND_NONE ? 1 : 2;
}

/* The register, or other operand, on the other side of such a move. */
static uint8_t moved_operand(const struct instruction *instruction, size_t half)
{
    return half                                   ? instruction->paired
           : instruction->right == OPERAND_MEMORY ? instruction->result
                                                  : instruction->right;
}

static void forget_effect(struct effect *effect)
{
    effect->operands[0].known = effect->operands[1].known = false;
    effect->moved[0].known = effect->moved[1].known = false;
}

static struct memory_cell cell_of(const struct trace *trace, const struct step *step, size_t half)
{
    const struct memory_operand *memory = step->at.node->instruction.memory;
    uint8_t size = instruction_moved_size(&step->at.node->instruction);
    uint64_t address = step->effect.operands[0].address + half * size;
    bool in_frame =
        has_frame_base(trace, memory) && is_near_stack_pointer(trace, address, LARGEST_FRAME);
    return (struct memory_cell){address, in_frame ? step->at.start : 0, size};
}

static struct memory_cell parking_cell(const struct step *step)
{
    const struct parking *parking = &step->at.node->instruction.parking;
    return (struct memory_cell){parking->vector, step->at.start, parking->size};
}

void trace_init(struct trace *trace, const struct interrupt *interrupt)
{
    trace->interrupt = interrupt;
    trace->least_trust = TRUST_NONE;
    trace->first = trace->end = TRACE_NOW;
    trace->before[TRACE_NOW] = interrupt->state;
}

struct code_position trace_find_code(const struct trace *trace, uint64_t address)
{
    const struct interrupt *interrupt = trace->interrupt;
    if (!interrupt->code)
        return (struct code_position){0};
    return code_cache_peek(interrupt->code, interrupt->query.thread, address,
                           interrupt->query.time);
}

/* Threads with different parts in a program differ in their ways, which matters where ways join. */
void trace_count_way(const struct trace *trace, struct node *from, const struct node *to)
{
    uint32_t *times = &from->times_left[from + 1 != to];
    ++*times;
    if (to && to->first_jump && (to->follows || to->first_jump->next_jump))
        recall_saw_way(&trace->interrupt->query, times);
}

/* What a search through the steps says about a cell. */
enum clue { CLUE_NONE, CLUE_VALUE, CLUE_OVERWRITTEN };

static bool overlap(uint64_t a, uint64_t a_size, uint64_t b, uint64_t b_size)
{
    return a - b < b_size || b - a < a_size;
}

/* A store to an unknown address is taken to miss a frame's slots, unless it goes to a frame. */
static inline enum clue clue_of(const struct trace *trace, const struct step *step,
                                struct memory_cell cell, bool ran_earlier, uint64_t *value)
{
    const struct instruction *instruction = &step->at.node->instruction;
    for (size_t i = 0; i < instruction->memory_count; i++) {
        const struct memory_operand *memory = &instruction->memory[i];
        const struct operand_effect *operand = &step->effect.operands[i];
        if (operand->known && !instruction->repeats
                ? !overlap(operand->address, memory->size, cell.address, cell.size)
                : cell.function && !has_frame_base(trace, memory) && !instruction->repeats)
            continue;
        unsigned size = instruction_moved_size(instruction);
        bool half = operand->known && operand->address + size == cell.address;
        if (i == 0 && step->effect.moved[half].known && operand->known &&
            (half || operand->address == cell.address) && size >= cell.size &&
            (ran_earlier || !memory->writes)) {
            *value = value_truncated(step->effect.moved[half].value, cell.size);
            return CLUE_VALUE;
        }
        if (memory->writes)
            return CLUE_OVERWRITTEN;
    }
    return CLUE_NONE;
}

/* Searches the steps from `end` - 1 down to `first`. */
static enum clue search_earlier(const struct trace *trace, size_t first, size_t end,
                                struct memory_cell cell, uint64_t *value)
{
    enum clue clue = CLUE_NONE;
    for (size_t i = end; clue == CLUE_NONE && i > first; i--)
        clue = i < TRACE_NOW && trace->steps[i].after_gap
                   ? CLUE_OVERWRITTEN
                   : clue_of(trace, &trace->steps[i - 1], cell, true, value);
    return clue;
}

static enum clue search_sample(const struct trace *trace, struct memory_cell cell, uint64_t *value)
{
    struct cursor stack = trace->interrupt->stack;
    *value = 0;
    cursor_bytes(&stack, cell.address - stack_pointer(trace));
    cursor_copy(&stack, value, cell.size);
    return stack.overrun ? CLUE_NONE : CLUE_VALUE;
}

/* Searches from a step to the interrupt, in either direction, and then the sample's copy of the
 * stack. */
static enum clue search_to_interrupt(const struct trace *trace, size_t index,
                                     struct memory_cell cell, uint64_t *value)
{
    enum clue clue = search_earlier(trace, TRACE_NOW, index, cell, value);
    for (size_t i = index; clue == CLUE_NONE && i < TRACE_NOW; i++)
        clue = i > index && trace->steps[i].after_gap
                   ? CLUE_OVERWRITTEN
                   : clue_of(trace, &trace->steps[i], cell, false, value);
    return clue ?: search_sample(trace, cell, value);
}

bool trace_stack_word(const struct trace *trace, uint64_t address, uint64_t *value)
{
    struct memory_cell cell = {address, trace->interrupt->next.start ?: 1, sizeof(*value)};
    return search_to_interrupt(trace, trace->first, cell, value) == CLUE_VALUE;
}

static bool is_recalled(const struct trace *trace, size_t index, struct memory_cell cell,
                        uint64_t *value)
{
    const struct recall_query *query = &trace->interrupt->query;
    /* After the interrupt no register checks a value, so only the steadiest kinds of memory count.
     */
    bool is_global = trace->steps[index].at.node->instruction.memory->relative;
    if (trace->least_trust == TRUST_NONE || (index >= TRACE_NOW && !cell.function && !is_global))
        return false;
    if (trace->steps[index].wanted)
        recall_read_live(query, cell);
    return recall_value(query, cell, value) >= trace->least_trust;
}

/* Other threads may write any memory but the stack at any time, so there the other steps prove
 * nothing. */
static bool load(const struct trace *trace, size_t index, size_t half,
                 const struct cpu_state *state, uint64_t *value)
{
    const struct step *step = &trace->steps[index];
    if (!half && state_knows(state, step->at.node->loads_copy_of)) {
        *value = state->registers[step->at.node->loads_copy_of];
        return true;
    }
    struct memory_cell cell = cell_of(trace, step, half);
    uint64_t other;
    if (!cell.function &&
        !is_near_stack_pointer(trace, cell.address, cursor_left(&trace->interrupt->stack)))
        return is_recalled(trace, index, cell, value) &&
               search_earlier(trace, trace->first, index, cell, &other) != CLUE_OVERWRITTEN;

    enum clue toward = search_to_interrupt(trace, index, cell, value);
    if (toward == CLUE_VALUE || (toward == CLUE_OVERWRITTEN && index >= TRACE_NOW))
        return toward == CLUE_VALUE;
    enum clue earlier = search_earlier(trace, trace->first, MIN(index, TRACE_NOW), cell, value);
    return earlier == CLUE_VALUE || (!toward && !earlier && is_recalled(trace, index, cell, value));
}

/* DWARF knows the pointer to an object, and seldom the address of a field that was made from it. */
static uint8_t base_of(const struct cpu_state *state, const struct bases *bases,
                       const struct node *node, uint8_t base)
{
    const struct memory_operand *origin = node->base_origin;
    uint64_t value;
    bool holds = origin && origin->displacement > 0 &&
                 state_address(state, bases, origin, &value) && value == state->registers[base];
    return holds ? origin->base : base;
}

static void find_addresses(const struct cpu_state *state, const struct bases *bases,
                           const struct node *node, struct effect *effect)
{
    for (size_t i = 0; i < node->instruction.memory_count; i++) {
        const struct memory_operand *memory = &node->instruction.memory[i];
        struct operand_effect *operand = &effect->operands[i];
        if (!state_address(state, bases, memory, &operand->address))
            continue;
        operand->known = true;
        operand->address &= ~state->arch->tag_bits;
        operand->base_register =
            memory->base == OPERAND_NONE ? OPERAND_NONE : base_of(state, bases, node, memory->base);
        operand->base_value =
            memory->base == OPERAND_NONE ? 0 : state->registers[operand->base_register];
    }
}

/* The second value of a pair, from the state before the instruction. */
static struct moved_value find_paired_value(const struct trace *trace, size_t index,
                                            const struct cpu_state *state)
{
    const struct step *step = &trace->steps[index];
    const struct instruction *instruction = &step->at.node->instruction;
    struct moved_value paired = {.known = instruction->paired == OPERAND_ZERO};
    if (instruction->memory->reads)
        paired.known =
            step->effect.operands[0].known && load(trace, index, 1, state, &paired.value);
    else if (state_knows(state, instruction->paired))
        paired = (struct moved_value){
            value_truncated(state->registers[instruction->paired], instruction->width), true};
    return paired;
}

/* Takes the state after the step. */
static void fetch_parked(const struct trace *trace, const struct step *step,
                         struct cpu_state *state)
{
    uint8_t general = step->at.node->instruction.parking.general;
    if (trace->least_trust != TRUST_NONE &&
        recall_value(&trace->interrupt->query, parking_cell(step), &state->registers[general]) >=
            trace->least_trust)
        state->known_registers |= register_bit(general);
}

static bool execute(struct trace *trace, size_t index, struct cpu_state *state, uint64_t *result)
{
    struct step *step = &trace->steps[index];
    struct effect *effect = &step->effect;
    const struct instruction *instruction = &step->at.node->instruction;
    const struct memory_operand *memory = instruction->memory;
    struct bases bases = {step->at.start, trace->interrupt->thread_pointer};
    if (!instruction->memory_count) {
        bool calculated = state_advance(state, &bases, instruction, NULL, result);
        if (instruction->parking.fetches)
            fetch_parked(trace, step, state);
        return calculated;
    }

    find_addresses(state, &bases, step->at.node, effect);
    uint64_t value = 0;
    bool loaded = memory->reads && instruction->operation != OP_OPAQUE &&
                  effect->operands[0].known &&
                  instruction_moved_size(instruction) <= sizeof(value) &&
                  load(trace, index, 0, state, &value);
    struct moved_value paired = {0};
    if (instruction->paired != OPERAND_NONE)
        paired = find_paired_value(trace, index, state);
    bool calculated = state_advance(state, &bases, instruction, loaded ? &value : NULL, result);
    if (memory->writes ? calculated && instruction->left == OPERAND_MEMORY : loaded)
        effect->moved[0] = (struct moved_value){memory->writes ? *result : value, true};
    if (paired.known)
        effect->moved[1] = paired;
    if (paired.known && memory->reads)
        state_load_paired(state, instruction, paired.value);
    return calculated;
}

/* A move between a register and memory leaves the same value in both. */
static void find_moved_value(const struct instruction *instruction, const struct cpu_state *after,
                             struct effect *effect)
{
    bool moves = instruction->operation == OP_MOVE || instruction->operation == OP_MOVE_SIGNED;
    for (size_t half = 0; moves && instruction->memory_count && half < moved_count(instruction);
         half++) {
        uint8_t partner = moved_operand(instruction, half);
        bool is_kept = instruction->right == OPERAND_MEMORY ||
                       !(instruction->changed_registers & register_bit(partner));
        if (state_knows(after, partner) && is_kept)
            effect->moved[half] = (struct moved_value){
                value_truncated(after->registers[partner], instruction_moved_size(instruction)),
                true};
    }
}

/* A push or a pop, or a pair of words in a frame, which is how some machines save registers. */
static bool moves_saved_registers(const struct trace *trace, const struct instruction *instruction)
{
    return instruction->memory_count && instruction->operation == OP_MOVE &&
           instruction->width == sizeof(uint64_t) &&
           (!instruction->access_count ||
            (instruction->paired != OPERAND_NONE &&
             instruction->memory->base == trace->interrupt->state.arch->stack_pointer));
}

/* What a push saved is what a later pop restored. */
static void find_pushed_register(struct trace *trace, size_t index)
{
    const struct instruction *push = &trace->steps[index].at.node->instruction;
    const struct operand_effect *slot = trace->backward[index].operands;
    if (!moves_saved_registers(trace, push) || !push->memory->writes || !slot->known)
        return;
    for (size_t i = index + 1; i < TRACE_NOW && !trace->steps[i].after_gap; i++) {
        const struct effect *later = &trace->backward[i];
        const struct instruction *pop = &trace->steps[i].at.node->instruction;
        if (!later->operands[0].known || later->operands[0].address != slot->address)
            continue;
        for (size_t half = 0; half < moved_count(push); half++) {
            uint8_t saved = moved_operand(push, half);
            if (saved >= MAX_REGISTERS || !moves_saved_registers(trace, pop) ||
                !pop->memory->reads || moved_operand(pop, half) != saved ||
                !later->moved[half].known)
                continue;
            trace->before[index].registers[saved] = later->moved[half].value;
            trace->before[index].known_registers |= register_bit(saved);
        }
        return;
    }
}

void trace_prepend(struct trace *trace, struct code_position at, const struct cpu_state *after)
{
    size_t index = --trace->first;
    const struct instruction *instruction = &at.node->instruction;
    struct bases bases = {at.start, trace->interrupt->thread_pointer};
    struct cpu_state *before = &trace->before[index];
    struct effect *effect = &trace->backward[index];
    *before = *after;
    state_retreat(before, instruction);
    forget_effect(effect);
    find_addresses(before, &bases, at.node, effect);
    find_moved_value(instruction, after, effect);
    if (instruction->flow == FLOW_RETURNS && instruction->memory_count) {
        effect->moved[0].value = position_address(index + 1 < TRACE_NOW ? trace->steps[index + 1].at
                                                                        : trace->interrupt->next);
        effect->moved[0].known = true;
    }

    struct step *step = &trace->steps[index];
    step->at = at;
    step->effect = *effect;
    step->after_gap = step->wanted = false;
    find_pushed_register(trace, index);
}

static bool branches_as_traced(const struct trace *trace, size_t index,
                               const struct cpu_state *state)
{
    const struct node *node = trace->steps[index].at.node;
    if (node->instruction.flow != FLOW_BRANCHES || node->target == node + 1)
        return true;
    const struct node *next =
        index + 1 < TRACE_NOW ? trace->steps[index + 1].at.node : trace->interrupt->next.node;
    return state_takes_branch(state, &node->instruction) !=
           (next == node->target ? ANSWER_NO : ANSWER_YES);
}

bool trace_replay(struct trace *trace)
{
    for (size_t i = trace->first; i < TRACE_NOW; i++)
        trace->steps[i].effect = trace->backward[i];
    struct cpu_state state = trace->before[trace->first];
    for (size_t i = trace->first; i < TRACE_NOW; i++) {
        uint64_t result;
        if (!branches_as_traced(trace, i, &state))
            return false;
        execute(trace, i, &state, &result);
        if (i + 1 < TRACE_NOW && trace->steps[i + 1].after_gap)
            state = trace->before[i + 1];
        else if (!state_merge(&state, &trace->before[i + 1], &trace->steps[i].at.node->instruction))
            return false;
    }
    return true;
}

bool trace_append(struct trace *trace, struct code_position at, struct cpu_state *state,
                  uint64_t *result)
{
    struct step *step = &trace->steps[trace->end];
    step->at = at;
    forget_effect(&step->effect);
    step->after_gap = step->wanted = false;
    return execute(trace, trace->end++, state, result);
}

static void share_parked_value(const struct trace *trace, const struct step *step)
{
    const struct parking *parking = &step->at.node->instruction.parking;
    const struct cpu_state *after = &trace->before[step - trace->steps + 1];
    if (state_knows(after, parking->general))
        recall_saw_value(&trace->interrupt->query, parking_cell(step),
                         value_truncated(after->registers[parking->general], parking->size));
}

void trace_share_values(const struct trace *trace)
{
    for (const struct step *step = trace->steps + trace->first; step < trace->steps + TRACE_NOW;
         step++) {
        const struct instruction *instruction = &step->at.node->instruction;
        if (instruction->parking.size)
            share_parked_value(trace, step);
        if (!instruction->access_count || !step->effect.operands[0].known)
            continue;
        for (size_t half = 0; half < moved_count(instruction); half++) {
            struct memory_cell cell = cell_of(trace, step, half);
            if (step->effect.moved[half].known &&
                cell.address - stack_pointer(trace) >= cursor_left(&trace->interrupt->stack))
                recall_saw_value(&trace->interrupt->query, cell, step->effect.moved[half].value);
        }
    }
}
