#include "report/histogram/columns.h"

#include "base/digits.h"
#include "base/list.h"
#include "base/near.h"

enum { ADDRESS_DIGITS = 16 };

static const struct histogram_line *line_of(const struct cell *cell)
{
    return cell->row;
}

static struct value share(const struct cell *cell)
{
    return value_percent(cell_u64(cell).count, line_of(cell)->total);
}

static struct value latency(const struct cell *cell)
{
    return line_of(cell)->no_latency ? value_text("N/A") : cell_u64(cell);
}

static struct value sum(const struct cell *cell)
{
    const struct histogram_line *line = line_of(cell);
    return line->no_latency ? latency(cell) : value_count(cell_u64(cell).count * line->samples);
}

static struct value label_text(const struct cell *cell)
{
    return value_text(line_of(cell)->labels[cell->column->argument].text);
}

static struct value thread_text(const struct cell *cell)
{
    const struct label *label = &line_of(cell)->labels[cell->column->argument];
    return value_text(
        arena_format(cell->scratch, "%s%s", label->text, label->identity.thread->name));
}

static struct value data_symbol(const struct cell *cell)
{
    const struct label *label = &line_of(cell)->labels[cell->column->argument];
    char digits[DIGITS_MAX];
    char *end = digits + sizeof(digits);
    const char *first = digits_hexadecimal(end, line_of(cell)->offset,
                                           label->identity.scope[0] ? 1 : ADDRESS_DIGITS);
    size_t length = strlen(label->text);
    char *text = arena_alloc(cell->scratch, length + sizeof("0x") + sizeof(digits));
    memcpy(stpcpy(mempcpy(text, label->text, length), "0x"), first, (size_t)(end - first));
    return value_text(text);
}

#define AT(member) .argument = offsetof(struct histogram_line, member)
#define SHARE(member)                                                                              \
    .value = share, AT(member), .width = 8, .decimals = 2, .suffix = "%", .flags = COLUMN_DESCENDING
#define COUNT(member) .value = cell_u64, AT(member), .width = 12, .flags = COLUMN_DESCENDING
#define LATENCY(function, member)                                                                  \
    .value = (function), AT(member), .flags = COLUMN_LEFT | COLUMN_DESCENDING
#define TEXT .value = label_text, .flags = COLUMN_LEFT
#define NUMERAL .value = label_text

/* A shortened name means the first that it fits. */
static const struct sort_key known_keys[] = {
    {{"pid", "    Pid:Command", .value = thread_text, .flags = COLUMN_LEFT},
     FACT_THREAD,
     .label = label_thread},
    {{"comm", "Command", TEXT}, FACT_COMMAND, .label = label_command},
    {{"dso", "Shared Object", TEXT}, FACT_CODE, .label = label_object},
    {{"symbol", "Symbol", TEXT}, FACT_CODE, .label = label_function},
    {{"cpu", "CPU", NUMERAL}, FACT_CPU, label_cpu, .by_number = true},
    {{"socket", "Socket", NUMERAL}, FACT_CPU, label_socket, .by_number = true},
    {{"srcline", "Source:Line", TEXT}, FACT_CODE | FACT_PLACE, .label = label_source_line},
    {{"srcfile", "Source File", TEXT}, FACT_CODE | FACT_PLACE, .label = label_source_file},
    {{"local_weight", "Local Weight", LATENCY(latency, weight)}, .facts = FACT_WEIGHT},
    {{"weight", "Weight", LATENCY(sum, weight)}, .facts = FACT_WEIGHT},
    {{"symbol_size", "Symbol size", NUMERAL},
     FACT_CODE | FACT_PLACE,
     label_function_size,
     .by_number = true},
    {{"dso_size", "DSO size", NUMERAL}, FACT_CODE, label_object_size, .by_number = true},
    {{"time", "Time", TEXT}, FACT_TIME, label_time, .by_number = true},
    {{"code_page_size", "Code Page Size", TEXT},
     FACT_PAGE_SIZES,
     label_code_page,
     .by_number = true},
    {{"local_ins_lat", "Local INSTR Latency", LATENCY(latency, instruction_latency)},
     .facts = FACT_INSTRUCTION_LATENCY},
    {{"ins_lat", "INSTR Latency", LATENCY(sum, instruction_latency)},
     .facts = FACT_INSTRUCTION_LATENCY},
    {{"local_p_stage_cyc", "Local Pipeline Stage Cycle", LATENCY(latency, pipeline_latency)},
     .facts = FACT_PIPELINE_LATENCY},
    {{"p_stage_cyc", "Pipeline Stage Cycle", LATENCY(sum, pipeline_latency)},
     .facts = FACT_PIPELINE_LATENCY},
    {{"addr", "Address", TEXT}, FACT_CODE | FACT_PLACE, label_code_address, .by_number = true},

    {{"overhead", "Overhead", SHARE(period)}, .facts = 0},
    {{"overhead_sys", "sys", SHARE(kernel_period)}, .facts = FACT_CPU_MODE},
    {{"overhead_us", "usr", SHARE(user_period)}, .facts = FACT_CPU_MODE},
    {{"overhead_children", "Children", SHARE(period_with_callees)}, .facts = FACT_CALLERS},
    {{"sample", "Samples", COUNT(samples)}, .facts = 0},
    {{"period", "Period", COUNT(period)}, .facts = 0},

    {{"symbol_daddr", "Data Symbol", .value = data_symbol, .flags = COLUMN_LEFT},
     FACT_DATA_MAPPING | FACT_DATA_ADDRESS,
     .label = label_variable},
    {{"symbol_iaddr", "Code Symbol", TEXT}, FACT_CODE | FACT_PLACE, .label = label_instruction},
    {{"dso_daddr", "Data Object", TEXT}, FACT_DATA_MAPPING, .label = label_data_object},
    {{"locked", "Locked", TEXT}, FACT_DATA_SOURCE, .label = label_lock},
    {{"tlb", "TLB access", TEXT}, FACT_DATA_SOURCE, .label = label_tlb},
    {{"mem", "Memory access", TEXT}, FACT_DATA_SOURCE, .label = label_level},
    {{"snoop", "Snoop", TEXT}, FACT_DATA_SOURCE, .label = label_snoop},
    {{"dcacheline", "Data Cacheline", TEXT},
     FACT_DATA_MAPPING | FACT_CACHE_LINE,
     .label = label_cache_line},
    {{"phys_daddr", "Data Physical Address", TEXT},
     FACT_PHYSICAL_ADDRESS,
     .label = label_physical_address},
    {{"data_page_size", "Data Page Size", TEXT},
     FACT_PAGE_SIZES,
     label_data_page,
     .by_number = true},
    {{"blocked", "Blocked", TEXT}, FACT_DATA_SOURCE, .label = label_blocked},
    {{"op", "Mem Op", TEXT}, FACT_DATA_SOURCE, .label = label_operation},
    {{"type", "Data Type", TEXT}, FACT_DATA_TYPE, .label = label_type},
    {{"typeoff", "Data Type Offset", TEXT}, FACT_DATA_TYPE, .label = label_type_offset},
};

static const char *const unsupported_keys[] = {
    "parent",
    "transaction",
    "trace",
    "cgroup",
    "cgroup_id",
    "ipc_null",
    "dso_from",
    "dso_to",
    "symbol_from",
    "symbol_to",
    "overhead_guest_sys",
    "overhead_guest_us",
    "mispredict",
    "abort",
    "in_tx",
    "cycles",
    "srcline_from",
    "srcline_to",
    "ipc_lbr",
    "addr_from",
    "addr_to",
};

static struct error *find_known(const char *name, const struct sort_key **found)
{
    struct near_names near = {.typed = name};
    for (*found = known_keys; *found < known_keys + ARRAY_LENGTH(known_keys); ++*found) {
        if (strncasecmp((*found)->column.name, name, strlen(name)) == 0)
            return NULL;
        near_names_offer(&near, (*found)->column.name);
    }
    for (size_t i = 0; i < ARRAY_LENGTH(unsupported_keys); i++)
        if (same_text(unsupported_keys[i], name))
            return error_usage("perf's sort key '%s' is not supported", name);
    return error_usage("unknown sort key '%s'%s", name, near_names_hint(&near));
}

const struct sort_key *sort_keys_find(const sort_key_vector *keys, const char *name)
{
    vector_each (keys, key)
        if (same_text(key->column.name, name))
            return key;
    return NULL;
}

static void add_key(sort_key_vector *keys, struct sort_key added)
{
    vector_each (keys, key)
        added.column.argument += added.label && key->label;
    vector_push(keys, added);
}

struct error *sort_keys_add(sort_key_vector *keys, const char *names)
{
    CLEANUP(arena_deinit) struct arena arena = {0};
    AUTO_VECTOR string_vector list = {0};
    list_split(names, &arena, &list);
    vector_each (&list, name) {
        const struct sort_key *key = NULL;
        TRY(find_known(*name, &key));
        if (!sort_keys_find(keys, key->column.name))
            add_key(keys, *key);
    }
    return NULL;
}

bool sort_key_is_label(const struct sort_key *key)
{
    return key->column.value == label_text || key->column.value == thread_text;
}

uint64_t sort_key_rank(const struct sort_key *key, const struct histogram_line *line)
{
    const struct cell cell = {.row = line, .column = &key->column};
    return ~(cell_u64(&cell).count * (key->column.value == sum ? line->samples : 1));
}
