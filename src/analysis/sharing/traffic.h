/*
 * The second stage of the sharing engine: the logged accesses in memory, in time order for each
 * cache line and for each thread. A log that is too large gives evenly spaced windows of its run,
 * with the weights scaled up to stand for the whole. A zeroed one is empty.
 */
#pragma once

#include "analysis/sharing/access_log.h"
#include "analysis/sharing/constants.h"
#include "replay/watches.h"

#define NO_INDEX UINT32_MAX

/* One sample: the use that has its weight, and then those nearby. */
struct traffic_sample {
    uint32_t first_use;
    uint32_t use_count;
    uint32_t next; /* of its thread, or NO_INDEX */
};

/* All that one sample did to one line. */
struct visit {
    uint64_t time;
    uint32_t thread;
    uint32_t sample;
    uint16_t members; /* a bit for each of the sample's uses that lies on the line */
    bool writes;
    bool is_certain; /* it is more than a stand-in for an address that was lost */

    /* Set by stalls_mark(). */
    bool is_first;      /* of its thread on this line */
    bool is_met;        /* it is the nearest contender of some visit */
    uint8_t neighbours; /* other visits by threads that ran then, up to FEW_NEIGHBOURS + 1 */
    uint32_t contender; /* the nearest visit that contends with this one, or NO_INDEX */
    uint32_t own;       /* the thread's nearest other visit, or NO_INDEX */
};

struct traffic_line {
    struct live_line key;
    uint32_t first_visit;
    uint32_t visit_count;

    /* Set by stalls_mark(). */
    bool in_turns; /* threads were shown to take turns at it */
    enum probe_outcome probes;
};

/* What the model adds to each use. */
struct use_state {
    uint32_t line; /* NO_INDEX without an address */
    float stall;   /* the weight that is put down to moves of its line */
};

struct traffic {
    const struct access_log *log;
    VECTOR(struct use) uses; /* by time */
    struct use_state *states;
    VECTOR(struct traffic_sample) samples;
    VECTOR(struct visit) visits;       /* by line, then by time */
    VECTOR(struct traffic_line) lines; /* by memory, then by address */
    double scale;                      /* by which the weights were multiplied */

    uint32_t *thread_samples; /* the indexes of the samples, by thread and then by time */
    uint32_t *thread_starts;  /* where each thread's begin, and then the end */
};

void traffic_init(struct traffic *traffic, const struct access_log *log);
void traffic_deinit(struct traffic *traffic);

/* The thread's last sample at or before a time, and its first after that; NO_INDEX for none. */
void traffic_samples_around(const struct traffic *traffic, uint32_t thread, uint64_t time,
                            uint32_t around[2]);

#define each_visit(traffic, line, name)                                                            \
    for (struct visit *name = (traffic)->visits.items + (line)->first_visit,                       \
                      *end_##name = (name) + (line)->visit_count;                                  \
         (name) < end_##name; (name)++)

/* Loops over the indexes of a visit's uses. */
#define each_member(traffic, visit, index)                                                         \
    for (uint32_t rest_##index = (visit)->members, index;                                          \
         rest_##index && ((index) = (traffic)->samples.items[(visit)->sample].first_use +          \
                                    (uint32_t)__builtin_ctz(rest_##index),                         \
                         true);                                                                    \
         rest_##index &= rest_##index - 1)

/* The use that has the weight of a sample. */
static inline const struct use *traffic_sampled(const struct traffic *traffic, uint32_t sample)
{
    return &traffic->uses.items[traffic->samples.items[sample].first_use];
}

static inline uint32_t visit_first_use(const struct traffic *traffic, const struct visit *visit)
{
    return traffic->samples.items[visit->sample].first_use +
           (uint32_t)__builtin_ctz(visit->members);
}

static inline double visit_stall(const struct traffic *traffic, const struct visit *visit)
{
    double stall = 0;
    each_member (traffic, visit, use)
        stall += traffic->states[use].stall;
    return stall;
}

/*
 * How long a writing visit can have made one user of its line wait. A write that itself waited
 * shows how long that takes, and any other is taken to stand for MOVE_COST times its sample's time.
 */
static inline double visit_explains(const struct traffic *traffic, const struct visit *visit)
{
    const struct use *sampled = traffic_sampled(traffic, visit->sample);
    bool waited = visit->members & 1 && sampled->flags & USE_READS;
    return visit->writes ? sampled->weight * (waited ? 1 : MOVE_COST) : 0;
}

static inline uint64_t distance_between(uint64_t a, uint64_t b)
{
    return a > b ? a - b : b - a;
}

/* A set of lines, as indexes in ascending order. */
struct line_set {
    const uint32_t *items;
    size_t count;
};

#define each_line(traffic, set, name)                                                              \
    for (const struct traffic_line *name, *first_##name = (traffic)->lines.items; first_##name;    \
         first_##name = NULL)                                                                      \
        for (size_t at_##name = 0;                                                                 \
             at_##name < (set).count && ((name) = first_##name + (set).items[at_##name], true);    \
             at_##name++)
