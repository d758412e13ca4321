/*
 * Filters stand between the ring buffers and the file of a recording. Each sees every record in
 * time order, and may pass it on, change it, drop it or add others. A filter embeds this struct.
 *
 * Times are CLOCK_MONOTONIC, unless every filter takes any clock. The records that describe a
 * process that was already running come first, with time 0.
 */
#pragma once

#include "base/error.h"
#include "base/notes.h"
#include "recording/sample.h"

/* An event about to be opened. Both attributes start out as the options made them. */
struct planned_event {
    struct perf_event_attr opened; /* what the kernel gets, and so what the filters see */
    struct perf_event_attr stored; /* what the file says; samples are re-encoded to fit it */
    const char *name;              /* in the file; borrowed until the job ends */
};

/* The first event carries the mmap, comm and task records. */
struct record_plan {
    VECTOR(struct planned_event) events; /* a filter changes them, and neither adds nor removes */
    string_vector environment;           /* NAME=VALUE for a launched command; borrowed */
    bool launches;                       /* a command is to be launched */
    uint64_t highest_frequency;          /* that the kernel allows; 0 if unknown */
    bool reads_programs;                 /* a filter does, and so wants records without delay */
    VECTOR(uint64_t) extra_periods;      /* of the extra clocks, as in a sampler_request */
    unsigned extras_on;                  /* a bit for each of those that is on from the start */
};

struct clock_switch {
    uint64_t time;  /* when it took effect, on average over the threads */
    uint64_t slack; /* how much earlier or later that was for some of them */
    uint64_t cost;  /* in CPU time, which grows with the threads and the CPUs */
};

/* What a filter may ask of the recorder that runs it. */
struct sampling_control {
    /* Waits for `delay` nanoseconds, and then turns one of the plan's extra clocks on or off. */
    struct clock_switch (*switch_clock)(struct sampling_control *control, size_t clock, bool on,
                                        uint64_t delay);
};

/* Every function may be NULL; without `pass`, records go by untouched. */
struct record_filter {
    /* Before anything is launched or opened. */
    struct error *(*prepare)(struct record_filter *filter, struct record_plan *plan);

    /* What it does not give to filter_emit is dropped. */
    void (*pass)(struct record_filter *filter, const struct record *record);

    /*
     * After each batch of records, at least four times a second. No record older than `time` is
     * still to come. What a filter adds should be no older than the `time` of the call before.
     */
    struct error *(*advance)(struct record_filter *filter, uint64_t time);

    /*
     * While the filters are behind, they are shown some of the samples that wait, so that they can
     * read the code there before the process ends.
     */
    void (*foresee)(struct record_filter *filter, const struct sample *sample);

    /* The moment to switch extra clocks. Returns the time by which it wants to be called again. */
    uint64_t (*pace)(struct record_filter *filter, uint64_t now);

    /* The extra clocks had no room for samples on a CPU. It comes before the records of that time.
     */
    void (*overflow)(struct record_filter *filter, uint32_t cpu, uint64_t from, uint64_t to);

    /* After the last record. It may still emit. */
    struct error *(*finish)(struct record_filter *filter, struct notes *notes);

    void (*destroy)(struct record_filter *filter);

    bool takes_any_clock; /* it does not need the times to be CLOCK_MONOTONIC */

    /* Set by the job. */
    struct record_filter *next;
    struct sampling_control *control;
};

/* Hands a record to the next filter, or to the file. A changed copy must have NULL `bytes`. */
static inline void filter_emit(struct record_filter *filter, const struct record *record)
{
    do
        filter = filter->next;
    while (!filter->pass);
    filter->pass(filter, record);
}
