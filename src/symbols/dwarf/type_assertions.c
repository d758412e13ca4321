#include "symbols/dwarf/type_assertions.h"

#include "symbols/dwarf/type_descriptors.h"

enum { WORD = sizeof(uint64_t), FURTHEST_STEP = 32 };

struct assertion {
    struct function_flow *flow;
    struct step *branch, *success;
    struct flow_value pointer;
};

static const struct instruction *code_of(const struct step *step)
{
    return &step->code.instruction;
}

static bool sets(const struct step *step, unsigned number)
{
    return instruction_calls(code_of(step)) ||
           code_of(step)->changed_registers & register_bit(number);
}

/* Whether the only way to a step is from the one before. The first step has none before it. */
static bool follows_on(const struct function_flow *flow, const struct step *step)
{
    return step > flow->steps.items && !step->jumps_here && step_runs_on(step - 1);
}

/* The step that last set a register, or else the earliest that surely came before `step`. */
static struct step *origin_of(const struct function_flow *flow, struct step *step, unsigned number)
{
    for (int i = 0; i < FURTHEST_STEP && follows_on(flow, step); i++)
        if (sets(--step, number))
            break;
    return step;
}

static bool is_kept(const struct step *first, const struct step *end, unsigned number)
{
    while (first < end && !sets(first, number))
        first++;
    return first >= end;
}

static bool loads_word(const struct step *step)
{
    const struct instruction *code = code_of(step);
    return code->operation == OP_MOVE && code->right == OPERAND_MEMORY &&
           code->result < MAX_REGISTERS && code->memory->size == WORD;
}

static bool loads_word_after(const struct step *step, const struct memory_operand *first)
{
    const struct memory_operand *own = code_of(step)->memory;
    return loads_word(step) && own->base == first->base && own->index == first->index &&
           own->scale == first->scale && own->relative == first->relative &&
           own->displacement == first->displacement + WORD;
}

static bool keeps_address(const struct step *first, const struct step *end,
                          const struct memory_operand *memory)
{
    return is_kept(first, end, memory->base) && is_kept(first, end, memory->index);
}

/* The pointer is loaded from beside the type, before the comparison or after it. */
static void declare_loaded(const struct assertion *assertion, struct step *load)
{
    struct function_flow *flow = assertion->flow;
    const struct memory_operand *memory = code_of(load)->memory;
    for (struct step *step = origin_of(flow, load, memory->base); step < assertion->branch; step++)
        if (loads_word_after(step, memory) &&
            keeps_address(MIN(step, load), MAX(step, load), memory) &&
            is_kept(step + 1, assertion->branch, code_of(step)->result))
            step_declare(flow, assertion->success, code_of(step)->result, assertion->pointer);
    if (!keeps_address(load, assertion->branch, memory))
        return;
    const struct step *end = flow->steps.items + flow->steps.count;
    for (struct step *step = assertion->success;
         step + 1 < end && step < assertion->success + FURTHEST_STEP &&
         follows_on(flow, step + 1) && keeps_address(assertion->success, step, memory);
         step++)
        if (loads_word_after(step, memory))
            step_declare(flow, step + 1, code_of(step)->result, assertion->pointer);
}

/* As an argument or a result, the pointer comes in the register after the type's. */
static void declare_passed(const struct assertion *assertion, const struct step *since,
                           unsigned number)
{
    const struct arch *arch = assertion->flow->function.arch;
    for (size_t i = 1; i < arch->go_register_count; i++)
        if (arch->go_registers[i - 1] == number &&
            is_kept(since, assertion->branch, arch->go_registers[i]))
            step_declare(assertion->flow, assertion->success, arch->go_registers[i],
                         assertion->pointer);
}

static void declare_partner(const struct assertion *assertion, struct step *comparison,
                            unsigned type)
{
    const struct function_flow *flow = assertion->flow;
    struct step *origin = type == OPERAND_MEMORY ? comparison : origin_of(flow, comparison, type);
    if (type == OPERAND_MEMORY || (sets(origin, type) && loads_word(origin)))
        declare_loaded(assertion, origin);
    else if (instruction_calls(code_of(origin)))
        declare_passed(assertion, origin + 1, type);
    else if (origin == flow->steps.items && flow->function.is_entry && !sets(origin, type))
        declare_passed(assertion, origin, type);
}

static const struct referent *described_by(const struct function_flow *flow,
                                           struct step *comparison, unsigned number)
{
    const struct instruction *code = code_of(origin_of(flow, comparison, number));
    if (code->operation != OP_LOAD_ADDRESS || code->result != number || !code->memory->relative)
        return NULL;
    return referent_of_type(pointer_target_type(
        flow->function.binary, memory_fixed_part(code->memory, flow->function.start)));
}

/* NULL if other code leads there too. Descriptors are compared for nothing but equality. */
static struct step *step_if_equal(const struct function_flow *flow, struct step *branch)
{
    const struct arch *arch = flow->function.arch;
    const struct flags equal = arch->flags_after(code_of(branch - 1), &(struct calculation){0});
    enum answer jumps = arch->condition_holds(code_of(branch)->condition, equal);
    struct step *target = branch->target;
    if (jumps == ANSWER_NO)
        return follows_on(flow, branch + 1) ? branch + 1 : NULL;
    bool is_only_way = target && target > flow->steps.items && target->jumps_here == 1 &&
                       !step_runs_on(target - 1);
    return jumps == ANSWER_YES && is_only_way ? target : NULL;
}

void type_assertions_declare(struct function_flow *flow)
{
    for (size_t i = 1; i + 1 < flow->steps.count; i++) {
        struct step *branch = &flow->steps.items[i], *comparison = branch - 1;
        const struct instruction *code = code_of(comparison);
        if (code_of(branch)->flow != FLOW_BRANCHES || !follows_on(flow, branch) ||
            code->operation != OP_SUBTRACT || code->result != OPERAND_NONE || code->width != WORD)
            continue;
        const unsigned sides[] = {code->left, code->right};
        for (size_t side = 0; side < ARRAY_LENGTH(sides); side++) {
            const struct referent *referent = described_by(flow, comparison, sides[side]);
            struct step *success = referent ? step_if_equal(flow, branch) : NULL;
            if (success)
                declare_partner(
                    &(struct assertion){flow, branch, success, flow_pointer(referent, 0)},
                    comparison, sides[!side]);
        }
    }
}
