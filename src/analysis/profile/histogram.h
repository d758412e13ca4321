/*
 * The samples of a recording, added up by their sort keys, in one histogram for each event.
 * Memory follows the rows, not the samples.
 */
#pragma once

#include "analysis/profile/histogram_rows.h"
#include "replay/replay.h"

/* It borrows the header, and the keys and the filter of the options. */
void histograms_init(struct histograms *histograms, const struct histogram_options *options,
                     const struct recording_header *header);

/* Takes any step of a replay, and adds the samples that the filter counts. */
void histograms_add(struct histograms *histograms, const struct replay_step *step);

/* Call this after the last step, and before any row is read. */
void histograms_conclude(struct histograms *histograms, uint64_t lost);

/* Accepts zeroed histograms. */
void histograms_deinit(struct histograms *histograms);
