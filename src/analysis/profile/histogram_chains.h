/* Adds a sample to its own row with its call chain, and to the rows of its callers. */
#pragma once

#include "analysis/profile/histogram.h"

/* A sample, or several that are alike, with all that their rows need. */
struct chained_sample {
    const struct access *access;
    const frame_number_vector *addresses;
    struct call_amount amount;
    uint32_t event;
    unsigned cpu_mode;
};

void histogram_add_chained(struct histograms *histograms, const struct chained_sample *sample);
