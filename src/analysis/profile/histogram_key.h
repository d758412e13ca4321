/* Which row of a histogram a sample belongs in. It is inline, since every sample asks. */
#pragma once

#include "analysis/names/typed_place.h"
#include "analysis/profile/histogram_rows.h"

typedef uint32_t label_numberer(struct label_sets *label_sets, const struct label_input *input);

static inline struct histogram_key histogram_key_of(struct histograms *histograms,
                                                    const struct access *access,
                                                    const struct frame *frame,
                                                    label_numberer *number)
{
    unsigned facts = histograms->label_sets.facts;
    const struct sample *sample = access->sample;
    struct label_input input = {.access = access,
                                .frame = frame,
                                .header = histograms->header,
                                .options = &histograms->options.labels};
    uint64_t offset = 0;
    if (facts & FACT_DATA_ADDRESS) {
        input.variable = symbol_at(access->data, access->address);
        offset = input.variable.name ? input.variable.offset : access->address;
    }
    struct typed_place place;
    if (facts & FACT_DATA_TYPE) {
        place = place_in_element(place_of_access(&histograms->label_sets.records, access));
        input.place = &place;
    }
    return (struct histogram_key){
        .label_set = number(&histograms->label_sets, &input),
        .instruction_latency = facts & FACT_INSTRUCTION_LATENCY ? sample->instruction_latency : 0,
        .pipeline_latency = facts & FACT_PIPELINE_LATENCY ? sample->pipeline_latency : 0,
        .weight = facts & FACT_WEIGHT ? sample->weight : 0,
        .offset = offset,
    };
}
