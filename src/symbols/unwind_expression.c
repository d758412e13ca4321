#include "symbols/unwind_expression.h"

#include <dwarf.h>

enum { MAX_OPERANDS = 8 };

struct operands {
    uint64_t values[MAX_OPERANDS];
    size_t count;
    bool failed;
};

static void push(struct operands *operands, uint64_t value)
{
    operands->failed |= operands->count == MAX_OPERANDS;
    if (!operands->failed)
        operands->values[operands->count++] = value;
}

static uint64_t pop(struct operands *operands)
{
    operands->failed |= operands->count == 0;
    return operands->failed ? 0 : operands->values[--operands->count];
}

static void push_register(struct operands *operands, const struct rule_context *frame,
                          uint64_t number, uint64_t offset)
{
    /* Where the return address has no register, its column stands for the ip. */
    const struct arch *arch = frame->sample->arch;
    if (number < arch->register_count)
        push(operands, frame->now->registers[number] + offset);
    else if (number == arch->return_address)
        push(operands, frame->now->ip + offset);
    else
        operands->failed = true;
}

static void dereference(struct operands *operands, const struct stack_sample *sample)
{
    uint64_t value = 0;
    operands->failed |= !stack_sample_read(sample, pop(operands), &value);
    push(operands, value);
}

/* Besides plain offsets, these are what PLT entries, signal frames and realigned stacks need. */
static void apply_binary(struct operands *operands, uint8_t atom)
{
    uint64_t right = pop(operands), left = pop(operands);
    if (atom == DW_OP_plus)
        push(operands, left + right);
    else if (atom == DW_OP_minus)
        push(operands, left - right);
    else if (atom == DW_OP_mul)
        push(operands, left * right);
    else if (atom == DW_OP_and)
        push(operands, left & right);
    else if (atom == DW_OP_ge)
        push(operands, (int64_t)left >= (int64_t)right);
    else if (atom == DW_OP_shl && right < 64)
        push(operands, left << right);
    else
        operands->failed = true;
}

static void apply(struct operands *operands, const struct rule_context *frame,
                  const Dwarf_Op *operation)
{
    uint8_t atom = operation->atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31)
        push(operands, atom - DW_OP_lit0);
    else if (atom >= DW_OP_const1u && atom <= DW_OP_consts)
        push(operands, operation->number);
    else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31)
        push_register(operands, frame, atom - DW_OP_breg0, operation->number);
    else if (atom == DW_OP_bregx)
        push_register(operands, frame, operation->number, operation->number2);
    else if (atom == DW_OP_regx)
        push_register(operands, frame, operation->number, 0);
    else if (atom == DW_OP_call_frame_cfa)
        push(operands, frame->canonical_address);
    else if (atom == DW_OP_plus_uconst)
        push(operands, pop(operands) + operation->number);
    else if (atom == DW_OP_deref)
        dereference(operands, frame->sample);
    else if (atom != DW_OP_stack_value)
        apply_binary(operands, atom);
}

uint64_t unwind_evaluate(const struct rule_context *frame, const Dwarf_Op *operations, size_t count,
                         bool is_location)
{
    /* A signal frame has this for each register. libdw puts the CFA first, which goes unused. */
    unsigned base = count == 2 ? (unsigned)operations[1].atom - DW_OP_breg0 : UINT_MAX;
    uint64_t saved;
    if (is_location && base < frame->sample->arch->register_count &&
        stack_sample_read(frame->sample, frame->now->registers[base] + operations[1].number,
                          &saved))
        return saved;
    struct operands operands = {0};
    for (size_t i = 0; i < count; i++)
        apply(&operands, frame, &operations[i]);
    uint8_t last = count ? operations[count - 1].atom : DW_OP_nop;
    if (is_location && last != DW_OP_stack_value && last != DW_OP_regx)
        dereference(&operands, frame->sample);
    return pop(&operands);
}
