#include "analysis/profile/histogram_chains.h"

#include "analysis/profile/histogram_key.h"

/* How often one call chain was sampled in one row. The entries of a row form a linked list. */
struct row_share {
    struct row_share_key {
        uint32_t row, chain, frame;
    } key;
    uint32_t previous; /* the entry before it, counted from 1; 0 ends the list */
    struct call_amount amount;
};

struct caller_row {
    uint64_t key; /* the numbers of a context and a frame */
    uint32_t row; /* or LABEL_SET_HIDDEN */
};

static uint32_t row_with_extras(struct histogram *histogram, const struct histogram_key *key)
{
    const struct histogram_row *row = map_insert(&histogram->rows, struct histogram_row, key);
    if (histogram->extras.count < histogram->rows.count)
        vector_push(&histogram->extras, {0});
    return (uint32_t)map_index(&histogram->rows, row);
}

/* Counts the sample toward a row that it was taken in, or that it was called from. */
__attribute__((always_inline)) static inline void
add_inclusive(struct histogram *histogram, struct row_share_key key, struct call_amount amount)
{
    struct row_extras *extras = &histogram->extras.items[key.row];
    if (extras->last_sample == histogram->with_extras)
        return;
    extras->last_sample = histogram->with_extras;
    extras->period_with_callees += amount.weight;
    if (!key.chain)
        return;
    struct row_share *share =
        extras->used_share ? (struct row_share *)histogram->shares.entries + extras->used_share - 1
                           : NULL;
    if (!share || share->key.chain != key.chain || share->key.frame != key.frame) {
        share = map_insert(&histogram->shares, struct row_share, &key);
        extras->used_share = (uint32_t)map_index(&histogram->shares, share) + 1;
    }
    if (!share->amount.samples) {
        share->previous = extras->last_share;
        extras->last_share = (uint32_t)histogram->shares.count;
    }
    call_amount_add(&share->amount, amount);
}

static uint32_t make_caller_row(struct histograms *histograms, const struct chained_sample *sample,
                                uint32_t number)
{
    const struct frame *frame = &histograms->chains.frames.known.items[number];
    struct access caller = *sample->access;
    caller.ip = frame->ip;
    caller.code = frame->code;
    caller.in_kernel = frame->in_kernel;
    const struct histogram_key key =
        histogram_key_of(histograms, &caller, frame->line ? frame : NULL, label_sets_add);
    return key.label_set == LABEL_SET_HIDDEN
               ? LABEL_SET_HIDDEN
               : row_with_extras(&histograms->events.items[sample->event], &key);
}

static uint32_t row_of_caller(struct histograms *histograms, const struct chained_sample *sample,
                              uint32_t context, uint32_t frame)
{
    struct histogram *histogram = &histograms->events.items[sample->event];
    while (histogram->latest_rows.count <= frame)
        vector_push(&histogram->latest_rows, {0});
    struct latest_row *latest = &histogram->latest_rows.items[frame];
    if (latest->context == context)
        return latest->row;
    const uint64_t key = (uint64_t)context << 32 | frame;
    size_t known = histogram->caller_rows.count;
    struct caller_row *caller = map_insert(&histogram->caller_rows, struct caller_row, &key);
    if (histogram->caller_rows.count > known)
        caller->row = make_caller_row(histograms, sample, frame);
    *latest = (struct latest_row){context, caller->row};
    return caller->row;
}

static void add_callers(struct histograms *histograms, const struct chained_sample *sample,
                        uint32_t chain)
{
    struct histogram *histogram = &histograms->events.items[sample->event];
    const struct histogram_key facts =
        histogram_key_of(histograms, sample->access, NULL, label_sets_context);
    const struct histogram_row *entry =
        map_insert(&histogram->contexts, struct histogram_row, &facts);
    uint32_t context = (uint32_t)map_index(&histogram->contexts, entry) + 1;
    const frame_number_vector *frames = &histograms->chains.frames.last;
    size_t count = frames->count;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = (uint32_t)(histograms->options.callers_first ? count - 1 - i : i);
        uint32_t row = row_of_caller(histograms, sample, context, frames->items[place]);
        if (row != LABEL_SET_HIDDEN)
            add_inclusive(histogram, (struct row_share_key){row, chain, place}, sample->amount);
    }
}

void histogram_add_chained(struct histograms *histograms, const struct chained_sample *sample)
{
    struct histogram *histogram = &histograms->events.items[sample->event];
    const struct histogram_key key =
        histogram_key_of(histograms, sample->access, NULL, label_sets_add);
    const struct call_amount amount = sample->amount;
    struct chain_frames *frames = &histograms->chains.frames;
    chain_frames_list(frames, sample->addresses->items, sample->addresses->count);
    uint32_t chain = histograms->options.with_chains
                         ? call_chains_add_frames(&histograms->chains, &frames->last)
                         : 0;
    histogram->with_extras++;
    if (key.label_set != LABEL_SET_HIDDEN) {
        uint32_t row = row_with_extras(histogram, &key);
        call_amount_add(&histogram->shown, amount);
        call_amount_add(&((struct histogram_row *)histogram->rows.entries)[row].amount, amount);
        struct row_extras *extras = &histogram->extras.items[row];
        extras->kernel_period += sample->cpu_mode == PERF_RECORD_MISC_KERNEL ? amount.weight : 0;
        extras->user_period += sample->cpu_mode == PERF_RECORD_MISC_USER ? amount.weight : 0;
        add_inclusive(histogram, (struct row_share_key){row, chain, 0}, sample->amount);
    }
    if (histograms->label_sets.facts & FACT_CALLERS)
        add_callers(histograms, sample, chain);
}

void histogram_list_chains(const struct histogram *histogram, uint32_t row,
                           chain_share_vector *shares)
{
    const struct row_share *entries = histogram->shares.entries;
    uint32_t number = histogram->extras.count ? histogram->extras.items[row].last_share : 0;
    for (; number; number = entries[number - 1].previous) {
        const struct row_share *share = &entries[number - 1];
        vector_push(shares, {share->key.chain, share->key.frame, share->amount});
    }
}
