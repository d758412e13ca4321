/*
 * Samples with call chains wait here before they enter a histogram. Those that are alike then go
 * through their frames only once, and other threads have time to read the names for those.
 */
#pragma once

#include "analysis/profile/histogram_chains.h"

/* False if the sort keys look at more than is kept of a sample. The caller must then add it. */
bool held_samples_add(struct histograms *histograms, const struct chained_sample *sample);

/* Adds them all to their rows. */
void held_samples_release(struct histograms *histograms);

void held_samples_deinit(struct held_samples *held);
