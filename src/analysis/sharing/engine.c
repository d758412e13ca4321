#include "analysis/sharing/engine.h"

#include "analysis/sharing/bound.h"
#include "analysis/sharing/line_accesses.h"
#include "analysis/sharing/stalls.h"

#define SHORTEST_SLICE (5 * NS_PER_MS)

void sharing_engine_init(struct sharing_engine *engine, const struct replay *replay,
                         uint32_t line_size)
{
    *engine = (struct sharing_engine){.watches.line_size = line_size};
    access_log_init(&engine->log, replay_source(replay), line_size);
}

void sharing_engine_deinit(struct sharing_engine *engine)
{
    task_await(&engine->finding_traffic);
    traffic_deinit(&engine->traffic);
    access_log_deinit(&engine->log);
    parallelism_deinit(&engine->parallelism);
    coverage_deinit(&engine->coverage);
    spinning_deinit(&engine->spinning);
    watches_deinit(&engine->watches);
    undecoded_deinit(&engine->undecoded);
    *engine = (struct sharing_engine){0};
}

void sharing_engine_add(struct sharing_engine *engine, const struct replay_step *step)
{
    coverage_observe(&engine->coverage, step);
    if (!step->is_sample || step->record->event->attr.context_switch ||
        engine->parallelism.follows_switches)
        parallelism_observe(&engine->parallelism, step->record);
    if (engine->log.source->timed)
        spinning_observe(&engine->spinning, step);
    if (!engine->log.source->sees_caches) {
        watches_observe(&engine->watches, step);
        schedule_observe(&engine->log.schedule, step);
    }
    if (!step->is_sample || step->source != engine->log.source)
        return;
    access_log_add(&engine->log, step->record, &step->seen, &engine->parallelism);
    if (step->seen.undecoded)
        undecoded_add(&engine->undecoded, &step->seen);
}

/* These stages name nothing, so they can run beside a thread that does. */
static void find_traffic(void *data)
{
    struct sharing_engine *engine = data;
    access_log_close(&engine->log);
    traffic_init(&engine->traffic, &engine->log);
    stalls_mark(&engine->traffic, &engine->watches);
}

void sharing_engine_work_ahead(struct sharing_engine *engine)
{
    task_start(&engine->finding_traffic, find_traffic, engine);
}

static void cut_into_slices(const struct access_log *log, struct contention *contention)
{
    uint64_t duration = log->last_time - log->first_time;
    contention->slice_ns = SHORTEST_SLICE;
    while (duration / contention->slice_ns >= CONTENTION_MAX_SLICES)
        contention->slice_ns *= 2;
    contention->slice_count = log->samples ? duration / contention->slice_ns + 1 : 0;
}

static int worst_first(const void *left, const void *right)
{
    const struct contended_line *a = left, *b = right;
    return COMPARE(b->share, a->share) ?: COMPARE(a->address, b->address);
}

void sharing_engine_conclude(struct sharing_engine *engine, const struct replay *replay,
                             struct contention *contention)
{
    if (!engine->finding_traffic.work)
        find_traffic(engine);
    task_await(&engine->finding_traffic);

    const struct access_log *log = &engine->log;
    *contention = (struct contention){
        .source = log->source,
        .line_size = log->line_size,
        .samples = log->samples,
        .lost = reader_totals(replay_reader(replay))->lost,
        .undecoded = log->samples ? engine->undecoded.weight / log->weight : NAN,
        .stacks = log->stacks,
        .undecoded_at = engine->undecoded,
        .parallelism = parallelism_average(&engine->parallelism),
    };
    engine->undecoded = (struct undecoded){0};
    engine->log.stacks = (struct stack_set){0};
    undecoded_conclude(&contention->undecoded_at, log->weight);
    cut_into_slices(log, contention);

    CLEANUP(selection_deinit) struct selection selection = {0};
    selection_make(&selection, &engine->traffic, contention);
    line_accesses_count(&selection, &engine->traffic, contention);
    vector_sort(&contention->lines, worst_first);
    bound_conclude(log, &engine->parallelism, coverage_conclude(&engine->coverage, replay),
                   &selection, contention);
    contention->time =
        time_spent_measure(&engine->parallelism, &engine->coverage, &engine->spinning);
}
