#include "cli/replay_options.h"
#include "cli/script_refusals.h"
#include "cli/streams.h"
#include "report/recording/header.h"
#include "report/script/report.h"
#include "run/stream.h"

struct settings {
    struct reader_options input;
    struct symbol_settings symbols;
    struct sample_filter_settings filter;
    struct script_settings lines;
    bool header, header_only, long_header;
};

#define FIELD(member) .offset = offsetof(struct settings, member)
#define FLAG(member) .type = OPTION_FLAG, FIELD(member)
#define TEXT(member) .type = OPTION_TEXT, FIELD(member)
#define CLOCK(value) .type = OPTION_CONSTANT, .constant = (value), FIELD(lines.style.clock)

static const struct option_spec output_options[] = {
    {"fields", "[KIND:]LIST", "print these fields; +NAME adds one and -NAME removes one",
     .letter = 'F', .type = OPTION_CUSTOM, .parse = script_choice_parse, FIELD(lines.choice),
     .differs = "has no fields for registers, branches, instructions or tracepoint data"},
    {"hide-call-graph", NULL, "print no call chains", .letter = 'G',
     FLAG(lines.style.hide_call_chains)},
    {"max-stack", "N", "print at most this many frames of a call chain", .type = OPTION_UNSIGNED,
     FIELD(lines.style.most_frames), .differs = "the default is every recorded frame"},
    {"inline", NULL,
     "show inlined functions in every call chain, and not only with --call-graph dwarf",
     .type = OPTION_CONSTANT, .constant = INLINE_ALWAYS, FIELD(lines.style.inlining),
     .differs = "also applies to chains of frame pointers"},
    {"no-inline", NULL, "show no inlined functions", .type = OPTION_CONSTANT,
     .constant = INLINE_NEVER, FIELD(lines.style.inlining)},
    {"full-source-path", NULL, "print the whole paths of source files",
     FLAG(lines.style.full_source_paths)},
    {"ns", NULL, "print times in nanoseconds", FLAG(lines.style.nanoseconds)},
    {"reltime", NULL, "count times from the first line", CLOCK(TIME_SINCE_START)},
    {"deltatime", NULL, "count each time from the line before", CLOCK(TIME_SINCE_PREVIOUS)},
    {"header", NULL, "print the recording's header first", FLAG(header)},
    {"header-only", NULL, "print nothing but the header", FLAG(header_only)},
    {"show-info", NULL, "print the header with the CPUs and nodes", .letter = 'I',
     FLAG(long_header)},
    {"show-mmap-events", NULL, "print each new mapping too", FLAG(lines.mappings)},
    {"show-task-events", NULL, "print each start, end and new name of a thread too",
     FLAG(lines.tasks)},
    {"show-switch-events", NULL, "print each context switch too", FLAG(lines.switches)},
    {"show-lost-events", NULL, "print each loss of samples too", FLAG(lines.losses)},
    {0},
};

static const struct option_spec filter_options[] = {
    {"comms", "NAME,...", "only threads of these names", .letter = 'c', TEXT(filter.comms)},
    {"pid", "PID,...", "only these processes", TEXT(filter.pids)},
    {"tid", "TID,...", "only these threads", TEXT(filter.tids)},
    {"cpu", "LIST", "only these CPUs, such as 0-3,8", .letter = 'C', TEXT(filter.cpus)},
    {"symbols", "NAME,...", "only samples in these functions", .letter = 'S', TEXT(filter.symbols)},
    {"dsos", "NAME,...", "only samples in these programs and libraries", TEXT(filter.objects)},
    {"time", "START,END", "only this span, in seconds; either end may be left out",
     TEXT(filter.time), .differs = "takes one span, and no percentages"},
    {0},
};

static struct error *print_records(const struct settings *settings,
                                   const struct sample_filter *filter, struct replay *replay,
                                   struct sink *out, struct notes *notes)
{
    CLEANUP(script_report_deinit)
    struct script_report report = {.settings = &settings->lines,
                                   .filter = filter,
                                   .header = replay_header(replay),
                                   .processes = replay_processes(replay),
                                   .out = out,
                                   .notes = notes};
    TRY(script_report_begin(&report));
    struct error *error = stream_records(replay, script_report_record, &report);
    return error_first(error, script_report_end(&report));
}

static struct error *run(void *given, struct invocation *invocation)
{
    const struct settings *settings = given;
    AUTO_SINK struct sink out = sink_stdout();
    AUTO_SAMPLE_FILTER struct sample_filter filter = {0};
    TRY(sample_filter_init(&filter, &settings->filter));
    /* A meter would be written over the lines. */
    if (isatty(out.fd))
        invocation->progress = NULL;
    AUTO_LAST_REPLAY struct replay *replay = NULL;
    TRY(replay_open_for(&settings->input, &settings->symbols, invocation, &replay));
    const struct recording_header *header = replay_header(replay);
    if (settings->header || settings->header_only || settings->long_header)
        recording_header_write(&out.buffer, header, settings->long_header);
    if (settings->header_only) {
        reader_note_truncation(replay_reader(replay));
        return sink_flush(&out);
    }
    if (header->holds_counts)
        return error_failure("%s holds counts and no samples; read it with `perch stat report`",
                             reader_name(replay_reader(replay)));
    TRY(sample_filter_check(&filter, header));
    return print_records(settings, &filter, replay, &out, invocation->notes);
}

const struct command script_command = {
    .name = "script",
    .synopsis = "[OPTIONS]",
    .summary = "print every sample of a recording",
    .description = "Prints each sample in time order, with its call chain, in the form that "
                   "FlameGraph's scripts and other readers of `perf script` take.\n\n"
                   "The fields are comm, pid, tid, cpu, misc, time, period, event, addr, data_src, "
                   "weight, ins_lat, ip, sym, symoff, dso, srcline, phys_addr, data_page_size and "
                   "code_page_size, always in that order. KIND limits a list to the events of one "
                   "kind: hw, sw, trace, raw or break.",
    .examples = "perch script | stackcollapse-perf.pl | flamegraph.pl > flames.svg\n"
                "perch script -F tid,time,addr,ip,sym --symbols push,pop",
    .groups =
        (const struct option_group[]){
            {"Input", input_options, offsetof(struct settings, input)},
            {"Output", output_options, 0},
            {"Filters", filter_options, 0},
            {"Symbols", symbol_options, offsetof(struct settings, symbols)},
            {"Not supported", refused_script_options, 0},
            {0}},
    .settings_size = sizeof(struct settings),
    .defaults = &(const struct settings){.lines.style.most_frames = UINT64_MAX},
    .run = run,
};
