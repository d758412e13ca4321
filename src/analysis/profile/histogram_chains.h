/* Adds a sample to its own row with its call chain, and to the rows of its callers. */
#pragma once

#include "analysis/profile/histogram_rows.h"

/* A sample, or several that are alike, with all that their rows need. */
struct chained_sample {
    const struct access *access;
    const frame_number_vector *addresses;
    struct call_amount amount;
    uint32_t event;
    unsigned cpu_mode;
};

void histogram_add_chained(struct histograms *histograms, const struct chained_sample *sample);

typedef VECTOR(struct chain_share) chain_share_vector;

/* Appends the call chains that were sampled in a row. */
void histogram_list_chains(const struct histogram *histogram, uint32_t row,
                           chain_share_vector *shares);
