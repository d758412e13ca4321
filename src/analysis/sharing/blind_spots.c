#include "analysis/sharing/blind_spots.h"

#include "analysis/sharing/contenders.h"
#include "analysis/sharing/estimate.h"

/* What one instruction did at lines that were sampled rarely. */
struct thin_code {
    uint64_t key;
    double weight; /* at lines that were sampled once */
    double
        foreign; /* of that, where the next sampled line is another thread's and one is written */
    double showable;
};

static bool lies_beside_contender(const struct traffic *traffic, const struct traffic_line *line,
                                  const struct visit *own)
{
    if (line + 1 == traffic->lines.items + traffic->lines.count ||
        line[1].key.place.memory != line->key.place.memory)
        return false;
    const struct visit *next = &traffic->visits.items[line[1].first_visit];
    return next->thread != own->thread && (own->writes || next->writes) && next->is_certain &&
           line[1].key.lifetime == line->key.lifetime &&
           schedule_was_running(&traffic->log->schedule, next->thread, own->time);
}

double blind_spots_unresolved(const struct traffic *traffic, const bool *taken)
{
    CLEANUP(map_deinit) struct map codes = {0};
    vector_each (&traffic->lines, line) {
        if (taken[line - traffic->lines.items])
            continue;
        each_visit (traffic, line, visit) {
            if (visit->neighbours > FEW_NEIGHBOURS)
                continue;
            each_member (traffic, visit, use) {
                uint64_t ip = access_log_site(traffic->log, &traffic->uses.items[use])->ip;
                map_insert(&codes, struct thin_code, &ip)->showable +=
                    chance_to_show(traffic, visit) / 2;
            }
            double weight = visit->neighbours ? 0 : visit_weight(traffic, visit);
            if (!weight)
                continue;
            uint64_t ip =
                access_log_site(traffic->log, traffic_sampled(traffic, visit->sample))->ip;
            struct thin_code *code = map_find(&codes, struct thin_code, &ip);
            code->weight += weight;
            code->foreign += lies_beside_contender(traffic, line, visit) ? weight : 0;
        }
    }

    /* Where two threads share evenly, half of the lines lie beside the other's. */
    double unresolved = 0;
    map_each (&codes, struct thin_code, code)
        unresolved +=
            fmin(code->weight, 2 * code->foreign) * interval_of_proportion(0, code->showable).high;
    return unresolved ? unresolved / traffic->log->weight : 0;
}

/* The last visit and the last writing one so far, and before each the last by another thread. */
struct recent_visits {
    const struct visit *any[2], *writing[2];
};

static void remember(const struct visit *recent[2], const struct visit *visit)
{
    if (recent[0] && recent[0]->thread != visit->thread)
        recent[1] = recent[0];
    recent[0] = visit;
}

static bool shares_an_address(const struct traffic *traffic, const struct visit *a,
                              const struct visit *b)
{
    const struct use *uses = traffic->uses.items;
    each_member (traffic, a, one)
        each_member (traffic, b, other)
            if ((uses[one].address - uses[other].address) % traffic->log->line_size == 0)
                return true;
    return false;
}

/* The last visit of another thread that could contend with this one, or NULL. */
static const struct visit *pass_visit(struct recent_visits *recent, const struct visit *visit)
{
    const struct visit **last = visit->writes ? recent->any : recent->writing;
    const struct visit *other = last[0] && last[0]->thread == visit->thread ? last[1] : last[0];
    remember(recent->any, visit);
    if (visit->writes)
        remember(recent->writing, visit);
    return other;
}

/* The time at lines that other threads used both before and after, while one of them waited. */
struct kept_apart {
    struct weighted_sum other_bytes;
    size_t samples_at_other_bytes; /* however little time each stands for */
    double alone_at_same_bytes;
};

/*
 * Whether the other visit's thread would have run at this one, given a CPU. One that sleeps or has
 * ended may have passed its data on, and a task that changes threads takes its data along.
 */
static bool was_kept_off(const struct traffic *traffic, const struct visit *other,
                         const struct visit *visit)
{
    return schedule_was_waiting(&traffic->log->schedule, other->thread, visit->time) &&
           !visits_are_of_one_task(traffic, other, visit);
}

static void weigh_kept_apart(const struct traffic *traffic, const struct traffic_line *line,
                             struct kept_apart *sums)
{
    const struct visit *visits = &traffic->visits.items[line->first_visit];
    AUTO_FREE const struct visit **before = must_alloc(line->visit_count, sizeof(*before));
    struct recent_visits forward = {0}, backward = {0};
    for (size_t i = 0; i < line->visit_count; i++)
        before[i] = pass_visit(&forward, &visits[i]);
    for (size_t i = line->visit_count; i--;) {
        const struct visit *visit = &visits[i], *after = pass_visit(&backward, visit);
        const struct use *sampled = traffic_sampled(traffic, visit->sample);
        if (!before[i] || !after || !(visit->members & 1) || visit->contender != NO_INDEX ||
            !(was_kept_off(traffic, before[i], visit) || was_kept_off(traffic, after, visit)))
            continue;
        if (!shares_an_address(traffic, visit, before[i]) &&
            !shares_an_address(traffic, visit, after)) {
            weighted_add(&sums->other_bytes, sampled->weight);
            sums->samples_at_other_bytes++;
        } else if (!(sampled->flags & USE_OTHERS_RUN)) {
            sums->alone_at_same_bytes += sampled->weight;
        }
    }
}

/*
 * Had the threads run at once, each access to divided bytes might have cost a move. The same bytes
 * may only be those of a task that changes threads, so they count as they are.
 */
double blind_spots_kept_apart(const struct traffic *traffic, const bool *taken)
{
    struct kept_apart sums = {0};
    vector_each (&traffic->lines, line)
        if (!taken[line - traffic->lines.items] && !line->in_turns &&
            line->visit_count >= ENOUGH_MEETINGS)
            weigh_kept_apart(traffic, line, &sums);
    double whole = fmax(traffic->log->weight, 1), share = sums.other_bytes.sum / whole;
    if (sums.samples_at_other_bytes >= SAMPLES_TO_SHOW) {
        share = interval_of_proportion(share, weighted_samples(sums.other_bytes) / share).high;
        share = MOVE_COST * share / (1 + (MOVE_COST - 1) * share);
    }
    return share + sums.alone_at_same_bytes / whole;
}
