#include "analysis/sharing/selection.h"

#include "analysis/sharing/blind_spots.h"
#include "analysis/sharing/concurrence.h"
#include "analysis/sharing/estimate.h"
#include "analysis/sharing/falseness.h"
#include "analysis/sharing/handover.h"
#include "analysis/sharing/objects.h"
#include "symbols/housekeeping.h"

struct selector {
    const struct traffic *traffic;
    struct contention *contention;
    struct selection *selection;
    bool *taken; /* for each line: it is in a finding, or was shown to be harmless */
    double slice_wholes[CONTENTION_MAX_SLICES];
};

void selection_deinit(struct selection *selection)
{
    vector_deinit(&selection->typical_lines);
}

static size_t slice_of(const struct selector *selector, uint64_t time)
{
    return (time - selector->traffic->log->first_time) / selector->contention->slice_ns;
}

static void weigh_slices(struct selector *selector)
{
    const struct access_log *log = selector->traffic->log;
    uint32_t counted = log->source->sees_caches ? access_log_move_flag(log) : USE_SAMPLED;
    vector_each (&selector->traffic->uses, use)
        selector->slice_wholes[slice_of(selector, use->time)] +=
            use->flags & counted ? use->weight : 0;
}

/* Lines that were sampled once have no stalls of their own, so an object's time is scaled down. */
static void fill_timeline(const struct selector *selector, struct line_set lines,
                          const struct estimate *estimate, struct contended_line *found)
{
    const struct traffic *traffic = selector->traffic;
    bool by_time = estimate->counted < estimate->stall / 2;
    double sum = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            each_member (traffic, visit, index) {
                const struct use *use = &traffic->uses.items[index];
                double time = use->flags & USE_SAMPLED ? use->weight : 0;
                double weight = by_time ? time : traffic->states[index].stall;
                found->timeline[slice_of(selector, use->time)] += weight;
                found->hitm += (use->flags & USE_HITM) != 0;
                sum += weight;
            }
        }
    }
    found->hitm = (uint64_t)round((double)found->hitm * traffic->scale);
    for (size_t i = 0; i < selector->contention->slice_count; i++)
        if (found->timeline[i])
            found->timeline[i] =
                fmin(1, found->timeline[i] * estimate->stall / sum / selector->slice_wholes[i]);
}

/* In a large object, a few pairs of samples miss each other's bytes by mere chance. */
static enum verdict verdict_of(struct falseness falseness, bool is_spread)
{
    if (falseness.part < MIXED_PART)
        return VERDICT_TRUE_SHARING;
    if (isnan(falseness.part) || (is_spread && !falseness.interval.low))
        return VERDICT_UNKNOWN;
    return falseness.part > 1 - MIXED_PART ? VERDICT_FALSE_SHARING : VERDICT_MIXED;
}

static void take(struct selector *selector, struct line_set lines)
{
    for (size_t i = 0; i < lines.count; i++)
        selector->taken[lines.items[i]] = true;
}

/* Whether most of the stall is in a language runtime's work on its own data. */
static bool is_runtimes_own(const struct traffic *traffic, struct line_set lines)
{
    double own = 0, all = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            double stall = visit_stall(traffic, visit);
            const struct use *use = &traffic->uses.items[visit_first_use(traffic, visit)];
            const struct access_site *site = access_log_site(traffic->log, use);
            all += stall;
            if (stall && is_housekeeping(site->space, site->code, site->ip, use->address))
                own += stall;
        }
    }
    return own > all / 2;
}

/*
 * Takes over `stalls`. Every runtime contends a little for its own data, which the program cannot
 * lay out. That is a finding only if it alone would keep the run from being clean.
 */
static void add_finding(struct selector *selector, struct line_set lines,
                        const struct estimate *estimate, struct falseness falseness,
                        byte_stall_vector *stalls)
{
    const struct traffic *traffic = selector->traffic;
    double whole = access_log_whole(traffic->log);
    take(selector, lines);
    if (traffic->log->source->timed && estimate->stall < CLEAN_BOUND * estimate->users &&
        is_runtimes_own(traffic, lines)) {
        selector->selection->housekeeping += estimate->stall / estimate->users;
        return;
    }
    struct contended_line *found = vector_push(
        &selector->contention->lines, {
                                          .span = lines.count > 1 ? MAX(estimate->span, 2) : 1,
                                          .verdict = verdict_of(falseness, lines.count > 1),
                                          .may_be_false = falseness.interval.high >= MIXED_PART,
                                          .share = fmin(1, estimate->stall / whole),
                                          .interval = estimate_interval(estimate, whole),
                                          .samples = estimate->samples,
                                          .stalls = *stalls,
                                      });
    *stalls = (byte_stall_vector){0};
    found->may_be_turns = found->verdict == VERDICT_TRUE_SHARING && lines.count == 1 &&
                          handover_is_unwatched(traffic, *lines.items);
    fill_timeline(selector, lines, estimate, found);
    vector_push(&selector->selection->typical_lines, falseness.typical_line);
}

static bool is_sure(const struct estimate *estimate, double whole, double least_share)
{
    return estimate->moves >= LEAST_MOVES && estimate->stall >= least_share * whole &&
           estimate_interval(estimate, whole).low >= least_share / 2;
}

/* A line is judged against the threads that use it, and also against all that shares are of. */
static void try_line(struct selector *selector, uint32_t index)
{
    const struct traffic *traffic = selector->traffic;
    const struct line_set line = {&index, 1};
    if (selector->taken[index] || traffic->lines.items[index].visit_count < LEAST_MOVES)
        return;
    struct estimate estimate = estimate_lines(traffic, line);
    if (!is_sure(&estimate, fmin(estimate.users, access_log_whole(traffic->log)), LEAST_SHARE))
        return;
    AUTO_VECTOR byte_stall_vector stalls = {0};
    struct falseness falseness = falseness_of(traffic, line, &stalls);
    bool may_be_handover =
        !traffic->log->source->sees_caches && falseness.interval.low < MIXED_PART;
    if (may_be_handover && handover_by_mapping(traffic, line))
        take(selector, line);
    else if (!may_be_handover || is_sure(&estimate, estimate.users, LEAST_UNSURE_SHARE) ||
             handover_is_ruled_out(traffic, index))
        add_finding(selector, line, &estimate, falseness, &stalls);
}

static double stall_of_line(const struct traffic *traffic, const struct traffic_line *line)
{
    double stall = 0;
    each_visit (traffic, line, visit)
        stall += visit_stall(traffic, visit);
    return stall;
}

/* The lines only pass between threads, except for any at which threads were seen together. */
static void dismiss(struct selector *selector, struct line_set lines)
{
    for (const uint32_t *index = lines.items; index < lines.items + lines.count; index++)
        if (selector->traffic->lines.items[*index].visit_count >= ENOUGH_MEETINGS &&
            concurrence_of(selector->traffic, (struct line_set){index, 1}, false) ==
                CONCURRENCE_AT_ONCE)
            try_line(selector, *index);
    take(selector, lines);
}

/* A few lines are better shown one by one. */
static void try_spread(struct selector *selector, struct line_set lines)
{
    const struct traffic *traffic = selector->traffic;
    if (lines.count < 2)
        return;
    struct estimate estimate = estimate_lines(traffic, lines);
    if ((double)estimate.span * DOMINANT_PART < 1 ||
        estimate_interval(&estimate, estimate.users).high < LEAST_UNSURE_SHARE)
        return;
    AUTO_VECTOR byte_stall_vector stalls = {0};
    struct falseness falseness = falseness_of(traffic, lines, &stalls);
    enum handover handover =
        traffic->log->source->sees_caches
            ? HANDOVER_NONE
            : handover_of(traffic, lines, falseness.interval.low >= MIXED_PART);
    if (handover == HANDOVER_UNSURE)
        selector->selection->passed_around += estimate.stall / traffic->log->weight;
    if (handover != HANDOVER_NONE)
        dismiss(selector, lines);
    else if (is_sure(&estimate, estimate.users, LEAST_UNSURE_SHARE))
        add_finding(selector, lines, &estimate, falseness, &stalls);
}

/*
 * Where most lines of an object are used in turns, the others may only have had too few close
 * samples to show it. They are doubted, unless such samples show the opposite.
 */
static void doubt_among_turns(struct selector *selector, struct line_set object)
{
    const struct traffic *traffic = selector->traffic;
    double in_turns = 0, all = 0;
    each_line (traffic, object, line) {
        all += line->visit_count;
        in_turns += line->in_turns ? line->visit_count : 0;
    }
    for (const uint32_t *index = object.items;
         in_turns > all / 2 && index < object.items + object.count; index++) {
        if (concurrence_is_close(traffic, *index))
            continue;
        selector->taken[*index] = true;
        selector->selection->passed_around +=
            stall_of_line(traffic, &traffic->lines.items[*index]) / traffic->log->weight;
    }
}

/* To a probe, short fights between barriers look like turns too. False sharing is left a finding.
 */
static bool may_be_held_by_tasks(const struct traffic *traffic, struct line_set object)
{
    AUTO_VECTOR byte_stall_vector stalls = {0};
    return handover_in_probes(traffic, object) &&
           falseness_of(traffic, object, &stalls).interval.low < MIXED_PART;
}

static void judge_object(struct selector *selector, struct line_set object)
{
    const struct traffic *traffic = selector->traffic;
    if (!traffic->log->source->sees_caches && handover_in_loops(traffic, object)) {
        take(selector, object);
        return;
    }
    if (may_be_held_by_tasks(traffic, object)) {
        take(selector, object);
        selector->selection->passed_around +=
            estimate_lines(traffic, object).stall / traffic->log->weight;
        return;
    }
    doubt_among_turns(selector, object);
    double least_stall = DOMINANT_PART * estimate_lines(traffic, object).stall;
    AUTO_VECTOR VECTOR(uint32_t) rest = {0};
    for (const uint32_t *index = object.items; index < object.items + object.count; index++) {
        if (stall_of_line(traffic, &traffic->lines.items[*index]) > least_stall)
            try_line(selector, *index);
        if (!selector->taken[*index])
            vector_push(&rest, *index);
    }
    try_spread(selector, (struct line_set){rest.items, rest.count});
    vector_each (&rest, index)
        try_line(selector, *index);
}

static void judge_objects(struct selector *selector, enum object_grouping grouping)
{
    CLEANUP(objects_deinit) struct objects objects = {0};
    objects_find(&objects, selector->traffic, grouping, selector->taken);
    vector_each (&objects.sets, object)
        judge_object(selector, *object);
}

/*
 * The errors of different objects are independent, so their squares add up. A move or two stand for
 * no other lines: blind_spots_unresolved() bounds those.
 */
static double bound_scattered(const struct selector *selector)
{
    CLEANUP(objects_deinit) struct objects objects = {0};
    objects_find(&objects, selector->traffic, GROUP_BY_CODE, selector->taken);
    double whole = selector->traffic->log->weight, share = 0, squares = 0;
    vector_each (&objects.sets, object) {
        struct estimate estimate = estimate_lines(selector->traffic, *object);
        if (estimate.moves < LEAST_MOVES) {
            share += estimate.counted / whole;
            continue;
        }
        share += estimate.stall / whole;
        squares += pow(estimate_interval(&estimate, whole).high - estimate.stall / whole, 2);
    }
    return share + sqrt(squares);
}

void selection_make(struct selection *selection, const struct traffic *traffic,
                    struct contention *contention)
{
    AUTO_FREE bool *taken = must_alloc(traffic->lines.count, sizeof(*taken));
    struct selector selector = {traffic, contention, selection, .taken = taken};
    weigh_slices(&selector);
    judge_objects(&selector, GROUP_BY_CODE);
    judge_objects(&selector, GROUP_BY_MEMORY);
    selection->scattered = bound_scattered(&selector);
    if (traffic->log->source->sees_caches)
        return;
    selection->unresolved = blind_spots_unresolved(traffic, taken);
    selection->kept_apart = blind_spots_kept_apart(traffic, taken);
}
