/* A forward data-flow analysis, which widens what it knows at each block until nothing changes. */
#include "symbols/dwarf/pointer_flow.h"

#include "symbols/dwarf/type_assertions.h"
#include "symbols/elf/symbol_tables.h"

enum { MAX_PASSES = 32 };
enum { HELPER_BYTES = 24 }; /* within which a helper comes to its atomic instruction */

struct followed_function {
    struct function_key {
        const struct binary *binary;
        uint64_t start;
        uint32_t argument, typing;
    } key;
    struct flow_access *accesses;
    size_t count;
};

static void reach(struct function_flow *flow, struct step *block, const struct flow_state *state)
{
    if (!block->state) {
        block->state = arena_copy(&flow->scratch, state, sizeof(*state));
        block->is_pending = true;
        return;
    }
    /* Go jumps back to the entry after growing its stack, from code that follows a panic's call. */
    block->is_pending |=
        flow_state_merge(flow->function.arch, block->state, state, block == flow->steps.items);
}

static void run_block(struct function_flow *flow, struct step *step)
{
    struct flow_state state = *step->state;
    step->is_pending = false;
    for (;; step++) {
        step->is_reached = true;
        for (const struct declaration *said = step->declarations; said; said = said->next)
            state.registers[said->number] = flow_better(state.registers[said->number], said->value);
        flow_execute(&flow->function, &state, &step->code);
        if (step->target)
            reach(flow, step->target, &state);
        if (!step_runs_on(step) || step + 1 == flow->steps.items + flow->steps.count)
            return;
        if (step[1].jumps_here) {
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
            if (flow->unseen.state && !step->jumps_here && step > flow->steps.items &&
                !step->code.instruction.padding &&
                (!step_runs_on(step - 1) ||
                 (step[-1].code.instruction.padding && !step[-1].is_reached)))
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
        if (flow->steps.items[middle].code.instruction.offset < offset)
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
        elf_file_bytes(flow->function.binary->file,
                       flow->function.start + (uint64_t)call->destination, HELPER_BYTES);
    struct instruction next;
    for (uint32_t at = 0, changed = 0;
         code && flow->function.arch->decode(code, HELPER_BYTES, at, &next); at += next.length) {
        if (next.atomic && !(changed & memory_registers(next.memory)))
            return next.memory[0];
        if (next.flow != FLOW_GOES_ON && next.flow != FLOW_BRANCHES)
            break;
        changed |= next.changed_registers;
    }
    return (struct memory_operand){0};
}

/* What follows such a call is other code, and must not be taken to run with its registers. */
static bool calls_final_function(const struct function_flow *flow, const struct instruction *call)
{
    struct binary *binary = flow->function.binary;
    uint64_t callee = flow->function.start + (uint64_t)call->destination;
    return name_is(NAME_FINAL_FUNCTION, plt_entry_in(binary, callee).name
                                            ?: symbol_in(binary, &binary->symbols, callee).name);
}

static bool has_one_access(const struct step *step)
{
    return step->code.instruction.access_count == 1 || step->code.helped.size;
}

static void decode_steps(struct function_flow *flow, const uint8_t *code, size_t size)
{
    struct step next = {0};
    for (uint32_t at = 0;
         at < size && flow->function.arch->decode(code, size, at, &next.code.instruction);
         at += next.code.instruction.length)
        vector_push(&flow->steps, next);
    vector_each (&flow->steps, step) {
        const struct instruction *instruction = &step->code.instruction;
        step->is_final = instruction->flow == FLOW_CALLS && calls_final_function(flow, instruction);
        if (instruction->flow == FLOW_CALLS && flow->function.arch->has_atomic_helpers)
            step->code.helped = helped_operand(flow, instruction);
        if (instruction->flow == FLOW_JUMPS_UNSEEN)
            step->target = &flow->unseen;
        if (instruction->flow != FLOW_BRANCHES && instruction->flow != FLOW_JUMPS)
            continue;
        size_t index = step_from(flow, (uint64_t)instruction->destination);
        if (index < flow->steps.count &&
            flow->steps.items[index].code.instruction.offset == instruction->destination) {
            step->target = &flow->steps.items[index];
            step->target->jumps_here++;
        }
    }
}

/* Notes a location where it begins, and wherever the flow may have lost what it says. */
static void declare(struct function_flow *flow, struct location *location)
{
    const struct referent *referent =
        location->in_memory ? location->is_whole
                                  ? referent_of_variable(flow->function.binary, &location->variable)
                                  : NULL
                            : referent_in_variable(flow->function.binary, &location->variable,
                                                   (int64_t)location->piece, 0);
    size_t first =
        step_from(flow, MAX(location->from, flow->function.start) - flow->function.start);
    size_t end = step_from(flow, MAX(location->to, flow->function.start) - flow->function.start);
    for (size_t i = first; referent && i < end; i++) {
        struct step *step = &flow->steps.items[i];
        if (i > first && !step->jumps_here && step[-1].code.instruction.flow == FLOW_GOES_ON &&
            !(step[-1].code.instruction.changed_registers & register_bit(location->base)))
            continue;
        step_declare(flow, step, location->base,
                     flow_pointer(referent, (int64_t) - (uint64_t)location->offset));
    }
}

static void read_locations(struct function_flow *flow, Dwarf_Die *function)
{
    const struct arch *arch = flow->function.arch;
    AUTO_VECTOR location_vector all = {0};
    if (!flow->function.is_untyped)
        locations_in(flow->function.binary, function, &all);
    size_t kept = 0;
    vector_each (&all, location) {
        bool in_frame = location->base == LOCATION_CFA || location->base == arch->stack_pointer;
        if (location->in_memory && (in_frame || location->base == arch->frame_pointer))
            all.items[kept++] = *location;
        else if (!in_frame && location->base < arch->register_count)
            declare(flow, location);
    }
    struct arena *arena = &flow->function.binary->all->arena;
    struct flow_frame frame = {kept ? arena_copy(arena, all.items, kept * sizeof(*all.items))
                                    : NULL,
                               kept, arch->stack_pointer, arch->frame_pointer};
    flow->function.frame = arena_copy(arena, &frame, sizeof(frame));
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

static void follow(struct function_flow *flow, struct followed_function *followed)
{
    size_t count = 0;
    vector_each (&flow->steps, step)
        count += has_one_access(step) + instruction_calls(&step->code.instruction);
    if (!count)
        return;
    struct flow_access *next = followed->accesses =
        arena_alloc(&flow->function.binary->all->arena, count * sizeof(*next));
    vector_each (&flow->steps, step) {
        if (has_one_access(step)) {
            step->code.access = next++;
            step->code.access->instruction = flow->function.start + step->code.instruction.offset;
        }
        if (instruction_calls(&step->code.instruction)) {
            step->code.argument = next++;
            step->code.argument->instruction = flow->function.start +
                                               step->code.instruction.offset +
                                               step->code.instruction.length - 1;
        }
    }
    const struct flow_state state =
        flow_state_at_start(flow->function.arch, flow->function.is_entry);
    reach(flow, flow->steps.items, &state);
    followed->count = run_blocks(flow) ? count : 0;
    forget_moved_stack_pointers(followed->accesses, followed->count);
}

static uint32_t kept_registers(const struct arch *arch, const struct language *language)
{
    return register_bit(arch->stack_pointer) |
           (language->keeps_no_registers ? register_bit(arch->frame_pointer) : arch->callee_saved);
}

static int compare_accesses(const void *left, const void *right)
{
    const struct flow_access *a = left, *b = right;
    return COMPARE(a->instruction, b->instruction);
}

const struct flow_access *flow_access_with(struct binary_address instruction, Dwarf_Die *function,
                                           unsigned argument, enum flow_typing typing)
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
    const struct function_key key = {binary, start, argument, typing};
    struct followed_function *followed = map_insert(functions, struct followed_function, &key);
    if (functions->count > known && binary->file && end - start <= FLOW_MAX_CODE_SIZE) {
        struct function_flow flow = {
            .function = {.binary = binary,
                         .arch = arch_of_machine(binary->file->header.e_machine),
                         .start = start,
                         .argument = argument,
                         .is_entry = ranges == 1,
                         .is_untyped = typing == FLOW_UNTYPED}};
        flow.function.kept_registers = kept_registers(flow.function.arch, die_language(function));
        const uint8_t *code = elf_file_bytes(binary->file, start, end - start);
        if (code && flow.function.arch->decode)
            decode_steps(&flow, code, end - start);
        if (flow.steps.count) {
            read_locations(&flow, function);
            if (typing == FLOW_TYPED && die_language(function)->asserts_types)
                type_assertions_declare(&flow);
            follow(&flow, followed);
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

const struct flow_access *flow_access_at(struct binary_address instruction, Dwarf_Die *function)
{
    const struct elf_file *file = instruction.binary->file;
    unsigned first = file ? arch_of_machine(file->header.e_machine)->first_argument : 0;
    return flow_access_with(instruction, function, first, FLOW_TYPED);
}
