#include "cli/histogram_dispatch.h"
#include "cli/refused.h"
#include "cli/replay_options.h"
#include "cli/streams.h"
#include "cli/tui.h"
#include "report/recording/header.h"
#include "report/recording/stats.h"
#include "run/profile.h"

struct report_settings {
    struct reader_options input;
    struct symbol_settings symbols;
    struct histogram_settings tables;
    bool header, header_only, long_header, stats, tui;
};

static struct error *print_header(const struct report_settings *settings,
                                  const struct reader *reader)
{
    AUTO_SINK struct sink out = sink_stdout();
    if (settings->header || settings->header_only || settings->long_header)
        recording_header_write(&out.buffer, reader_header(reader), settings->long_header);
    return sink_flush(&out);
}

static struct error *describe(const struct report_settings *settings, struct invocation *invocation)
{
    AUTO_READER struct reader *reader = NULL;
    TRY(reader_open(&settings->input, invocation->notes, invocation->progress, &reader));
    TRY(print_header(settings, reader));
    if (settings->header_only) {
        reader_note_truncation(reader);
        return NULL;
    }
    TRY(reader_decode_trace(reader));
    CLEANUP(record_stats_deinit) struct record_stats stats = {0};
    TRY(profile_count_records(reader, &stats));
    AUTO_SINK struct sink out = sink_stdout();
    record_stats_write(&out.buffer, &stats, reader_header(reader));
    return sink_flush(&out);
}

static struct error *run(void *data, struct invocation *invocation)
{
    const struct report_settings *settings = data;
    TRY(histogram_check(&settings->tables));
    if (settings->tui)
        TRY(tui_check(settings->header_only || settings->stats ||
                      settings->tables.style.separator));
    if (settings->header_only || settings->stats)
        return describe(settings, invocation);
    AUTO_LAST_REPLAY struct replay *replay = NULL;
    TRY(replay_open_for(&settings->input, &settings->symbols, invocation, &replay));
    TRY(print_header(settings, replay_reader(replay)));
    return histogram_dispatch(&settings->tables, settings->tui, replay, invocation);
}

#define PART(member) offsetof(struct report_settings, member)
#define NO_PARENTS "there is no sort key parent; -g shows the callers"

static const struct option_spec options[] = {
    TUI_OPTION(.offset = PART(tui)),
    {"header", NULL, "first say where and how the recording was made", .offset = PART(header)},
    {"header-only", NULL, "say only that", .offset = PART(header_only)},
    {"show-info", NULL, "add the CPUs and NUMA nodes to the header", .letter = 'I',
     .offset = PART(long_header)},
    {"stats", NULL, "count the records by type and by event, in place of the tables",
     .offset = PART(stats)},
    {"no-children", NULL, "count a sample only in its own function, not in the callers too",
     .offset = PART(tables.style.no_children)},
    {"mem-mode", NULL, "print the tables of `perch mem report`",
     .offset = PART(tables.style.memory)},
    {"field-separator", "SEP", "part the columns with this", .letter = 't', .type = OPTION_TEXT,
     .offset = PART(tables.style.separator),
     .differs = "nothing is padded, and text is quoted as in CSV"},
    REFUSED("parent", 'p', "REGEX", NO_PARENTS),
    REFUSED("exclude-other", 'x', NULL, NO_PARENTS),
    REFUSED("dump-raw-trace", 'D', NULL, "`perch script` prints each sample"),
    {0},
};

const struct command report_command = {
    .name = "report",
    .synopsis = "[-i FILE] [-s KEYS] [OPTIONS]",
    .summary = "show which threads, files and functions the samples of a recording fell in",
    .description =
        "Prints a table for each event, with the call chains if they were recorded. A row's "
        "overhead is its share of the sampled periods.\n\n"
        "The sort keys are comm, pid, dso, symbol, srcline, srcfile, addr, cpu, socket, time, "
        "symbol_size, dso_size and code_page_size, and those of `perch mem report`.",
    .examples = "perch report --stdio\n"
                "perch report --sort pid,srcline -n\n"
                "perch report --no-children -g folded",
    .groups =
        (const struct option_group[]){
            {"Input", input_options, PART(input)},
            {"Report", options, 0},
            {"Tables", histogram_table_options, PART(tables)},
            {"Filters", histogram_filter_options, PART(tables)},
            {"Call chains", call_graph_options, PART(tables.style.call_graph)},
            {"Symbols", symbol_options, PART(symbols)},
            {"Not supported", histogram_refusals, 0},
            {0},
        },
    .settings_size = sizeof(struct report_settings),
    .defaults = &(const struct report_settings){.tables = {HISTOGRAM_DEFAULTS}},
    .run = run,
};
