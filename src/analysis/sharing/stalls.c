#include "analysis/sharing/stalls.h"

#include "analysis/sharing/concurrence.h"
#include "analysis/sharing/constants.h"
#include "analysis/sharing/contenders.h"

#include <math.h>

/* Waits are matched with stores within this many equal parts of the run. */
enum { DRAIN_SLICES = 64 };

static bool is_used_in_turns(const struct traffic *traffic, uint32_t index,
                             const struct watches *watches)
{
    const struct traffic_line *line = &traffic->lines.items[index];
    return line->visit_count >= ENOUGH_MEETINGS &&
           (watches_show_turns(watches, line->key.place) ||
            concurrence_of(traffic, (struct line_set){&index, 1}, false) == CONCURRENCE_IN_TURNS);
}

/* A thread's waits for its store buffer, and its contended stores, in one part of the run. */
struct drain {
    struct drain_key {
        uint32_t thread, slice;
    } key;
    double waits;  /* the weight of those that no contended access explains */
    double stores; /* the weight of the samples that show one, once for each */
};

static struct drain *drain_of(const struct traffic *traffic, struct map *drains,
                              const struct use *use)
{
    const struct access_log *log = traffic->log;
    uint64_t slice_ns = (log->last_time - log->first_time) / DRAIN_SLICES + 1;
    const struct drain_key key = {use->thread,
                                  (uint32_t)((use->time - log->first_time) / slice_ns)};
    return map_insert(drains, struct drain, &key);
}

static bool is_plain_store(const struct use *use)
{
    return (use->flags & (USE_WRITES | USE_ATOMIC)) == USE_WRITES;
}

/* A fence waits until the store buffer is empty, and a store while it is full. */
static bool waits_for_stores(const struct use *sampled)
{
    return sampled->flags & USE_FENCE || is_plain_store(sampled);
}

/*
 * A sample's time goes to its own access if that is contended, or else to a contended store that
 * it is known to have waited for. Returns false if there is neither.
 */
static bool charge_sample(struct traffic *traffic, const struct traffic_sample *sample,
                          const bool *contended)
{
    for (uint32_t i = sample->first_use; i < sample->first_use + sample->use_count; i++) {
        if (contended[i] && traffic->uses.items[i].flags & (USE_SAMPLED | USE_AWAITED)) {
            traffic->states[i].stall = traffic->uses.items[i].weight;
            return true;
        }
    }
    return false;
}

/*
 * A plain store does not stall. The next fence or a later store waits for it, often in another
 * function. So the time of a thread's fences and stores goes to its contended stores, as far as
 * they are frequent enough to explain it.
 */
static void charge_samples(struct traffic *traffic, const bool *contended)
{
    CLEANUP(map_deinit) struct map drains = {0};
    const struct use *uses = traffic->uses.items;
    vector_each (&traffic->samples, sample)
        if (!charge_sample(traffic, sample, contended) &&
            waits_for_stores(&uses[sample->first_use]))
            drain_of(traffic, &drains, &uses[sample->first_use])->waits +=
                uses[sample->first_use].weight;
    for (size_t i = 0; i < traffic->uses.count; i++)
        if (contended[i] && is_plain_store(&uses[i]))
            drain_of(traffic, &drains, &uses[i])->stores += uses[i].weight;
    for (size_t i = 0; i < traffic->uses.count; i++) {
        if (!contended[i] || !is_plain_store(&uses[i]))
            continue;
        const struct drain *drain = drain_of(traffic, &drains, &uses[i]);
        traffic->states[i].stall +=
            uses[i].weight * (float)fmin(MOVE_COST, drain->waits / drain->stores);
    }
}

/* A write makes each user of its line wait once at most, so a rare one explains little time. */
static void limit_to_writes(struct traffic *traffic, const struct traffic_line *line)
{
    double stall = 0, explained = 0;
    uint32_t users = 0;
    each_visit (traffic, line, visit) {
        explained += visit_explains(traffic, visit);
        users += visit->is_first;
        stall += visit_stall(traffic, visit);
    }
    if (stall <= explained * (users + 1))
        return;
    each_visit (traffic, line, visit)
        each_member (traffic, visit, use)
            traffic->states[use].stall *= (float)(explained * (users + 1) / stall);
}

static void infer_stalls(struct traffic *traffic, const struct watches *watches)
{
    AUTO_FREE bool *contended = must_alloc(traffic->uses.count, sizeof(*contended));
    for (uint32_t i = 0; i < traffic->lines.count; i++) {
        bool in_turns = traffic->lines.items[i].in_turns = is_used_in_turns(traffic, i, watches);
        traffic->lines.items[i].probes =
            watches_outcome(watches, traffic->lines.items[i].key.place);
        each_visit (traffic, &traffic->lines.items[i], visit) {
            if (in_turns)
                visit->contender = NO_INDEX;
            if (visit->contender == NO_INDEX)
                continue;
            traffic->visits.items[visit->contender].is_met = true;
            each_member (traffic, visit, use)
                contended[use] = true;
        }
    }
    charge_samples(traffic, contended);
    vector_each (&traffic->lines, line)
        limit_to_writes(traffic, line);
}

void stalls_mark(struct traffic *traffic, const struct watches *watches)
{
    contenders_mark(traffic);
    if (!traffic->log->source->sees_caches) {
        infer_stalls(traffic, watches);
        return;
    }
    for (size_t i = 0; i < traffic->uses.count; i++)
        if (traffic->uses.items[i].flags & access_log_move_flag(traffic->log))
            traffic->states[i].stall = traffic->uses.items[i].weight;
}
