/* Finds the address of the stalled instruction, or a stand-in, and picks the accesses near it. */
#include "source/timer/touches.h"

#include "source/timer/future.h"
#include "source/timer/history.h"
#include "source/timer/loops.h"

static struct touch touch_of(const struct step *step, size_t operand_index)
{
    const struct node *node = step->at.node;
    const struct memory_operand *memory = &node->instruction.memory[operand_index];
    const struct operand_effect *operand = &step->effect.operands[operand_index];
    struct touch touch = {
        .ip = position_address(step->at),
        .size = memory->size,
        .reads = memory->reads,
        .writes = memory->writes,
        .atomic = node->instruction.atomic,
        .repeated = loop_keeps_address(node, memory),
    };
    touch.address = operand->known ? operand->address : (uint64_t)memory->displacement;
    touch.has_base = memory->base < MAX_REGISTERS && !memory->thread_local;
    if (touch.has_base) {
        touch.base_register = operand->known ? operand->base_register : memory->base;
        touch.base_value = operand->known ? operand->base_value : 0;
    }
    return touch;
}

static bool has_address(const struct step *step)
{
    return step->at.node->instruction.access_count && step->effect.operands[0].known;
}

/* `unproven` counts the first touches that have no true address, and so stand for no other. */
struct collection {
    const struct trace *trace;
    struct timer_sample *sample;
    size_t unproven;
};

static void keep(const struct collection *collection, struct touch touch)
{
    struct timer_sample *sample = collection->sample;
    for (struct touch *kept = sample->touches + collection->unproven;
         kept < sample->touches + sample->touch_count; kept++) {
        if (kept->address == touch.address && kept->size >= touch.size &&
            kept->reads >= touch.reads && kept->writes >= touch.writes) {
            kept->repeated |= kept->ip == touch.ip && touch.repeated;
            return;
        }
    }
    if (sample->touch_count < TIMER_MAX_TOUCHES)
        sample->touches[sample->touch_count++] = touch;
}

/* Whether the run of the same instruction before this step had the same address. */
static bool repeats_address(const struct trace *trace, const struct step *step)
{
    for (const struct step *earlier = step; earlier-- > trace->steps + trace->first;)
        if (earlier->at.node == step->at.node)
            return has_address(earlier) &&
                   earlier->effect.operands[0].address == step->effect.operands[0].address;
    return false;
}

/* Keeps a step's stores, or else its loads. */
static void keep_step(const struct collection *collection, size_t index, bool stores, bool awaited)
{
    const struct step *step = &collection->trace->steps[index];
    const struct instruction *instruction = &step->at.node->instruction;
    for (size_t i = 0; i < instruction->access_count; i++) {
        const struct operand_effect *operand = &step->effect.operands[i];
        if (instruction->memory[i].writes != stores || !operand->known ||
            trace_is_own_frame(collection->trace, &instruction->memory[i], operand->address))
            continue;
        struct touch touch = touch_of(step, i);
        touch.awaited = awaited && !touch.atomic;
        touch.repeated =
            touch.repeated || (index >= TRACE_NOW && repeats_address(collection->trace, step));
        keep(collection, touch);
    }
}

/* Keeps the stores before the step at `end`. A fence waits for those since the atomic before it. */
static void keep_earlier_stores(const struct collection *collection, size_t end, bool awaited)
{
    for (size_t i = end; i-- > collection->trace->first;) {
        awaited &= !collection->trace->steps[i].at.node->instruction.atomic;
        keep_step(collection, i, true, awaited);
    }
}

static size_t first_turn_end(const struct trace *trace, size_t end)
{
    size_t index = TRACE_NOW + 1;
    while (index < end && trace->steps[index].at.node != trace->steps[TRACE_NOW].at.node)
        index++;
    return MIN(index, end);
}

/* They may not all fit. So stores come before loads, and a loop's first turn before its later ones.
 */
static void keep_nearby(const struct collection *collection, const struct history *history,
                        size_t end)
{
    const struct trace *trace = collection->trace;
    const struct node *fenced_loop = history->waits_for_stores && history->stalled < TRACE_NOW
                                         ? trace->steps[history->stalled].at.node->loop
                                         : NULL;
    keep_earlier_stores(collection, history->stalled, history->waits_for_stores);
    for (size_t first = history->stalled, last = first_turn_end(trace, end); first < end;
         first = last, last = end) {
        /* In a loop, the stores after a fence are also those before its next turn. */
        for (size_t i = first; i < last; i++)
            keep_step(collection, i, true,
                      fenced_loop && trace->steps[i].at.node->loop == fenced_loop);
        for (size_t i = first; i < last; i++)
            keep_step(collection, i, false, false);
        for (size_t i = history->stalled; first == history->stalled && i-- > trace->first;)
            keep_step(collection, i, false, false);
    }
}

/* Marks the steps that the stalled one's address depends on. */
static void mark_wanted(struct trace *trace, size_t stalled)
{
    uint32_t wanted = memory_registers(trace->steps[stalled].at.node->instruction.memory);
    for (size_t i = stalled; i > trace->first && (wanted &= ~trace->before[i].known_registers);
         i--) {
        struct step *step = &trace->steps[i - 1];
        const struct instruction *instruction = &step->at.node->instruction;
        if (!(instruction->changed_registers & wanted))
            continue;
        step->wanted = true;
        wanted &= ~instruction->changed_registers;
        wanted |= register_bit(instruction->right) | register_bit(instruction->addend);
        if (instruction->operation > OP_LOAD_ADDRESS)
            wanted |= register_bit(instruction->left);
        if (instruction->memory_count || instruction->operation == OP_LOAD_ADDRESS)
            wanted |= memory_registers(instruction->memory);
    }
}

static bool is_mapped(const struct trace *trace, uint64_t address)
{
    const struct thread *thread = trace->interrupt->query.thread;
    return !thread || address_space_find(thread->space, address);
}

static bool replays_with(struct trace *trace, size_t stalled, enum trust trust)
{
    const struct step *step = &trace->steps[stalled];
    trace->least_trust = trust;
    return trace_replay(trace) && has_address(step) &&
           is_mapped(trace, step->effect.operands[0].address);
}

/* Replays with recalled values, and returns how far the touch that this gives can be trusted. */
static enum trust recall_address(struct trace *trace, size_t stalled, struct touch *touch)
{
    mark_wanted(trace, stalled);
    if (replays_with(trace, stalled, TRUST_STEADY)) {
        *touch = touch_of(&trace->steps[stalled], 0);
        return TRUST_STEADY;
    }
    bool found = replays_with(trace, stalled, TRUST_KIND);
    if (found)
        *touch = touch_of(&trace->steps[stalled], 0);
    replays_with(trace, stalled, TRUST_NONE);
    return found ? TRUST_KIND : TRUST_NONE;
}

static bool find_next_execution(const struct trace *trace, const struct node *node,
                                struct touch *touch)
{
    for (const struct step *step = trace->steps + TRACE_NOW; step < trace->steps + trace->end;
         step++) {
        if (step->at.node == node && has_address(step) &&
            is_mapped(trace, step->effect.operands[0].address)) {
            *touch = touch_of(step, 0);
            return true;
        }
    }
    return false;
}

/* Nobody contends for constants, so where an index is gone, the start of their table stands in. */
static bool find_constant_table(const struct trace *trace, const struct step *step,
                                struct touch *touch)
{
    const struct memory_operand *memory = step->at.node->instruction.memory;
    const struct cpu_state *state = &trace->before[step - trace->steps];
    const struct thread *thread = trace->interrupt->query.thread;
    bool has_base = memory->base < MAX_REGISTERS;
    if (!thread || memory->index >= MAX_REGISTERS || memory->thread_local ||
        memory->base == OPERAND_OTHER ||
        (has_base && !(state->known_registers & register_bit(memory->base))))
        return false;
    *touch = touch_of(step, 0);
    touch->base_value = has_base ? state->registers[memory->base] : 0;
    touch->address = touch->base_value + (uint64_t)memory->displacement;
    const struct mapping *table = address_space_find(thread->space, touch->address);
    return table && table->kind == MAPPING_FILE && !table->writable && !table->shared;
}

/* Only an instruction that overwrites its own address will ever need a stand-in. */
static void share_touches(const struct trace *trace, size_t end)
{
    for (const struct step *step = trace->steps + trace->first; step < trace->steps + end; step++) {
        const struct instruction *instruction = &step->at.node->instruction;
        if (has_address(step) &&
            instruction->changed_registers & memory_registers(instruction->memory)) {
            struct touch touch = touch_of(step, 0);
            recall_saw_touch(&trace->interrupt->query, &touch);
        }
    }
}

static bool is_supported(const struct memory_operand *memory)
{
    return memory->base != OPERAND_OTHER && memory->index != OPERAND_OTHER;
}

/* `trust` tells what recalled values gave, and the sample's first touch holds that. */
static void charge(const struct trace *trace, const struct step *stalled, enum trust trust,
                   struct timer_sample *sample)
{
    const struct recall_query *query = &trace->interrupt->query;
    struct touch *touch = sample->touches;
    sample->touch_count = 1;
    if (has_address(stalled)) {
        sample->finding = TIMER_ACCESS;
        *touch = touch_of(stalled, 0);
    } else if (find_next_execution(trace, stalled->at.node, touch) || trust == TRUST_KIND ||
               (recall_touch(query, position_address(stalled->at), touch) &&
                is_mapped(trace, touch->address)) ||
               find_constant_table(trace, stalled, touch)) {
        sample->finding = TIMER_STAND_IN;
        touch->repeated = false;
    } else {
        sample->finding = TIMER_NO_ADDRESS;
        sample->cause = is_supported(stalled->at.node->instruction.memory) ? UNDECODED_REGISTER_LOST
                                                                           : UNDECODED_UNSUPPORTED;
        *touch = touch_of(stalled, 0);
    }
}

/* Steps that may not have run prove nothing, but an address that a loop's next turn uses
 * too. */
static void drop_guessed_steps(struct trace *trace, struct history *history, size_t end,
                               struct timer_sample *sample)
{
    const struct step *stalled = &trace->steps[history->stalled];
    bool is_proven = sample->touch_count && sample->touches[0].repeated;
    for (const struct step *step = trace->steps + TRACE_NOW; step < trace->steps + end; step++)
        is_proven |= step->at.node == stalled->at.node && repeats_address(trace, step);
    if (sample->finding == TIMER_ACCESS && !is_proven)
        sample->finding = TIMER_STAND_IN;
    trace->first = history->stalled = TRACE_NOW;
}

static bool may_stall(const struct instruction *instruction)
{
    return instruction->access_count || instruction->fence;
}

/*
 * The history charges the last instruction. That is wrong for a kind that this CPU interrupts
 * before it is done. Returns whether the next instruction is such a one, and is to be charged
 * instead.
 */
static bool charges_next(struct trace *trace, struct history *history)
{
    struct landings landings = trace->interrupt->landings;
    const struct instruction *next = &trace->interrupt->next.node->instruction;
    const struct instruction *last =
        history->stalled < TRACE_NOW ? &trace->steps[history->stalled].at.node->instruction : NULL;
    bool last_may_stall = last && may_stall(last);
    if (last_may_stall && landing_of(landings, last) != LANDS_ON)
        return false;
    enum landing landing = landing_of(landings, next);
    /* A repeated instruction that gets this far has no turn left, and accesses nothing. */
    bool is_next =
        may_stall(next) && !next->repeats && (landing == LANDS_ON || landing == LANDS_ON_OR_AFTER);
    if (is_next || last_may_stall || (history->ambiguous && landings.plain == LANDS_ON)) {
        trace->first = history->is_guess ? TRACE_NOW : trace->first;
        *history =
            (struct history){.stalled = TRACE_NOW, .waits_for_stores = is_next && next->fence};
    }
    return is_next;
}

const struct node *interrupt_find_touches(const struct interrupt *interrupt,
                                          struct timer_sample *sample)
{
    struct trace trace;
    trace_init(&trace, interrupt);

    /* A repeated instruction is interrupted in its middle, and is itself the one to charge. */
    bool resumes = future_resumes_repetition(interrupt);
    struct history history =
        resumes ? (struct history){.stalled = TRACE_NOW} : history_trace(&trace);
    resumes = resumes || charges_next(&trace, &history);
    const struct step *stalled =
        resumes || history.stalled < TRACE_NOW ? &trace.steps[history.stalled] : NULL;
    trace_share_values(&trace);

    bool is_lost =
        stalled && !resumes && stalled->at.node->instruction.access_count && !has_address(stalled);
    enum trust trust =
        is_lost ? recall_address(&trace, history.stalled, sample->touches) : TRUST_NONE;
    trace.least_trust = TRUST_STEADY;
    size_t certain_end =
        future_trace(&trace, is_lost && trust != TRUST_STEADY ? stalled->at.node : NULL);
    share_touches(&trace, certain_end);

    sample->touch_count = 0;
    sample->waits_for_stores = history.waits_for_stores;
    sample->finding = history.ambiguous ? TIMER_UNDECODED : TIMER_NO_ACCESS;
    sample->cause = history.ambiguous ? UNDECODED_AMBIGUOUS : UNDECODED_UNTOLD;
    if (stalled && stalled->at.node->instruction.access_count)
        charge(&trace, stalled, trust, sample);
    if (landings_are_unknown(interrupt->landings)) {
        sample->finding = timer_sample_charges(sample) ? sample->finding : TIMER_UNDECODED;
        sample->cause = UNDECODED_LANDING;
    }
    if (history.is_guess)
        drop_guessed_steps(&trace, &history, certain_end, sample);
    keep_nearby(&(struct collection){&trace, sample, sample->finding > TIMER_ACCESS}, &history,
                certain_end);
    return stalled ? stalled->at.node : NULL;
}

void interrupt_add_awaited_stores(const struct interrupt *call, struct timer_sample *sample)
{
    struct trace trace;
    trace_init(&trace, call);
    if (!history_trace(&trace).is_guess)
        keep_earlier_stores(&(struct collection){&trace, sample, sample->finding > TIMER_ACCESS},
                            TRACE_NOW, true);
}
