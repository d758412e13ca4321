/*
 * libdw gives the rules for an address, and this file applies them. libdw could do that too,
 * through dwfl_attach_state(), but the recorder unwinds up to 32,000 samples a second while the
 * program runs. On 4,500 samples inside glibc, libdw 0.188 found the same callers and took 2.9
 * times as long (medians of 5.0 and 1.7 microseconds), and 0.3 ms more to set up each process.
 */
#include "symbols/unwind.h"

#include "symbols/process/state.h"
#include "symbols/source.h"
#include "symbols/unwind_expression.h"
#include "symbols/unwind_rules.h"

enum { MOST_LIBRARY_FRAMES = 64 };

struct walk {
    const struct stack_sample *sample;
    struct frame_registers now;
    bool was_interrupted; /* so the ip is that of an instruction, and no return address */
};

static struct walk walk_of(const struct stack_sample *sample)
{
    return (struct walk){.sample = sample, .now = sample->frame, .was_interrupted = true};
}

/* A call may be its function's last instruction, so a return address may be another's. */
static uint64_t instruction_of(const struct walk *walk)
{
    return walk->now.ip - !walk->was_interrupted;
}

static const struct mapping *user_code_at(struct address_space *space, uint64_t address)
{
    const struct mapping *code = address_space_find(space, address);
    return code && code->executable && code->kind != MAPPING_KERNEL ? code : NULL;
}

/* Each frame waits for the last, so this saves the time of a dozen loads in a row. */
static const struct unwind_place *place_at(struct address_space *space, uint64_t address)
{
    struct unwind_place *place = &space->processes->recent_places[address % RECENT_PLACES];
    if (place->address != address || place->space_version != space->version) {
        const struct mapping *code = user_code_at(space, address);
        *place =
            (struct unwind_place){address, space->version, code, unwind_rules_at(code, address)};
    }
    return place;
}

/* Each frame lies above the last. A function may have none while its return address is in a
 * register. */
static bool is_further_out(const struct walk *walk, uint64_t canonical_address)
{
    const struct arch *arch = walk->sample->arch;
    uint64_t stack_pointer = walk->now.registers[arch->stack_pointer];
    bool may_have_none = walk->was_interrupted && arch->return_address < arch->register_count;
    return canonical_address >= stack_pointer + !may_have_none;
}

static bool follow_offsets(struct walk *walk, const struct unwind_rules *rules)
{
    const struct arch *arch = rules->arch;
    uint64_t *registers = walk->now.registers;
    uint64_t canonical_address = registers[rules->base_register] + (uint64_t)rules->base_offset;
    if (!is_further_out(walk, canonical_address))
        return false;
    walk->now.ip = 0;
    for (size_t i = 0; i < rules->saved_count; i++) {
        const struct saved_register *saved = &rules->saved[i];
        uint64_t slot = canonical_address + (uint64_t)(int64_t)saved->offset;
        uint64_t *value =
            saved->number < arch->register_count ? &registers[saved->number] : &walk->now.ip;
        /* An epilogue has popped the register, but compilers leave the rule that says it is saved.
         */
        if (slot >= registers[arch->stack_pointer] && !stack_sample_read(walk->sample, slot, value))
            *value = 0;
    }
    if (arch->return_address < arch->register_count)
        walk->now.ip = registers[arch->return_address];
    registers[arch->stack_pointer] = canonical_address;
    return true;
}

static uint64_t restore(const struct rule_context *frame, struct unwind_expression rule,
                        unsigned number)
{
    if (rule.count)
        return unwind_evaluate(frame, rule.operations, rule.count, true);
    return number < frame->sample->arch->register_count ? frame->now->registers[number] : 0;
}

static bool follow_expressions(struct walk *walk, const struct unwind_rules *rules)
{
    const struct arch *arch = rules->arch;
    const struct full_rules *full = rules->full;
    struct rule_context frame = {walk->sample, &walk->now, 0};
    if (!full->canonical_address.count)
        return false;
    frame.canonical_address = unwind_evaluate(&frame, full->canonical_address.operations,
                                              full->canonical_address.count, false);
    /* A signal handler may have a stack of its own. */
    if (!rules->is_signal_frame && !is_further_out(walk, frame.canonical_address))
        return false;
    struct frame_registers caller = {
        .ip = restore(&frame, full->return_address, arch->return_address)};
    for (unsigned i = 0; i < arch->register_count; i++)
        caller.registers[i] = restore(&frame, full->registers[i], i);
    caller.registers[arch->stack_pointer] = frame.canonical_address;
    walk->now = caller;
    return true;
}

/* For code without rules, such as a JIT's: the frame pointer leads to its own old value and the
 * return address. */
static bool follow_frame_pointer(struct walk *walk)
{
    const struct arch *arch = walk->sample->arch;
    uint64_t *registers = walk->now.registers, frame = registers[arch->frame_pointer];
    if (frame < registers[arch->stack_pointer] || frame % sizeof(frame))
        return false;
    registers[arch->stack_pointer] = frame + 2 * sizeof(frame);
    return stack_sample_read(walk->sample, frame, &registers[arch->frame_pointer]) &&
           stack_sample_read(walk->sample, frame + sizeof(frame), &walk->now.ip);
}

/* Makes the frame its caller's. `rules` may be NULL. */
static bool step_out(struct walk *walk, const struct unwind_rules *rules)
{
    if (rules && (rules->is_outermost || rules->arch != walk->sample->arch))
        return false;
    bool stepped = !rules        ? follow_frame_pointer(walk)
                   : rules->full ? follow_expressions(walk, rules)
                                 : follow_offsets(walk, rules);
    walk->now.ip &= ~walk->sample->arch->signature_bits;
    walk->was_interrupted = rules && rules->is_signal_frame;
    return stepped && walk->now.ip;
}

bool unwind_to_caller(const struct mapping *code, const struct stack_sample *sample,
                      struct frame_registers *caller)
{
    const struct arch *arch = sample->arch;
    const struct unwind_rules *rules = unwind_rules_at(code, sample->frame.ip);
    struct walk walk = walk_of(sample);
    if (!rules || !rules->restores_registers || !step_out(&walk, rules))
        return false;
    *caller = walk.now;
    for (unsigned i = 0; i < arch->register_count; i++)
        if (i != arch->stack_pointer && !(arch->callee_saved >> i & 1))
            caller->registers[i] = 0;
    return true;
}

uint64_t unwind_to_user_code(struct address_space *space, const struct stack_sample *sample)
{
    struct walk walk = walk_of(sample);
    for (int depth = 0; depth < MOST_LIBRARY_FRAMES; depth++) {
        uint64_t address = instruction_of(&walk);
        const struct mapping *code = user_code_at(space, address);
        if (!code)
            break;
        if (!source_is_library(code, address))
            return depth ? address + 1 : 0;
        const struct unwind_rules *rules = place_at(space, address)->rules;
        if (!rules || !step_out(&walk, rules))
            break;
    }
    return 0;
}

bool unwind_stack(struct address_space *space, const struct stack_sample *sample,
                  address_vector *addresses)
{
    struct walk walk = walk_of(sample);
    vector_push(addresses, walk.now.ip);
    const struct unwind_place *place = place_at(space, walk.now.ip);
    for (size_t depth = 1;
         place->code && depth < UNWIND_MOST_FRAMES && step_out(&walk, place->rules); depth++) {
        place = place_at(space, instruction_of(&walk));
        if (place->code)
            vector_push(addresses, place->address + 1);
    }
    return place->rules && place->rules->is_outermost;
}
