/* What histogram.h fills, as plain data. */
#pragma once

#include "analysis/profile/call_chains.h"
#include "analysis/profile/label_sets.h"
#include "replay/replay.h"

struct histogram_options {
    const sort_key_vector *keys;
    const struct histogram_filter *filter;
    struct label_options labels;
    struct call_chain_options chains;
    bool by_weight; /* a sample counts with its latency, not with its period */
    bool with_chains;
    bool callers_first;
};

struct histogram_row {
    struct histogram_key {
        uint32_t label_set;
        uint16_t instruction_latency, pipeline_latency;
        uint64_t weight;
        uint64_t offset;
    } key;
    struct call_amount amount;
};

/* What only some reports need of a row. */
struct row_extras {
    uint64_t kernel_period, user_period, period_with_callees;
    uint64_t last_sample; /* the latest that counted here; a recursive one counts only once */
    uint32_t last_share;  /* the newest of its entries in `shares`, counted from 1 */
    uint32_t used_share;  /* likewise the one that was used last */
};

struct latest_row {
    uint32_t context; /* counted from 1 */
    uint32_t row;
};

struct histogram {
    struct map rows;
    VECTOR(struct row_extras) extras; /* one for each row, or none */
    struct map shares;
    uint64_t with_extras; /* how many samples have been added to those */

    /* A caller's row follows from its frame and a context: all else that the sort keys look at. */
    struct map contexts, caller_rows;
    VECTOR(struct latest_row) latest_rows; /* by the frame's number */

    struct call_amount all;
    struct call_amount shown; /* without the samples that got no row */
};

enum { HISTOGRAM_BATCH_SIZE = 64 };

/* A sample on its way into a row. */
struct pending_sample {
    struct histogram_key key;
    uint64_t period;
    uint32_t event;
    uint32_t hash;
};

/* See held_samples.h. */
struct held_samples {
    struct map alike;
    struct arena copies;
};

struct histograms {
    struct histogram_options options;
    const struct recording_header *header;
    struct label_sets label_sets;
    struct call_chains chains;
    VECTOR(struct histogram) events; /* by the event's index, up to the last that has samples */
    uint64_t lost;                   /* samples that the recording lacks */

    bool with_extras;
    struct held_samples held;

    /* Samples wait here while their rows are fetched into the CPU's cache. */
    struct pending_sample batch[HISTOGRAM_BATCH_SIZE];
    size_t waiting;
};
