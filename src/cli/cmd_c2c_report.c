#include "cli/call_graph_option.h"
#include "cli/findings_options.h"
#include "cli/refused.h"
#include "cli/replay_options.h"
#include "cli/streams.h"
#include "report/c2c/tables.h"
#include "report/tui/c2c_tables.h"

struct c2c_report_settings {
    struct reader_options input;
    struct symbol_settings symbols;
    struct c2c_table_settings tables;
    struct findings_options findings;
};

/* --stats stays as short as perf's, unless an option asks for something of the findings. */
static bool wants_findings(const struct c2c_report_settings *settings)
{
    const struct findings_options *findings = &settings->findings;
    return !settings->tables.stats_only || findings->only || findings->json || findings->html ||
           findings->fail_above.given || findings->tui;
}

/* The usage errors, which need no recording. */
static struct error *check_tables(const struct c2c_table_settings *settings)
{
    CLEANUP(c2c_layout_deinit) struct c2c_layout layout;
    return c2c_layout_init(&layout, settings, &(struct recording_header){0});
}

static struct error *print_tables(const struct c2c_table_settings *settings, struct c2c_job *job)
{
    CLEANUP(c2c_layout_deinit) struct c2c_layout layout;
    TRY(c2c_layout_init(&layout, settings, replay_header(job->replay)));
    CLEANUP(c2c_tables_deinit) struct c2c_tables tables = {0};
    TRY(c2c_job_tabulate(job, &layout.wanted, &tables));
    AUTO_SINK struct sink out = sink_stdout();
    return c2c_tables_print(&out, &tables, settings, &layout);
}

static struct error *browse(const struct c2c_report_settings *settings, struct c2c_job *job,
                            struct invocation *invocation)
{
    CLEANUP(c2c_layout_deinit) struct c2c_layout layout;
    TRY(c2c_layout_init(&layout, &settings->tables, replay_header(job->replay)));
    CLEANUP(c2c_tables_deinit) struct c2c_tables tables = {0};
    AUTO_TUI struct tui tui;
    tui_init(&tui, job->replay, NULL, invocation);
    if (replay_source(job->replay)->sees_caches && !settings->findings.only) {
        job->keeps_tables = true;
        TRY(c2c_job_tabulate(job, &layout.wanted, &tables));
        c2c_tables_add_pages(&tui.browser.tabs, &tables, &settings->tables, &layout, &tui.code);
    }
    return findings_dispatch(&settings->findings, job, &tui, invocation);
}

static struct error *print_operations(struct replay *replay)
{
    struct c2c_summary all = {0};
    TRY(c2c_count_operations(replay, &all));
    AUTO_SINK struct sink out = sink_stdout();
    c2c_operations_write(&out.buffer, &all, replay_header(replay), replay_source(replay));
    return sink_flush(&out);
}

static struct error *run(void *data, struct invocation *invocation)
{
    struct c2c_report_settings *settings = data;
    struct findings_options *findings = &settings->findings;
    const struct call_graph_settings *graph = &settings->tables.call_graph;
    findings->whole_stacks = graph->is_asked_for && graph->style.form != CALL_GRAPH_NONE;
    TRY(check_tables(&settings->tables));
    if (findings->tui)
        TRY(tui_check(findings_take_stdout(findings)));
    AUTO_LAST_REPLAY struct replay *replay = NULL;
    TRY(replay_open_for(&settings->input, &settings->symbols, invocation, &replay));
    TRY(replay_require_accesses(replay));
    bool has_tables = replay_source(replay)->sees_caches;
    if (!has_tables && !wants_findings(settings))
        return print_operations(replay);

    CLEANUP(c2c_job_deinit)
    struct c2c_job job = {.replay = replay,
                          .only_tables = !wants_findings(settings),
                          .double_lines = settings->tables.double_lines};
    if (findings->tui)
        return browse(settings, &job, invocation);
    if (has_tables && !findings_stand_alone(findings)) {
        TRY(findings_check(findings, reader_name(replay_reader(replay))));
        TRY(print_tables(&settings->tables, &job));
    }
    return wants_findings(settings) ? findings_dispatch(findings, &job, NULL, invocation) : NULL;
}

#define FIELD(member) .offset = offsetof(struct c2c_table_settings, member)

static const struct option_spec table_options[] = {
    {"stdio", NULL, "print the tables as text, as is the default", ALWAYS},
    {"stats", NULL, "print only the totals", FIELD(stats_only)},
    {"display", "tot|lcl|rmt|peer",
     "rank lines by all, local or remote HITMs, or by peer snoops; the default is tot, and peer "
     "on Arm",
     .letter = 'd', .type = OPTION_CHOICE, FIELD(display)},
    {"sort", "KEYS", "rank lines by these columns, such as stores_l1miss", .letter = 's',
     .type = OPTION_TEXT, FIELD(sort), .own = true},
    {"coalesce", "FIELDS",
     "what parts the rows of one offset: any of pid, tid, iaddr and dso; the default is iaddr",
     .letter = 'c', .type = OPTION_TEXT, FIELD(coalesce)},
    {"node-info", NULL, "show each node's share of a row; twice, its CPUs", .letter = 'N',
     .type = OPTION_LEVEL, FIELD(node_info)},
    {"show-all", NULL, "show the lines below 0.1% too", FIELD(show_all)},
    {"full-symbols", NULL, "do not shorten function names", FIELD(full_symbols)},
    {"no-source", NULL, "leave out the source lines", FIELD(no_source)},
    {"double-cl", NULL, "treat each aligned pair of cache lines as one", FIELD(double_lines)},
    REFUSED("verbose", 'v', NULL, "perch always says why a file's symbols are not used"),
    {0},
};

#define PART(member) offsetof(struct c2c_report_settings, member)

const struct command c2c_report_command = {
    .name = "c2c report",
    .synopsis = "[-i FILE] [OPTIONS]",
    .summary = "show the cache lines that the threads of a recording fight over",
    .description =
        "On a hardware recording it prints perf's tables: the totals, the shared cache lines, and "
        "each line's offsets and instructions. The findings follow: the variables, a verdict and "
        "a fix.\n\n"
        "A timer recording has no HITMs to tabulate, so it gives the findings alone, or with "
        "--stats its loads and stores.",
    .examples = "perch c2c report\n"
                "perch c2c report --findings --json findings.json\n"
                "perch c2c report --sort stores_l1miss -c tid,iaddr -NN",
    .groups =
        (const struct option_group[]){
            {"Input", input_options, PART(input)},
            {"Findings", findings_option_specs, PART(findings)},
            {"Tables", table_options, PART(tables)},
            {"Call chains", call_graph_options, PART(tables.call_graph)},
            {"Symbols", symbol_options, PART(symbols)},
            {0},
        },
    .settings_size = sizeof(struct c2c_report_settings),
    .defaults =
        &(const struct c2c_report_settings){
            .tables = {.display = DISPLAY_UNSET,
                       .coalesce = "iaddr",
                       .call_graph = CALL_GRAPH_DEFAULTS(0.5)},
        },
    .run = run,
};
