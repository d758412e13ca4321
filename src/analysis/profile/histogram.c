#include "analysis/profile/histogram.h"

#include "analysis/profile/held_samples.h"
#include "analysis/profile/histogram_key.h"
#include "base/map_prefetch.h"

void histograms_deinit(struct histograms *histograms)
{
    vector_each (&histograms->events, histogram) {
        map_deinit(&histogram->rows);
        map_deinit(&histogram->shares);
        map_deinit(&histogram->contexts);
        map_deinit(&histogram->caller_rows);
        vector_deinit(&histogram->latest_rows);
        vector_deinit(&histogram->extras);
    }
    vector_deinit(&histograms->events);
    held_samples_deinit(&histograms->held);
    call_chains_deinit(&histograms->chains);
    label_sets_deinit(&histograms->label_sets);
}

static void settle_batch(struct histograms *histograms)
{
    struct histogram *events = histograms->events.items;
    const struct pending_sample *end = histograms->batch + histograms->waiting;
    for (const struct pending_sample *sample = histograms->batch; sample < end; sample++)
        map_prefetch_entry(&events[sample->event].rows, sample->hash, sizeof(struct histogram_row));
    for (const struct pending_sample *sample = histograms->batch; sample < end; sample++)
        call_amount_add(
            &map_insert(&events[sample->event].rows, struct histogram_row, &sample->key)->amount,
            (struct call_amount){sample->period, 1});
    histograms->waiting = 0;
}

static void add_to_batch(struct histograms *histograms, struct pending_sample sample)
{
    sample.hash = map_hash(&sample.key);
    map_prefetch_slot(&histograms->events.items[sample.event].rows, sample.hash);
    histograms->batch[histograms->waiting++] = sample;
    if (histograms->waiting == HISTOGRAM_BATCH_SIZE)
        settle_batch(histograms);
}

/* A sample without a latency, as stores are, weighs 1. */
static void add_sample(struct histograms *histograms, const struct replay_step *step)
{
    const struct access *access = &step->seen.access;
    /* A timed sample has no latency, and its period is the time spent at the access. */
    bool by_weight = histograms->options.by_weight && !step->source->timed;
    uint64_t period = by_weight ? MAX(access->latency, 1) : access->sample->period;
    uint32_t event = step->record->event->index;
    while (histograms->events.count <= event)
        vector_push(&histograms->events, {0});
    struct histogram *histogram = &histograms->events.items[event];
    call_amount_add(&histogram->all, (struct call_amount){period, 1});
    if (histograms->with_extras) {
        const struct chained_sample sample = {access,
                                              call_chains_read(&histograms->chains, access),
                                              {period, 1},
                                              event,
                                              record_cpu_mode(step->record)};
        if (!held_samples_add(histograms, &sample))
            histogram_add_chained(histograms, &sample);
        return;
    }
    const struct pending_sample pending = {
        histogram_key_of(histograms, access, NULL, label_sets_add), period, event, 0};
    if (pending.key.label_set != LABEL_SET_HIDDEN) {
        call_amount_add(&histogram->shown, (struct call_amount){period, 1});
        add_to_batch(histograms, pending);
    }
}

void histograms_init(struct histograms *histograms, const struct histogram_options *options,
                     const struct recording_header *header)
{
    *histograms = (struct histograms){
        .options = *options, .header = header, .chains.options = options->chains};
    label_sets_init(&histograms->label_sets, options->keys, options->filter);
    histograms->chains.frames.merges_inlined =
        options->chains.key == FRAME_FUNCTION && !(histograms->label_sets.facts & FACT_PLACE);
    histograms->with_extras =
        options->with_chains || histograms->label_sets.facts & (FACT_CPU_MODE | FACT_CALLERS);
}

void histograms_add(struct histograms *histograms, const struct replay_step *step)
{
    if (histogram_filter_counts(histograms->options.filter, step))
        add_sample(histograms, step);
}

void histograms_conclude(struct histograms *histograms, uint64_t lost)
{
    held_samples_release(histograms);
    settle_batch(histograms);
    histograms->lost = lost;
}
