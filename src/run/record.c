#include "run/record.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/output_name.h"
#include "measure/collector.h"
#include "recording/attr_text.h"
#include "recording/existing.h"
#include "recording/order.h"
#include "run/kernel_only.h"
#include "run/record_plan.h"
#include "run/record_store.h"
#include "run/record_trace.h"
#include "source/booked_time.h"

#include <math.h>

/* A record waits for two drains at most, so it is in the file within half a second. */
#define DRAIN_PERIOD (200 * NS_PER_MS)

/* Generated code and heap blocks may be gone soon after their sample. */
#define SHORT_DRAIN_PERIOD (20 * NS_PER_MS)

struct recorder {
    const struct record_settings *settings;
    const struct record_context *context;
    struct machine *machine;
    struct event_list *events;
    size_t sampled_events; /* a tracker may follow them */
    struct record_plan plan;
    struct session session;
    struct sampler sampler;
    struct recording_header opened; /* the events as the kernel has them */
    struct recorded_event made_up;  /* the event of made-up records; filters may keep it */
    struct order order;
    struct collector *collector;
    struct haul *held; /* the latest, whose records still wait in the order */
    uint64_t newest_time;
    uint64_t foreseen_time; /* of the haul that was shown last */
    uint64_t lost_in_rings;
    struct sampling_control control;
    struct record_filter head; /* of the chain, which the store ends */
    struct record_store store;
};

static void recorder_deinit(struct recorder *recorder)
{
    haul_destroy(recorder->held);
    collector_destroy(recorder->collector);
    sampler_deinit(&recorder->sampler);
    record_plan_deinit(&recorder->plan);
    header_deinit(&recorder->opened);
    order_deinit(&recorder->order);
    record_store_deinit(&recorder->store);
}

void record_result_deinit(struct record_result *result)
{
    free(result->path);
    close_stream(&result->temporary);
    *result = (struct record_result){0};
}

static struct clock_switch switch_clock(struct sampling_control *control, size_t clock, bool on,
                                        uint64_t delay)
{
    struct recorder *recorder = CONTAINER_OF(control, struct recorder, control);
    if (delay)
        usleep((useconds_t)(delay / 1000));
    uint64_t start = clock_now(), spent = clock_read(CLOCK_THREAD_CPUTIME_ID);
    sampler_switch_extra(&recorder->sampler, clock, on);
    spent = clock_read(CLOCK_THREAD_CPUTIME_ID) - spent;
    uint64_t half = (clock_now() - start) / 2;
    return (struct clock_switch){.time = start + half, .slack = half, .cost = spent};
}

#define each_filter(recorder, filter)                                                              \
    for (struct record_filter *filter = (recorder)->head.next; (filter); (filter) = (filter)->next)

/* The file also tells what the kernel made perch give up. */
static struct perf_event_attr as_stored(struct perf_event_attr stored,
                                        const struct perf_event_attr *opened)
{
    stored.exclude_kernel = opened->exclude_kernel;
    stored.exclude_callchain_kernel = opened->exclude_callchain_kernel;
    stored.exclude_hv = opened->exclude_hv;
    stored.exclude_guest = opened->exclude_guest;
    stored.precise_ip = opened->precise_ip;
    stored.config2 = opened->config2;
    stored.read_format = opened->read_format;
    stored.enable_on_exec = opened->enable_on_exec;
    return stored;
}

static struct error *open_events(struct recorder *recorder)
{
    struct event_list *events = recorder->events;
    struct planned_event *planned = recorder->plan.events.items;
    AUTO_FREE struct perf_event_attr *attrs = must_alloc(events->count, sizeof(*attrs));
    for (size_t i = 0; i < events->count; i++) {
        attrs[i] = planned[i].opened;
        /* Opening may add ":u" to the event's own name. */
        if (planned[i].name == events->items[i].name)
            planned[i].name = NULL;
    }
    struct sampler_request request = {
        .events = events,
        .attrs = attrs,
        .ring_pages = recorder->settings->ring_pages,
        .extra_periods = recorder->plan.extra_periods.items,
        .extra_count = recorder->plan.extra_periods.count,
        .extras_on = recorder->plan.extras_on,
    };
    TRY(sampler_open(&recorder->sampler, &request, &recorder->session.target, recorder->machine));

    struct recording_header *opened = &recorder->opened, *stored = &recorder->store.header;
    for (size_t i = 0; i < events->count; i++) {
        const char *name = planned[i].name ? planned[i].name : events->items[i].name;
        struct perf_event_attr attr = as_stored(planned[i].stored, &attrs[i]);
        header_add_event(opened, &attrs[i], name);
        if (kernel_only_is_blind(&events->items[i]))
            notes_add(recorder->context->notes,
                      "%s gives no samples: it happens in the kernel, which you may not sample",
                      name);
        header_add_event(stored, &attr, name);
    }
    for (size_t i = 0; i < events->count; i += stored->events.items[i]->group_size)
        stored->events.items[i]->group_size = (uint32_t)event_list_group_size(events, i);
    vector_each (&recorder->sampler.descriptors, descriptor) {
        header_add_id(opened, opened->events.items[descriptor->event], descriptor->id);
        header_add_id(stored, stored->events.items[descriptor->event], descriptor->id);
    }
    return NULL;
}

static void note_opened_events(const struct recorder *recorder)
{
    vector_each (&recorder->opened.events, event) {
        CLEANUP(buffer_deinit) struct buffer text = {0};
        attr_describe(&text, &(*event)->attr, ": ");
        notes_add(recorder->context->notes, "opened %s: %s", (*event)->name, buffer_text(&text));
    }
}

static struct error *name_output(const char *pattern, struct record_result *result)
{
    if (pattern)
        return output_name_expand(pattern, &result->path);
    TRY(temporary_file_open(&result->temporary));
    result->path = must_format("/proc/self/fd/%d", fileno(result->temporary));
    return NULL;
}

static void emit_existing(void *recorder, const struct record *record)
{
    filter_emit(&((struct recorder *)recorder)->head, record);
}

/* The event that carries the mmap, comm and task records. */
static const struct recorded_event *tracking_event(const struct recorder *recorder)
{
    const struct recording_header *opened = &recorder->opened;
    return opened->events.items[recorder->sampled_events % opened->events.count];
}

static void describe_existing(struct recorder *recorder)
{
    const struct target *target = &recorder->session.target;
    /* Made-up records have the id 0, which stands for the first event. */
    recorder->made_up = *recorder->opened.events.items[0];
    recorder->made_up.attr.mmap_data = tracking_event(recorder)->attr.mmap_data;
    struct existing existing = {&recorder->made_up, emit_existing, recorder};
    bool samples_kernel = false;
    vector_each (&recorder->opened.events, event)
        samples_kernel |= !(*event)->attr.exclude_kernel;
    if (samples_kernel)
        existing_kernel(&existing);
    if (target->kind == TARGET_COMMAND)
        return;
    /* Tracking starts first, so that nothing happens unseen in between. */
    sampler_enable(&recorder->sampler, recorder->sampled_events, recorder->events->count, true);
    if (target->kind == TARGET_CPUS)
        existing_processes(&existing, recorder->machine);
    vector_each (&target->threads, thread)
        if (thread == target->threads.items || thread->pid != thread[-1].pid)
            existing_process(&existing, thread->pid);
}

static void show_waiting(struct recorder *recorder, const struct buffer *drained)
{
    struct cursor records = cursor_over(drained->data, drained->length);
    struct record record;
    for (const struct perf_event_header *head; (head = ring_next_record(&records));)
        if (head->type == PERF_RECORD_SAMPLE && record_decode(&recorder->opened, head, &record))
            each_filter(recorder, filter) if (filter->foresee)
                filter->foresee(filter, &record.sample);
}

static void look_ahead(struct recorder *recorder)
{
    const struct haul *haul = collector_newest(recorder->collector);
    if (!haul || haul->time == recorder->foreseen_time ||
        haul->time < recorder->newest_time + 2 * SHORT_DRAIN_PERIOD)
        return;
    recorder->foreseen_time = haul->time;
    show_waiting(recorder, &haul->records);
    show_waiting(recorder, &haul->extra);
}

static struct error *pass_ordered(struct recorder *recorder)
{
    struct record record;
    for (const void *bytes; (bytes = order_next(&recorder->order));) {
        if (!record_decode(&recorder->opened, bytes, &record) || !record.event)
            return error_failure("the kernel sent a malformed record of type %u", record.type);
        recorder->newest_time = MAX(recorder->newest_time, record.sample.time);
        recorder->lost_in_rings += record.type == PERF_RECORD_LOST ? record.lost : 0;
        filter_emit(&recorder->head, &record);
        if (recorder->plan.reads_programs)
            look_ahead(recorder);
    }
    return NULL;
}

static void report_overflows(struct recorder *recorder, const struct haul *haul)
{
    vector_each (&haul->last_before_overflow, offset) {
        struct record last;
        if (record_decode(&recorder->opened, haul->extra.data + *offset, &last))
            each_filter(recorder, filter) if (filter->overflow)
                filter->overflow(filter, last.sample.cpu, last.sample.time, haul->time);
    }
}

static void add_to_order(struct recorder *recorder, const struct buffer *drained, bool are_extra)
{
    struct cursor records = cursor_over(drained->data, drained->length);
    /* What the extra clocks lose is no loss, since the first event samples the same time. */
    for (const struct perf_event_header *head; (head = ring_next_record(&records));)
        if (!are_extra || head->type != PERF_RECORD_LOST)
            order_add(&recorder->order, record_time(&recorder->opened, head), head, true);
}

/* Takes the haul over. The records of the one before go through the filters. */
static struct error *pass_haul(struct recorder *recorder, struct haul *haul)
{
    report_overflows(recorder, haul);
    record_trace_store(&recorder->store, &recorder->sampler, recorder->sampled_events, haul);
    add_to_order(recorder, &haul->records, false);
    add_to_order(recorder, &haul->extra, true);
    order_end_round(&recorder->order);
    struct error *error = pass_ordered(recorder);
    uint64_t complete_until = recorder->held ? recorder->held->time : 0;
    haul_destroy(recorder->held);
    recorder->held = haul;
    TRY(error);
    each_filter(recorder, filter) if (filter->advance) TRY(filter->advance(filter, complete_until));
    return NULL;
}

static uint64_t pace_filters(struct recorder *recorder)
{
    uint64_t deadline = SESSION_NO_DEADLINE;
    each_filter(recorder, filter) if (filter->pace)
    {
        uint64_t wanted = filter->pace(filter, clock_now());
        deadline = MIN(deadline, wanted);
    }
    return deadline;
}

/* One haul at a time, so that a backlog delays neither the clocks nor a signal. */
static struct error *follow_session(struct recorder *recorder)
{
    enum session_step step;
    do {
        uint64_t deadline = pace_filters(recorder);
        bool waits = recorder->settings->filters_late && collector_has_room(recorder->collector);
        if (!waits)
            deadline = MIN(deadline, collector_deadline(recorder->collector));
        TRY(session_next(&recorder->session, deadline, &step));
        if (step == SESSION_DATA || step == SESSION_DEADLINE) {
            struct haul *haul = waits ? NULL : collector_take(recorder->collector);
            TRY(haul ? pass_haul(recorder, haul) : NULL);
        } else {
            sampler_enable(&recorder->sampler, 0, recorder->sampled_events, step == SESSION_ENABLE);
        }
    } while (step != SESSION_END);
    return NULL;
}

/* The kernel tells of a loss with the next record that fits, and at the end none follows. */
static void report_last_losses(struct recorder *recorder)
{
    uint64_t lost = sampler_lost(&recorder->sampler);
    if (lost > recorder->lost_in_rings)
        filter_emit(&recorder->head, &(struct record){.type = PERF_RECORD_LOST,
                                                      .event = recorder->opened.events.items[0],
                                                      .sample.time = recorder->newest_time,
                                                      .lost = lost - recorder->lost_in_rings});
}

/* It serves a program's switch records, and only if those cover all that it ran. */
static void store_booked_time(struct recorder *recorder, uint64_t before)
{
    const struct record_settings *settings = recorder->settings;
    uint64_t after = session_cpu_time(&recorder->session), booked = after - before;
    if (after <= before || !recorder->plan.reads_programs ||
        !tracking_event(recorder)->attr.context_switch || settings->delay || settings->control ||
        settings->no_inherit)
        return;
    const struct record record = booked_time_record(&booked);
    recorder->store.filter.pass(&recorder->store.filter, &record);
}

static struct error *finish(struct recorder *recorder)
{
    collector_finish(recorder->collector);
    for (struct haul *haul; (haul = collector_take(recorder->collector));)
        TRY(pass_haul(recorder, haul));
    /* An empty round releases what the order still holds. */
    TRY(pass_haul(recorder, must_alloc(1, sizeof(struct haul))));
    report_last_losses(recorder);
    each_filter(recorder, filter) if (filter->finish)
        TRY(filter->finish(filter, recorder->context->notes));
    return NULL;
}

static struct error *sample(struct recorder *recorder, struct record_result *result)
{
    struct record_store *store = &recorder->store;
    record_plan_complete(&recorder->plan, recorder->events, &recorder->session);
    TRY(open_events(recorder));
    bool is_urgent = recorder->plan.reads_programs && !recorder->settings->filters_late;
    uint64_t period = is_urgent ? SHORT_DRAIN_PERIOD : DRAIN_PERIOD;
    TRY(collector_create(&recorder->sampler, period, &recorder->session, &recorder->collector));
    if (recorder->settings->verbose)
        note_opened_events(recorder);
    header_describe_host(&store->header, recorder->machine, recorder->context->argv);
    struct writer_options file = {result->path, (int)recorder->settings->compression_level,
                                  result->temporary};
    TRY(writer_create(&file, &store->header, &store->writer));
    record_trace_start(store, &recorder->sampler);
    describe_existing(recorder);

    uint64_t booked_before = session_cpu_time(&recorder->session);
    struct error *error = follow_session(recorder);
    if (error && (error->kind == ERROR_NOT_FOUND || error->kind == ERROR_NOT_EXECUTABLE)) {
        writer_discard(store->writer);
        return error;
    }
    sampler_enable(&recorder->sampler, 0, recorder->events->count, false);
    store_booked_time(recorder, booked_before);
    /* The file is complete before the wait for a workload that may be slow to end. */
    error = error ? error : finish(recorder);
    session_finish(&recorder->session, recorder->context->notes);
    result->workload_status = recorder->session.status;
    result->interrupt = recorder->session.interrupt;
    return error;
}

static struct error *run_session(struct recorder *recorder, struct record_result *result)
{
    const struct record_settings *settings = recorder->settings;
    vector_push(&recorder->plan.environment, NULL);
    struct session_options options = {
        .launch = recorder->context->launch,
        .target = {.pids = settings->pids,
                   .tids = settings->tids,
                   .cpus = settings->cpus,
                   .all_cpus = settings->all_cpus},
        .control = settings->control,
        .delay_ms = settings->delay,
        .timeout_ms = (uint64_t)ceil(fmin(settings->duration * 1000, (double)UINT32_MAX * 1000)),
    };
    options.launch.argv = recorder->context->workload;
    options.launch.environment = recorder->plan.environment.items;
    options.launch.output_to_stderr =
        recorder->context->output_to_stderr || same_text(result->path, "-");
    struct error *error = session_init(&recorder->session, &options, recorder->machine);
    error = error ? error : sample(recorder, result);
    session_deinit(&recorder->session);
    result->outcome = session_outcome(&recorder->session);
    return error;
}

struct error *record_events(const struct record_settings *settings,
                            const struct record_context *context, struct machine *machine,
                            struct event_list *events, struct record_filter *filters,
                            struct record_result *result)
{
    CLEANUP(recorder_deinit)
    struct recorder recorder = {
        .settings = settings,
        .context = context,
        .machine = machine,
        .events = events,
        .sampled_events = events->count,
        .control.switch_clock = switch_clock,
        .head.next = filters,
    };
    record_store_init(&recorder.store, result, settings);
    TRY(name_output(settings->output, result));
    TRY(record_plan_init(&recorder.plan, settings, context, machine, events, filters));
    struct record_filter *last = &recorder.head;
    for (; last->next; last = last->next)
        last->next->control = &recorder.control;
    last->next = &recorder.store.filter;
    struct error *error = run_session(&recorder, result);
    last->next = NULL;
    return error;
}
