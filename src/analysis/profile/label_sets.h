/*
 * A label set is a sample's labels under all the sort keys. The distinct ones are numbered from 0.
 * Labels are worked out once for each distinct set of the facts that the keys look at.
 */
#pragma once

#include "analysis/profile/histogram_filter.h"
#include "analysis/profile/sort_keys.h"
#include "base/intern.h"

#define LABEL_SET_HIDDEN UINT32_MAX

struct label_sets {
    const sort_key_vector *keys;
    const struct histogram_filter *filter;
    unsigned facts; /* of the keys and the filter */
    size_t label_count;
    struct map by_facts, contexts;
    struct map by_labels;
    struct interner texts;
    struct record_types records;
};

/* It borrows the keys and the filter. */
void label_sets_init(struct label_sets *label_sets, const sort_key_vector *keys,
                     const struct histogram_filter *filter);
void label_sets_deinit(struct label_sets *label_sets);

/* The sample's label set, or LABEL_SET_HIDDEN if the filter gives it no row. */
uint32_t label_sets_add(struct label_sets *label_sets, const struct label_input *input);

/* Numbers the distinct facts apart from the code. In one context, a frame has one label set. */
uint32_t label_sets_context(struct label_sets *label_sets, const struct label_input *input);

static inline size_t label_sets_count(const struct label_sets *label_sets)
{
    return label_sets->by_labels.count;
}

/* Valid until the next label set is added. */
static inline const struct label *label_sets_labels(const struct label_sets *label_sets,
                                                    uint32_t label_set)
{
    return (const struct label *)label_sets->by_labels.entries +
           label_set * label_sets->label_count;
}

/* Each label set's place when they are ordered by their labels. The caller frees the array. */
NEVER_NULL uint32_t *label_sets_rank(const struct label_sets *label_sets);
