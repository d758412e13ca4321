#include "analysis/profile/histogram.h"

#include "analysis/names/typed_place.h"
#include "base/map_prefetch.h"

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

/* A sample with all that its rows need. */
struct chained_sample {
    const struct access *access;
    const frame_number_vector *frames;
    uint64_t period;
    uint32_t event;
    unsigned cpu_mode;
};

/* A copy of one that outlasts its record. */
struct held_sample {
    struct chained_sample chained;
    struct access access;
    struct sample sample;
    struct thread thread;
    frame_number_vector frames;
};

/* The facts that such a copy has. */
enum { HELD_FACTS = FACT_CODE | FACT_PLACE | FACT_COMMAND | FACT_CPU_MODE | FACT_CALLERS };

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
    vector_deinit(&histograms->held);
    arena_deinit(&histograms->held_copies);
    call_chains_deinit(&histograms->chains);
    label_sets_deinit(&histograms->label_sets);
}

typedef uint32_t label_numberer(struct label_sets *label_sets, const struct label_input *input);

static struct histogram_key key_of(struct histograms *histograms, const struct access *access,
                                   const struct frame *frame, label_numberer *number)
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

static uint32_t row_with_extras(struct histogram *histogram, const struct histogram_key *key)
{
    const struct histogram_row *row = map_insert(&histogram->rows, struct histogram_row, key);
    if (histogram->extras.count < histogram->rows.count)
        vector_push(&histogram->extras, {0});
    return (uint32_t)map_index(&histogram->rows, row);
}

/* Counts the sample toward a row that it was taken in, or that it was called from. */
static inline void add_inclusive(struct histogram *histogram, struct row_share_key key,
                                 uint64_t period)
{
    struct row_extras *extras = &histogram->extras.items[key.row];
    if (extras->last_sample == histogram->with_extras)
        return;
    extras->last_sample = histogram->with_extras;
    extras->period_with_callees += period;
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
    call_amount_add(&share->amount, (struct call_amount){period, 1});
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
        key_of(histograms, &caller, frame->line ? frame : NULL, label_sets_add);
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
    const struct histogram_key facts = key_of(histograms, sample->access, NULL, label_sets_context);
    const struct histogram_row *entry =
        map_insert(&histogram->contexts, struct histogram_row, &facts);
    uint32_t context = (uint32_t)map_index(&histogram->contexts, entry) + 1;
    size_t count = sample->frames->count;
    for (size_t i = 0; i < count; i++) {
        uint32_t place = (uint32_t)(histograms->options.callers_first ? count - 1 - i : i);
        uint32_t row = row_of_caller(histograms, sample, context, sample->frames->items[place]);
        if (row != LABEL_SET_HIDDEN)
            add_inclusive(histogram, (struct row_share_key){row, chain, place}, sample->period);
    }
}

static void add_with_extras(struct histograms *histograms, const struct chained_sample *sample)
{
    struct histogram *histogram = &histograms->events.items[sample->event];
    const struct histogram_key key = key_of(histograms, sample->access, NULL, label_sets_add);
    const struct call_amount amount = {sample->period, 1};
    uint32_t chain = histograms->options.with_chains
                         ? call_chains_add_frames(&histograms->chains, sample->frames)
                         : 0;
    histogram->with_extras++;
    if (key.label_set != LABEL_SET_HIDDEN) {
        uint32_t row = row_with_extras(histogram, &key);
        call_amount_add(&histogram->shown, amount);
        call_amount_add(&((struct histogram_row *)histogram->rows.entries)[row].amount, amount);
        struct row_extras *extras = &histogram->extras.items[row];
        extras->kernel_period += sample->cpu_mode == PERF_RECORD_MISC_KERNEL ? sample->period : 0;
        extras->user_period += sample->cpu_mode == PERF_RECORD_MISC_USER ? sample->period : 0;
        add_inclusive(histogram, (struct row_share_key){row, chain, 0}, sample->period);
    }
    if (histograms->label_sets.facts & FACT_CALLERS)
        add_callers(histograms, sample, chain);
}

static void hold(struct histograms *histograms, const struct chained_sample *sample)
{
    struct arena *arena = &histograms->held_copies;
    const frame_number_vector *frames = sample->frames;
    struct held_sample *held = *vector_push(&histograms->held, arena_alloc(arena, sizeof(*held)));
    *held = (struct held_sample){*sample, *sample->access, *sample->access->sample,
                                 *sample->access->thread, *frames};
    held->chained.access = &held->access;
    held->chained.frames = &held->frames;
    held->access.sample = &held->sample;
    held->access.thread = &held->thread;
    held->frames.items = arena_copy(arena, frames->items, frames->count * sizeof(*frames->items));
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
        const struct chained_sample sample = {access, call_chains_read(&histograms->chains, access),
                                              period, event, record_cpu_mode(step->record)};
        if (!(histograms->label_sets.facts & ~HELD_FACTS) && symbols_are_on_their_way(access->code))
            hold(histograms, &sample);
        else
            add_with_extras(histograms, &sample);
        return;
    }
    const struct pending_sample pending = {key_of(histograms, access, NULL, label_sets_add), period,
                                           event, 0};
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
    vector_each (&histograms->held, held)
        add_with_extras(histograms, &(*held)->chained);
    settle_batch(histograms);
    histograms->lost = lost;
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
