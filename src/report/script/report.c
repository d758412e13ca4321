#include "report/script/report.h"

/* A stream may add events at any point. */
static struct error *add_new_events(struct script_report *report)
{
    struct script_printer *printer = &report->printer;
    while (report->fields.count < report->header->events.count) {
        const struct recorded_event *event = report->header->events.items[report->fields.count];
        TRY(script_fields_of(&report->settings->choice, event, vector_push(&report->fields, 0)));
        if (event->attr.type == PERF_TYPE_TRACEPOINT)
            notes_add(report->notes,
                      "left out the data of tracepoints, which perch does not decode");
        if (!recorded_event_is_tracker(event))
            printer->event_name_width = MAX(printer->event_name_width, strlen(event->name));
    }
    return NULL;
}

static bool shows_side_band(const struct script_settings *settings, uint32_t type)
{
    switch (type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        return settings->mappings;
    case PERF_RECORD_COMM:
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        return settings->tasks;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        return settings->switches;
    default:
        return type == PERF_RECORD_LOST && settings->losses;
    }
}

static void write_side_band(struct script_report *report, const struct record *record)
{
    const struct sample *origin = &record->sample;
    if (!shows_side_band(report->settings, record->type) ||
        !sample_filter_takes_origin(report->filter, origin))
        return;
    const char *name =
        processes_thread(report->processes, (int32_t)origin->pid, (int32_t)origin->tid)->name;
    script_write_side_band(&report->printer, record, name,
                           report->fields.items[record->event->index]);
}

struct error *script_report_begin(struct script_report *report)
{
    report->printer =
        (struct script_printer){.out = &report->out->buffer, .style = &report->settings->style};
    return add_new_events(report);
}

struct error *script_report_record(void *context, const struct replay_step *step)
{
    struct script_report *report = context;
    const struct recorded_event *event = step->record->event;
    TRY(add_new_events(report));
    if (!step->is_sample)
        write_side_band(report, step->record);
    else if (!script_hides(&report->settings->choice, event) &&
             sample_filter_takes(report->filter, &step->seen.access))
        script_write_sample(&report->printer, step, report->fields.items[event->index]);
    return script_holds_back(&report->printer) ? NULL : script_drain(&report->printer, report->out);
}

struct error *script_report_end(struct script_report *report)
{
    TRY(script_drain(&report->printer, report->out));
    return sink_flush(report->out);
}

void script_report_deinit(struct script_report *report)
{
    script_printer_deinit(&report->printer);
    vector_deinit(&report->fields);
}
