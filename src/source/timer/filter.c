#include "source/timer/filter.h"

#include "base/clock.h"
#include "source/side_band.h"
#include "source/stack_dump.h"
#include "source/stored_stack.h"
#include "source/timer/decoder.h"
#include "source/timer/rate.h"

/* A sample waits less than this for its turn, unless decoding has fallen behind. */
#define LONGEST_WAIT (50 * NS_PER_MS)

struct timer_filter {
    struct record_filter filter;
    struct source_request request;
    struct decoder *decoder;
    struct processes *processes;
    struct buffer raw, raw_with_stack;
    address_vector stack;
    struct rate *rate; /* NULL if the user has fixed it */
};

static struct timer_filter *timer_of(struct record_filter *filter)
{
    return CONTAINER_OF(filter, struct timer_filter, filter);
}

static struct error *prepare(struct record_filter *filter, struct record_plan *plan)
{
    struct timer_filter *timer = timer_of(filter);
    const struct decoder *decoder = timer->decoder;
    struct perf_event_attr *opened = &plan->events.items[0].opened;
    struct perf_event_attr *stored = &plan->events.items[0].stored;
    opened->context_switch = stored->context_switch = true;

    opened->sample_type &= ~(uint64_t)(PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC);
    opened->sample_type |= PERF_SAMPLE_CPU;
    stored_stack_prepare(&plan->events.items[0]);
    opened->sample_regs_user = decoder->registers;

    stored->sample_type |= PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD | PERF_SAMPLE_RAW;
    timer_mark_event(opened); /* for the filters after this one */
    timer_mark_event(stored);
    plan->reads_programs = true;
    if (!timer->request.fixed_rate && opened->freq)
        timer->rate = rate_create(plan);
    return NULL;
}

static void pass(struct record_filter *filter, const struct record *record)
{
    struct timer_filter *timer = timer_of(filter);
    if (record->type != PERF_RECORD_SAMPLE) {
        side_band_apply(timer->processes, record);
        if (timer->rate)
            rate_follow(timer->rate, record);
        filter_emit(filter, record);
        return;
    }
    const struct sample *sample = &record->sample;
    struct thread *thread =
        processes_thread(timer->processes, (int32_t)sample->pid, (int32_t)sample->tid);
    struct timer_sample decoded;
    timer->decoder->is_behind = clock_now() > sample->time + LONGEST_WAIT;
    timer->decoder->decode(timer->decoder, thread, sample, &decoded);

    struct record changed = *record;
    changed.bytes = NULL;
    if (timer->rate)
        changed.sample.period = rate_weigh(timer->rate, record, thread, &decoded);
    if (timer->rate && !changed.sample.period)
        return;
    timer_sample_encode(&decoded, &changed.sample, &timer->raw);
    stored_stack_set(&changed,
                     stack_dump_unwind(arch_native(), thread->space, record, &timer->stack),
                     &timer->raw_with_stack);
    filter_emit(filter, &changed);
}

/* The sample's thread may not have been announced yet. */
static void foresee(struct record_filter *filter, const struct sample *sample)
{
    struct timer_filter *timer = timer_of(filter);
    const struct thread thread = {.pid = (int32_t)sample->pid,
                                  .tid = (int32_t)sample->tid,
                                  .space = processes_space(timer->processes, (int32_t)sample->pid)};
    if (thread.space)
        timer->decoder->foresee(timer->decoder, &thread, sample);
}

static uint64_t pace(struct record_filter *filter, uint64_t now)
{
    struct rate *rate = timer_of(filter)->rate;
    return rate ? rate_pace(rate, filter->control, now) : UINT64_MAX;
}

static void overflow(struct record_filter *filter, uint32_t cpu, uint64_t from, uint64_t to)
{
    rate_overflow(timer_of(filter)->rate, cpu, from, to);
}

static struct error *finish(struct record_filter *filter, struct notes *notes)
{
    landings_explain(timer_of(filter)->decoder->landings, notes);
    return NULL;
}

static void destroy(struct record_filter *filter)
{
    struct timer_filter *timer = timer_of(filter);
    timer->decoder->destroy(timer->decoder);
    rate_destroy(timer->rate);
    processes_destroy(timer->processes);
    buffer_deinit(&timer->raw);
    buffer_deinit(&timer->raw_with_stack);
    vector_deinit(&timer->stack);
    free(timer);
}

struct error *timer_filter_create(const struct source_request *request,
                                  struct record_filter **filter)
{
    struct landings landings;
    TRY(landings_find(&landings));
    struct decoder *decoder = decoder_create(arch_native());
    if (!decoder)
        return error_failure("%s", ARCH_DECODER_OBSTACLE ?: "no decoder");
    decoder->landings = landings;
    struct timer_filter *timer = must_alloc(1, sizeof(*timer));
    *timer = (struct timer_filter){
        .filter = {.prepare = prepare,
                   .pass = pass,
                   .foresee = foresee,
                   .pace = pace,
                   .overflow = overflow,
                   .finish = finish,
                   .destroy = destroy},
        .request = *request,
        .decoder = decoder,
        .processes = processes_create(&(struct symbol_options){.live = true}),
    };
    *filter = &timer->filter;
    return NULL;
}
