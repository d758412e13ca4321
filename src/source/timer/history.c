/*
 * Where several ways lead to an instruction, each is tried: it is traced some steps further back
 * and replayed, and dropped if that contradicts the sample.
 */
#include "source/timer/history.h"

#include "recording/header.h"
#include "source/timer/loops.h"

enum {
    MAX_WAYS = 16,
    LONGEST_WRAPPER = 32, /* in instructions */
    TRIAL_STEPS = 8,
    DEEPEST_TRIAL = 12, /* further back, a join is not worth the time that trials take */

    /*
     * A way is rare if samples have shown another at least COMMON_TIMES times, and RARITY times as
     * often. That outweighs even a stall on the rare way that costs as much as a hundred
     * instructions.
     */
    COMMON_TIMES = 16,
    RARITY = 256,

    /* An atomic instruction takes so long that, against a way with no access, it counts more. */
    ATOMIC_WEIGHT = 16,
};

/* A way into an instruction. */
struct way {
    struct code_position
        from; /* the instruction that ran last; without a node if it is not known */
    struct node
        *via; /* the same, but after a return it is the call; NULL if it is in another function */
    bool accesses; /* its last instruction does, outside of its own frame */

    /* That access, or else one just before a jump that ends the way. Unknown if there is none. */
    struct operand_effect operand;
    bool writes;

    /* Its latest access, as far back as a trial goes. Unknown if there is none. */
    struct operand_effect latest;
};

struct ways {
    struct way items[MAX_WAYS];
    size_t count;
    bool overflows;
};

static struct code_position earliest(const struct trace *trace)
{
    return trace->first == TRACE_NOW ? trace->interrupt->next : trace->steps[trace->first].at;
}

static bool is_traceable(const struct way *way)
{
    return way->from.node;
}

static void add_way(struct ways *ways, struct code_position from, struct node *via)
{
    ways->overflows |= ways->count == MAX_WAYS;
    if (!ways->overflows)
        ways->items[ways->count++] = (struct way){.from = from, .via = via};
}

/* The instruction that ran last when a thread goes on after the one at `at`. */
static struct code_position end_of(const struct trace *trace, struct code_position at)
{
    const struct instruction *instruction = &at.node->instruction;
    if (!instruction_calls(instruction))
        return at;
    struct code_position callee = {0};
    if (instruction->flow == FLOW_CALLS)
        callee = trace_find_code(trace, at.start + instruction->destination);
    return (struct code_position){callee.node ? callee.node->only_return : NULL, callee.start};
}

/* A jump through a register leaves its destination there. So does any return through one. */
static bool was_jumped_to(const struct cpu_state *state, struct code_position to)
{
    const struct arch *arch = state->arch;
    for (uint32_t known = state->known_registers & ~register_bit(arch->return_address); known;
         known &= known - 1)
        if (state->registers[__builtin_ctz(known)] == position_address(to))
            return true;
    return false;
}

/* A short function may end in a jump to another. Returns that jump, if it is the only one. */
static struct code_position tail_call(struct code_position from, uint64_t entry)
{
    struct code_position found = {.start = from.start};
    if (!from.node || from.node->instruction.offset)
        return found;
    for (struct node *node = from.node; node < from.node + LONGEST_WRAPPER; node++) {
        const struct instruction *instruction = &node->instruction;
        bool jumps =
            instruction->flow == FLOW_JUMPS && from.start + instruction->destination == entry;
        if (jumps && found.node)
            break;
        found.node = jumps ? node : found.node;
        if (node->is_last)
            return found;
    }
    return (struct code_position){0};
}

/* At a function's entry, the return address shows the call. */
static struct code_position call_into(const struct trace *trace, struct code_position entry)
{
    const struct cpu_state *state = &trace->before[trace->first];
    const struct arch *arch = state->arch;
    uint64_t address;
    if (arch->return_address < arch->register_count) {
        if (!state_knows(state, arch->return_address))
            return (struct code_position){0};
        address = state->registers[arch->return_address];
    } else if (!state_knows(state, arch->stack_pointer) ||
               !trace_stack_word(trace, state->registers[arch->stack_pointer], &address)) {
        return (struct code_position){0};
    }
    struct code_position call = trace_find_code(trace, address);
    if (!call.node || !call.node->follows)
        return (struct code_position){0};
    const struct instruction *instruction = &(--call.node)->instruction;
    if (instruction->flow != FLOW_CALLS)
        return (struct code_position){0};
    uint64_t callee = call.start + instruction->destination;
    return callee == position_address(entry)
               ? call
               : tail_call(trace_find_code(trace, callee), position_address(entry));
}

static bool flags_allow(const struct trace *trace, const struct node *from, const struct node *to)
{
    return from->instruction.flow != FLOW_BRANCHES || from->target == from + 1 ||
           state_takes_branch(&trace->before[trace->first], &from->instruction) !=
               (from->target == to ? ANSWER_NO : ANSWER_YES);
}

static void find_ways(const struct trace *trace, struct ways *ways)
{
    struct code_position to = earliest(trace);
    struct node *node = to.node;
    ways->count = 0;
    ways->overflows = false;
    if (node->has_pointer_jumps && was_jumped_to(&trace->before[trace->first], to)) {
        add_way(ways, (struct code_position){0}, NULL);
        if (node->loop != node)
            return;
    }
    if (node->follows && flags_allow(trace, node - 1, node))
        add_way(ways, end_of(trace, (struct code_position){node - 1, to.start}), node - 1);
    for (struct node *jump = node->first_jump; jump; jump = jump->next_jump)
        if (flags_allow(trace, jump, node) && !(node->follows && jump == node - 1))
            add_way(ways, (struct code_position){jump, to.start}, jump);
    if (!node->instruction.offset || (!node->follows && !node->first_jump))
        add_way(ways, call_into(trace, to), NULL);
}

static void step_back(struct trace *trace, struct code_position from)
{
    trace_prepend(trace, from, &trace->before[trace->first]);
}

/* Before an instruction that repeats, its registers are not known. */
static bool can_go_back(const struct trace *trace, size_t limit)
{
    return trace->first > limit &&
           (trace->first == TRACE_NOW || !earliest(trace).node->instruction.repeats);
}

/* Goes back for as long as there is only one way. Returns false if it came to where there is none.
 */
static bool follow_only_way(struct trace *trace, size_t limit, struct ways *ways)
{
    for (ways->count = 0; can_go_back(trace, limit); ways->count = 0) {
        find_ways(trace, ways);
        if (ways->count != 1 || !is_traceable(ways->items))
            return ways->count;
        step_back(trace, ways->items[0].from);
    }
    return true;
}

static size_t stalled_step(const struct trace *trace, size_t last)
{
    return last > trace->first && trace->steps[last].at.node->fused ? last - 1 : last;
}

static bool accesses_beyond_frame(const struct trace *trace, const struct step *step)
{
    const struct instruction *instruction = &step->at.node->instruction;
    const struct operand_effect *operand = step->effect.operands;
    return instruction->access_count &&
           !(operand->known && trace_is_own_frame(trace, instruction->memory, operand->address));
}

/* Returns false if the way contradicts the sample. The trace's steps are left as they were. */
static bool try_way(struct trace *trace, struct way *way)
{
    if (!is_traceable(way))
        return true;
    size_t first = trace->first;
    struct ways further;
    step_back(trace, way->from);
    bool fits = follow_only_way(trace, first > TRIAL_STEPS ? first - TRIAL_STEPS : 0, &further) &&
                trace_replay(trace);
    const struct step *last = &trace->steps[stalled_step(trace, first - 1)];
    way->accesses = accesses_beyond_frame(trace, last);
    if (last->at.node->instruction.flow == FLOW_JUMPS && last > trace->steps + trace->first)
        last--;
    if (accesses_beyond_frame(trace, last)) {
        way->operand = last->effect.operands[0];
        way->writes = last->at.node->instruction.memory->writes;
    }
    while (last > trace->steps + trace->first && !accesses_beyond_frame(trace, last))
        last--;
    if (accesses_beyond_frame(trace, last))
        way->latest = last->effect.operands[0];
    trace->first = first;
    return fits;
}

static void drop_way(struct ways *ways, size_t index)
{
    ways->items[index] = ways->items[--ways->count];
}

static void try_ways(struct trace *trace, struct ways *ways)
{
    for (size_t i = ways->count; i--;)
        if (!try_way(trace, &ways->items[i]))
            drop_way(ways, i);
}

/* By one thread, or without a query by all. */
static uint64_t times_taken(const struct way *way, const struct node *to,
                            const struct recall_query *query)
{
    if (!way->via)
        return 0;
    const uint32_t *times = &way->via->times_left[way->via + 1 != to];
    return query ? recall_way(query, times) : *times;
}

static void drop_rare_ways(struct ways *ways, const struct node *to,
                           const struct recall_query *query)
{
    uint64_t most = 0, most_weighted = 0;
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++) {
        uint64_t times = times_taken(way, to, query);
        bool is_atomic = way->accesses && way->from.node->instruction.atomic;
        most = MAX(most, times);
        most_weighted = MAX(most_weighted, is_atomic ? ATOMIC_WEIGHT * times : times);
    }
    for (size_t i = ways->count; i--;)
        if (ways->items[i].via &&
            (ways->items[i].accesses ? most : most_weighted) >=
                COMMON_TIMES + RARITY * times_taken(&ways->items[i], to, query))
            drop_way(ways, i);
}

/* Of two ways that are equally common, one that ends in an access is likelier to be interrupted. */
static void keep_commonest_way(struct ways *ways, const struct node *to)
{
    const struct way *first = &ways->items[0], *second = &ways->items[1];
    while (ways->count > 1) {
        int order = COMPARE(times_taken(first, to, NULL), times_taken(second, to, NULL));
        drop_way(ways, order ? order > 0 : first->accesses);
    }
}

static bool is_from_inside(const struct way *way, struct code_position head)
{
    return way->via && loop_holds(head.node, way->via);
}

/* At a loop's head, its own instructions are far more likely than a way in that cannot stall. */
static void drop_ways_into_loop(struct ways *ways, struct code_position to)
{
    size_t inside = 0;
    for (size_t i = 0; i < ways->count; i++) {
        if (is_from_inside(&ways->items[i], to))
            inside++;
        else if (ways->items[i].accesses)
            return;
    }
    for (size_t i = ways->count; inside && i--;)
        if (!is_from_inside(&ways->items[i], to))
            drop_way(ways, i);
}

static bool any_accesses(const struct ways *ways)
{
    for (size_t i = 0; i < ways->count; i++)
        if (ways->items[i].accesses)
            return true;
    return ways->overflows;
}

static bool all_access_the_same(const struct ways *ways)
{
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++)
        if (!way->operand.known || way->writes != ways->items[0].writes ||
            way->operand.address != ways->items[0].operand.address)
            return false;
    return !ways->overflows;
}

/* Then the thread has just used that line, whichever way it came. */
static bool all_access_one_line(const struct ways *ways)
{
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++)
        if (!way->latest.known ||
            (way->latest.address ^ ways->items[0].latest.address) >= USUAL_LINE_SIZE)
            return false;
    return true;
}

/*
 * Then the choice decides between true and false sharing, and the counts must not make it. A stall
 * before a jump counts for its way, while one right before the join can count for none.
 */
static bool all_write_one_line_apart(const struct ways *ways)
{
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++)
        if (!way->writes)
            return false;
    return all_access_one_line(ways) && !all_access_the_same(ways);
}

/* The first load of a line is the one that waits for it, and a store hardly waits at all. */
static void keep_first_load(struct ways *ways)
{
    const struct way *first = &ways->items[0], *second = &ways->items[1];
    while (ways->count > 1) {
        int order = COMPARE(!first->accesses, !second->accesses) ?: COMPARE(first->writes, second->writes) ?: COMPARE(position_address(first->from), position_address(second->from));
        drop_way(ways, order < 0);
    }
}

/* Whether the trace, which starts at a loop's head, leaves the loop. A call from it does not. */
static bool loop_has_ended(const struct trace *trace, const struct node *head)
{
    int depth = 0;
    for (size_t i = trace->first; i < TRACE_NOW; i++) {
        const struct node *node = trace->steps[i].at.node;
        if (!depth && !loop_holds(head, node))
            return true;
        depth += instruction_calls(&node->instruction) - (node->instruction.flow == FLOW_RETURNS);
    }
    return !depth && !loop_holds(head, trace->interrupt->next.node);
}

/* A loop that has ended was entered at some time. */
static bool leave_ended_loop(struct trace *trace, const struct ways *ways)
{
    struct code_position head = earliest(trace);
    const struct way *entry = NULL;
    if (head.node->loop != head.node || !loop_has_ended(trace, head.node))
        return false;
    for (const struct way *way = ways->items; way < ways->items + ways->count; way++) {
        if (is_from_inside(way, head))
            continue;
        if (entry || !is_traceable(way))
            return false;
        entry = way;
    }
    if (!entry)
        return false;
    struct cpu_state entered = trace->before[trace->first];
    state_forget(&entered, head.node->loop_changes);
    trace->steps[trace->first].after_gap = true;
    trace_prepend(trace, entry->from, &entered);
    return true;
}

static bool lacks_address(const struct trace *trace)
{
    const struct step *step = &trace->steps[stalled_step(trace, TRACE_NOW - 1)];
    return step->at.node->instruction.access_count && !step->effect.operands[0].known;
}

static void walk_back(struct trace *trace, size_t limit)
{
    struct ways ways;
    while (follow_only_way(trace, limit, &ways) && ways.count > 1 && !ways.overflows) {
        if (TRACE_NOW - trace->first <= DEEPEST_TRIAL && lacks_address(trace) &&
            trace_replay(trace) && lacks_address(trace))
            try_ways(trace, &ways);
        if (ways.count == 1 && is_traceable(ways.items))
            step_back(trace, ways.items[0].from);
        else if (!leave_ended_loop(trace, &ways))
            return;
    }
}

/* A contradiction shows that a step is wrong, as after a jump through a table. The earlier ones go.
 */
static void replay_what_fits(struct trace *trace, size_t stalled)
{
    while (!trace_replay(trace) && trace->first < stalled)
        trace->first += (stalled - trace->first + 1) / 2;
}

enum certainty {
    CERTAIN,
    ALL_BUT_CERTAIN, /* the other ways are rare, or make the same access */
    LIKELY,
};

static enum certainty choose_last_way(struct trace *trace, struct ways *ways)
{
    struct code_position next = trace->interrupt->next;
    find_ways(trace, ways);
    if (ways->count > 1) {
        try_ways(trace, ways);
    } else if (ways->count && is_traceable(ways->items)) {
        step_back(trace, ways->items[0].from);
        if (ways->items[0].from.node->fused)
            step_back(trace, (struct code_position){ways->items[0].from.node - 1, next.start});
        ways->count = trace_replay(trace);
        trace->first = TRACE_NOW;
    }
    if (ways->count <= 1 || ways->overflows)
        return CERTAIN;
    if (!all_write_one_line_apart(ways)) {
        drop_rare_ways(ways, next.node, &trace->interrupt->query);
        drop_rare_ways(ways, next.node, NULL);
    }
    if (all_access_the_same(ways))
        keep_commonest_way(ways, next.node);
    if (ways->count == 1)
        return ALL_BUT_CERTAIN;
    drop_ways_into_loop(ways, next);
    if (all_access_one_line(ways))
        keep_first_load(ways);
    return LIKELY;
}

struct history history_trace(struct trace *trace)
{
    struct history history = {.stalled = TRACE_NOW};
    struct ways ways;
    enum certainty certainty = choose_last_way(trace, &ways);
    if (ways.count != 1 || ways.overflows) {
        /* With no way left, it was a jump through a table, or in a window one from beyond its ends.
         */
        history.ambiguous = ways.count || ways.overflows
                                ? any_accesses(&ways)
                                : trace->interrupt->extent != CODE_FUNCTION;
        return history;
    }
    struct code_position last = ways.items[0].from;
    struct node *via = ways.items[0].via;
    if (certainty == CERTAIN && via)
        trace_count_way(trace, via, trace->interrupt->next.node);
    if (!last.node) {
        history.waits_for_stores = via && via->instruction.fence;
        return history;
    }
    step_back(trace, last);
    if (last.node->fused)
        step_back(trace, (struct code_position){last.node - 1, last.start});
    history.stalled = trace->first;
    history.waits_for_stores = earliest(trace).node->instruction.fence;
    history.is_guess = certainty == LIKELY || trace->interrupt->extent == CODE_EXCERPT;
    bool is_brief = trace->interrupt->hurried && !history.waits_for_stores && !lacks_address(trace);
    if (!history.is_guess || lacks_address(trace))
        walk_back(trace, is_brief ? TRACE_NOW - HURRIED_HISTORY : 0);
    replay_what_fits(trace, history.stalled);
    return history;
}
