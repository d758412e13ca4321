#include "base/list.h"
#include "cli/document.h"
#include "cli/histogram_dispatch.h"
#include "cli/refused.h"
#include "cli/replay_options.h"
#include "cli/tui.h"
#include "cli/variables_options.h"

struct mem_report_settings {
    struct reader_options input;
    struct symbol_settings symbols;
    struct histogram_settings tables;
    struct variables_options variables;
    bool dump;
};

static const struct mem_report_settings defaults = {
    .tables = {HISTOGRAM_DEFAULTS, .style.memory = true}};

/* The settings start as a copy of the defaults, padding included. */
static bool shapes_tables(const struct mem_report_settings *settings)
{
    const void *given = &settings->tables, *unchanged = &defaults.tables;
    return settings->dump || memcmp(given, unchanged, sizeof(settings->tables)) != 0;
}

static struct error *run(void *data, struct invocation *invocation)
{
    const struct mem_report_settings *settings = data;
    bool lists_variables = variables_wanted(&settings->variables);
    if (lists_variables && shapes_tables(settings))
        return error_usage("--variables, --layout, --json and --html take no option that filters "
                           "or shapes perf's tables");
    TRY(histogram_check(&settings->tables));
    if (settings->variables.tui)
        TRY(tui_check(settings->dump || settings->tables.style.separator ||
                      variables_take_stdout(&settings->variables)));
    AUTO_LAST_REPLAY struct replay *replay = NULL;
    TRY(replay_open_for(&settings->input, &settings->symbols, invocation, &replay));
    if (lists_variables)
        return variables_dispatch(&settings->variables, replay, invocation);
    if (settings->dump)
        return histogram_dispatch_dump(&settings->tables, replay, invocation);
    return histogram_dispatch(&settings->tables, settings->variables.tui, replay, invocation);
}

static struct error *parse_operations(void *field, const char *text)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_VECTOR string_vector words = {0};
    list_split(text, &arena, &words);
    unsigned *operations = field;
    *operations = 0;
    vector_each (&words, word) {
        if (!same_text(*word, "load") && !same_text(*word, "store"))
            return error_usage("'%s' is neither load nor store", *word);
        *operations |= same_text(*word, "load") ? OPERATION_LOAD : OPERATION_STORE;
    }
    return *operations ? NULL : error_usage("name load, store or both");
}

#define PART(member) offsetof(struct mem_report_settings, member)

static const struct option_spec options[] = {
    {"type", "OPERATIONS", "take only the samples of a load, or of a store; the default is both",
     .letter = 't', .type = OPTION_CUSTOM, .parse = parse_operations,
     .offset = PART(tables.style.operations), .differs = "perf only changes the default columns"},
    {"phys-data", NULL, "add the physical address to the default columns", .letter = 'p',
     .offset = PART(tables.style.with_physical_address)},
    {"data-page-size", NULL, "add the size of the data's page to the default columns",
     .offset = PART(tables.style.with_page_size)},
    {"dump-raw-samples", NULL, "print one line for each sample, in place of the tables",
     .letter = 'D', .offset = PART(dump)},
    {"field-separator", "SEP", "part the columns with this", .letter = 'x', .type = OPTION_TEXT,
     .offset = PART(tables.style.separator),
     .differs = "nothing is padded, and text is quoted as in CSV"},
    {"no-children", NULL, "count a sample only in its own function", ALWAYS},
    {0},
};

const struct command mem_report_command = {
    .name = "mem report",
    .synopsis = "[-i FILE] [-s KEYS] [OPTIONS]",
    .summary = "show where the loads and stores of a recording went, and what they cost",
    .description =
        "Prints a table for each memory event. A row's overhead is its share of the sampled "
        "latency; a sample without one, such as a store, weighs 1, and a timer sample its time.\n\n"
        "The sort keys are mem, snoop, tlb, locked, blocked, op, local_weight, weight, "
        "symbol_daddr, dso_daddr, dcacheline, phys_daddr, data_page_size and symbol_iaddr, and "
        "those of `perch report`.",
    .examples = "perch mem report -s mem,snoop\n"
                "perch mem report -t load -s symbol_daddr,sym\n"
                "perch mem report -D -x ,",
    .groups =
        (const struct option_group[]){
            {"Input", input_options, PART(input)},
            {"Memory", options, 0},
            {"Variables", variables_option_specs, PART(variables)},
            {"Tables", histogram_table_options, PART(tables)},
            {"Filters", histogram_filter_options, PART(tables)},
            {"Call chains", call_graph_options, PART(tables.style.call_graph)},
            {"Symbols", symbol_options, PART(symbols)},
            {"Not supported", histogram_refusals, 0},
            {0},
        },
    .settings_size = sizeof(struct mem_report_settings),
    .defaults = &defaults,
    .run = run,
};
