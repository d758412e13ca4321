#include "report/histogram/view.h"

#include "analysis/profile/histogram_chains.h"

enum { PREFETCH_DISTANCE = 16 };

void histogram_view_deinit(struct histogram_view *view)
{
    vector_deinit(&view->order);
    vector_deinit(&view->widest);
}

static inline uint32_t read_row(const struct histogram_view *view, uint32_t number,
                                struct histogram_line *line)
{
    static const struct row_extras no_extras;
    const struct histogram *histogram = view->histogram;
    const struct histogram_row *row =
        (const struct histogram_row *)histogram->rows.entries + number;
    const struct row_extras *extras =
        histogram->extras.count ? &histogram->extras.items[number] : &no_extras;
    *line = (struct histogram_line){
        .labels = label_sets_labels(&view->histograms->label_sets, row->key.label_set),
        .weight = row->key.weight,
        .instruction_latency = row->key.instruction_latency,
        .pipeline_latency = row->key.pipeline_latency,
        .no_latency = view->no_latency,
        .offset = row->key.offset,
        .samples = row->amount.samples,
        .period = row->amount.weight,
        .kernel_period = extras->kernel_period,
        .user_period = extras->user_period,
        .period_with_callees = extras->period_with_callees,
        .total = view->total.weight,
    };
    return row->key.label_set;
}

uint32_t histogram_view_line(const struct histogram_view *view, size_t place,
                             struct histogram_line *line)
{
    const struct histogram_row *rows = view->histogram->rows.entries;
    if (place + PREFETCH_DISTANCE < view->order.count) {
        const struct histogram_row *ahead =
            &rows[view->order.items[place + PREFETCH_DISTANCE].item];
        __builtin_prefetch(ahead);
        __builtin_prefetch(&ahead->amount.samples);
    }
    return read_row(view, view->order.items[place].item, line);
}

static void widen(struct histogram_line *widest, const struct histogram_line *line)
{
    widest->labels = line->labels;
    widest->no_latency = line->no_latency;
    widest->weight = MAX(widest->weight, line->weight);
    widest->instruction_latency = MAX(widest->instruction_latency, line->instruction_latency);
    widest->pipeline_latency = MAX(widest->pipeline_latency, line->pipeline_latency);
    widest->offset = MAX(widest->offset, line->offset);
    widest->samples = MAX(widest->samples, line->samples);
    widest->period = MAX(widest->period, line->period);
}

/* Lists the rows that are shown, with the rank that breaks ties. `ranks` gets their main rank. */
static void list_rows(struct histogram_view *view, uint64_t *ranks)
{
    const struct sort_key *first = view->histograms->options.keys->items;
    AUTO_FREE uint32_t *label_set_ranks = label_sets_rank(&view->histograms->label_sets);
    size_t label_set_count = label_sets_count(&view->histograms->label_sets);
    AUTO_FREE struct histogram_line *widest = must_alloc(label_set_count, sizeof(*widest));
    double least_period = view->least_percent / 100 * (double)view->total.weight;
    vector_reserve(&view->order, view->histogram->rows.count);
    for (uint32_t row = 0; row < view->histogram->rows.count; row++) {
        struct histogram_line line;
        uint32_t label_set = read_row(view, row, &line);
        if ((double)MAX(line.period, line.period_with_callees) < least_period)
            continue;
        widen(&widest[label_set], &line);
        ranks[row] = first->label ? label_set_ranks[label_set] : sort_key_rank(first, &line);
        vector_push(&view->order, {first->label ? ~line.period : label_set_ranks[label_set], row});
    }
    for (size_t label_set = 0; label_set < label_set_count; label_set++)
        if (widest[label_set].labels)
            vector_push(&view->widest, widest[label_set]);
}

static void arrange(struct histogram_view *view)
{
    AUTO_FREE uint64_t *ranks = must_alloc(view->histogram->rows.count, sizeof(*ranks));
    list_rows(view, ranks);
    radix_sort(view->order.items, view->order.count);
    vector_each (&view->order, row)
        row->rank = ranks[row->item];
    radix_sort(view->order.items, view->order.count);
}

void histogram_view_init(struct histogram_view *view, const struct histograms *histograms,
                         const struct recorded_event *event, const struct histogram_style *style)
{
    static const struct histogram empty;
    const struct histogram *histogram =
        event->index < histograms->events.count ? &histograms->events.items[event->index] : &empty;
    *view = (struct histogram_view){
        .histograms = histograms,
        .histogram = histogram,
        .total = style->percentage == PERCENTAGE_RELATIVE ? histogram->shown : histogram->all,
        .least_percent = style->least_percent,
        .no_latency = !source_of_event(event)->sees_caches,
    };
    if (histogram->rows.count)
        arrange(view);
}

void histogram_view_write_chains(struct buffer *out, const struct histogram_view *view,
                                 size_t place, const struct call_graph_settings *settings)
{
    AUTO_VECTOR chain_share_vector shares = {0};
    histogram_list_chains(view->histogram, view->order.items[place].item, &shares);
    if (shares.count)
        call_graph_write_shares(out, settings, &view->histograms->chains, shares.items,
                                shares.count, view->total.weight);
}
