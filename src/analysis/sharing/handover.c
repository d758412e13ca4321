#include "analysis/sharing/handover.h"

#include "analysis/sharing/concurrence.h"
#include "analysis/sharing/constants.h"

/*
 * Another use by the same instruction: of another line in the same sample, or else in the thread's
 * next sample. A loop within one element says nothing about the order of the elements.
 */
static const struct use *next_use_alike(const struct traffic *traffic, const struct visit *visit,
                                        uint32_t index)
{
    const struct use *uses = traffic->uses.items;
    uint64_t ip = access_log_site(traffic->log, &uses[index])->ip;
    uint32_t samples[] = {visit->sample, traffic->samples.items[visit->sample].next};
    for (size_t k = 0; k < ARRAY_LENGTH(samples) && samples[k] != NO_INDEX; k++) {
        const struct traffic_sample *sample = &traffic->samples.items[samples[k]];
        for (uint32_t i = sample->first_use; i < sample->first_use + sample->use_count; i++)
            if ((k || traffic->states[i].line != traffic->states[index].line) && uses[i].address &&
                access_log_site(traffic->log, &uses[i])->ip == ip)
                return &uses[i];
    }
    return NULL;
}

/*
 * Whether threads work through the lines piece by piece. At random, the next use would lie nearer
 * than an arbitrary line of the object half of the time.
 */
static bool is_local(const struct traffic *traffic, struct line_set lines)
{
    double compared = 0, nearer = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            uint32_t index = visit_first_use(traffic, visit);
            const struct use *next = next_use_alike(traffic, visit, index);
            if (!next)
                continue;
            uint32_t any = lines.items[hash_bytes(&index, sizeof(index)) % lines.count];
            uint64_t own = access_log_line(traffic->log, next).place.line,
                     here = line->key.place.line;
            uint64_t other = traffic->lines.items[any].key.place.line;
            int order = COMPARE(distance_between(other, here), distance_between(own, here));
            compared++;
            nearer += (order + 1) / 2.0;
        }
    }
    return nearer > LOCAL_PART * compared;
}

/* A loop that stays at one address makes many hits for each move. */
static bool is_dwelt_on(const struct traffic *traffic, struct line_set lines)
{
    double all = 0, repeated = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            all++;
            repeated +=
                (traffic->uses.items[visit_first_use(traffic, visit)].flags & USE_REPEATED) != 0;
        }
    }
    return repeated > LOCAL_PART * all;
}

/* Whether the visits that follow each other soonest on a line are nearly all by one thread. */
static bool is_held(const struct traffic *traffic, struct line_set lines)
{
    double own[LAG_BINS] = {0}, others[LAG_BINS] = {0};
    each_line (traffic, lines, line) {
        const struct visit *visits = &traffic->visits.items[line->first_visit];
        for (size_t i = 1; i < line->visit_count; i++)
            (visits[i].thread == visits[i - 1].thread
                 ? own
                 : others)[lag_bin(visits[i].time, visits[i - 1].time)]++;
    }
    double all_own = 0, all_others = others[0];
    for (int bin = 1; bin < LAG_BINS && all_own < ENOUGH_MEETINGS; bin++) {
        all_own += own[bin];
        all_others += others[bin];
    }
    return all_own >= ENOUGH_MEETINGS && all_others < TURN_RATIO * all_own;
}

struct role {
    uint32_t key; /* the thread */
    double visits, writes;
};

static bool only_reads(const struct map *roles, const struct visit *visit)
{
    const struct role *role = map_find(roles, struct role, &visit->thread);
    return role->writes < READER_WRITES * role->visits;
}

/* Whether one thread only reads what another wrote. No layout spares a reader that. */
static bool is_one_way(const struct traffic *traffic, struct line_set lines)
{
    CLEANUP(map_deinit) struct map roles = {0};
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            struct role *role = map_insert(&roles, struct role, &visit->thread);
            role->visits++;
            role->writes += visit->writes;
        }
    }
    double all = 0, one_way = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            if (visit->contender == NO_INDEX)
                continue;
            all++;
            one_way += only_reads(&roles, visit) ||
                       only_reads(&roles, &traffic->visits.items[visit->contender]);
        }
    }
    return one_way > LOCAL_PART * all;
}

/*
 * Whether each thread writes a part of its own, which the others only read. Then the writes, in the
 * order of their addresses, hardly ever change threads.
 */
static bool has_one_writer_for_each_part(const struct traffic *traffic, struct line_set lines)
{
    double pairs = 0, changes = 0;
    const struct visit *before = NULL;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            if (!visit->writes)
                continue;
            if (before && distance_between(before->time, visit->time) > CLOSE_LAG_NS) {
                pairs++;
                changes += before->thread != visit->thread;
            }
            before = visit;
        }
    }
    return changes + 1 < READER_WRITES * pairs;
}

static bool has_atomics(const struct traffic *traffic, struct line_set lines)
{
    each_line (traffic, lines, line)
        each_visit (traffic, line, visit)
            each_member (traffic, visit, use)
                if (traffic->uses.items[use].flags & USE_ATOMIC)
                    return true;
    return false;
}

static const struct mapping *mapping_of(const struct traffic *traffic, const struct visit *visit)
{
    return access_log_site(traffic->log, &traffic->uses.items[visit_first_use(traffic, visit)])
        ->data;
}

bool handover_by_mapping(const struct traffic *traffic, struct line_set lines)
{
    double all = 0, remapped = 0;
    each_line (traffic, lines, line) {
        each_visit (traffic, line, visit) {
            if (visit->contender == NO_INDEX)
                continue;
            const struct mapping *own = mapping_of(traffic, visit);
            all++;
            remapped += own && !own->shared &&
                        own != mapping_of(traffic, &traffic->visits.items[visit->contender]);
        }
    }
    return remapped > LOCAL_PART * all && !has_atomics(traffic, lines);
}

enum handover handover_of(const struct traffic *traffic, struct line_set lines, bool bytes_differ)
{
    if (concurrence_of(traffic, lines, true) == CONCURRENCE_IN_TURNS ||
        (!bytes_differ && handover_by_mapping(traffic, lines)))
        return HANDOVER_SHOWN;
    enum concurrence at_one_line = concurrence_of(traffic, lines, false);
    if (at_one_line == CONCURRENCE_AT_ONCE)
        return HANDOVER_NONE;

    /* A loop that retries an atomic also stays at its address, but only for a moment. */
    if (is_dwelt_on(traffic, lines) &&
        (at_one_line == CONCURRENCE_IN_TURNS || !has_atomics(traffic, lines)))
        return at_one_line == CONCURRENCE_IN_TURNS || (!bytes_differ && is_held(traffic, lines))
                   ? HANDOVER_SHOWN
                   : HANDOVER_UNSURE;

    /* Bytes that stay with their threads make each line move in every pass, however far apart. */
    if (bytes_differ || (at_one_line == CONCURRENCE_UNKNOWN && !is_local(traffic, lines)))
        return HANDOVER_NONE;
    return is_held(traffic, lines) || is_one_way(traffic, lines) ||
                   has_one_writer_for_each_part(traffic, lines)
               ? HANDOVER_SHOWN
               : HANDOVER_UNSURE;
}

bool handover_in_loops(const struct traffic *traffic, struct line_set lines)
{
    return is_dwelt_on(traffic, lines) &&
           concurrence_of(traffic, lines, false) == CONCURRENCE_IN_TURNS;
}

/* A task's loop holds all of its lines for the same turn, so a probe of one speaks for the others.
 */
static bool loop_had_turn(const struct traffic *traffic, const struct visit *visit)
{
    const struct traffic_sample *sample = &traffic->samples.items[visit->sample];
    for (uint32_t i = sample->first_use; i < sample->first_use + sample->use_count; i++) {
        uint32_t line = traffic->states[i].line;
        if (traffic->uses.items[i].flags & USE_REPEATED && line != NO_INDEX &&
            traffic->lines.items[line].probes == PROBES_SAW_TURN)
            return true;
    }
    return false;
}

bool handover_in_probes(const struct traffic *traffic, struct line_set lines)
{
    if (lines.count < 2 || !is_dwelt_on(traffic, lines))
        return false;
    bool had_turn = false;
    each_line (traffic, lines, line) {
        if (line->probes == PROBES_SAW_FIGHT)
            return false;
        each_visit (traffic, line, visit)
            had_turn = had_turn || loop_had_turn(traffic, visit);
    }
    return had_turn;
}

bool handover_is_unwatched(const struct traffic *traffic, uint32_t line)
{
    return traffic->lines.items[line].probes != PROBES_SAW_FIGHT &&
           is_dwelt_on(traffic, (struct line_set){&line, 1});
}

bool handover_is_ruled_out(const struct traffic *traffic, uint32_t line)
{
    const struct line_set alone = {&line, 1};
    return has_atomics(traffic, alone) ||
           concurrence_of(traffic, alone, false) == CONCURRENCE_AT_ONCE;
}
