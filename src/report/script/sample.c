#include "base/digits.h"
#include "output/escape.h"
#include "report/script/lines.h"
#include "source/data_source.h"
#include "symbols/source.h"
#include "symbols/symbol.h"

#include <inttypes.h>

enum { WORD_WIDTH = 16, NAME_WIDTH = 16, PERIOD_WIDTH = 10, SECONDS_WIDTH = 5, ID_WIDTH = 5 };
enum { MOST_FRAME_TEXT = 8 << 20, MOST_HELD_BACK = 16 << 20, MOST_GAPS = 1 << 20 };

enum { FRAME_FIELDS = SCRIPT_SYMBOL | SCRIPT_SYMBOL_OFFSET | SCRIPT_OBJECT | SCRIPT_SOURCE_LINE };

void script_printer_deinit(struct script_printer *printer)
{
    chain_frames_deinit(&printer->chain);
    vector_deinit(&printer->gaps);
    vector_deinit(&printer->frame_texts);
    buffer_deinit(&printer->texts);
}

/* A recording has millions of frames, and printf would take most of the time. */
static void add_digits(struct buffer *out, const char *first, const char *end, size_t width)
{
    size_t size = (size_t)(end - first), padding = width - MIN(width, size);
    char *place = buffer_extend(out, padding + size);
    memset(place, ' ', padding);
    memcpy(place + padding, first, size);
}

static void add_decimal(struct buffer *out, uint64_t number, size_t width, unsigned zero_padded)
{
    char digits[DIGITS_MAX], *end = digits + DIGITS_MAX;
    add_digits(out, digits_decimal(end, number, zero_padded), end, width);
}

static void add_hexadecimal(struct buffer *out, uint64_t number, size_t width)
{
    char digits[DIGITS_MAX], *end = digits + DIGITS_MAX;
    add_digits(out, digits_hexadecimal(end, number, 0), end, width);
}

static void add_right_aligned(struct buffer *out, const char *text, size_t width)
{
    buffer_repeat(out, ' ', width - MIN(width, strlen(text)));
    escape_terminal(out, text);
}

static bool shows_call_chain(const struct script_printer *printer, const struct record *record,
                             uint32_t fields)
{
    return fields & SCRIPT_IP && record->event->attr.sample_type & PERF_SAMPLE_CALLCHAIN &&
           !printer->style->hide_call_chains;
}

static void add_thread(struct buffer *out, const struct sample *sample, uint32_t fields)
{
    int32_t id = (int32_t)(fields & SCRIPT_PID ? sample->pid : sample->tid);
    if (!(fields & (SCRIPT_PID | SCRIPT_TID)))
        return;
    if (id < 0)
        buffer_format(out, "%*d", ID_WIDTH, id);
    else
        add_decimal(out, (uint64_t)id, ID_WIDTH, 0);
    if (fields & SCRIPT_PID && fields & SCRIPT_TID)
        buffer_format(out, "/%-*d", ID_WIDTH, (int32_t)sample->tid);
    buffer_add(out, " ");
}

static void add_misc(struct buffer *out, const struct record *record)
{
    static const char *const modes[PERF_RECORD_MISC_CPUMODE_MASK + 1] = {
        [PERF_RECORD_MISC_KERNEL] = "K",     [PERF_RECORD_MISC_USER] = "U",
        [PERF_RECORD_MISC_HYPERVISOR] = "H", [PERF_RECORD_MISC_GUEST_KERNEL] = "G",
        [PERF_RECORD_MISC_GUEST_USER] = "g",
    };
    buffer_format(out, "%-6s", modes[record_cpu_mode(record)] ?: "");
}

static void add_time(struct script_printer *printer, uint64_t time)
{
    const struct script_style *style = printer->style;
    if (style->clock != TIME_ABSOLUTE && !printer->origin)
        printer->origin = time;
    uint64_t shown = time - MIN(time, printer->origin);
    if (style->clock == TIME_SINCE_PREVIOUS)
        printer->origin = time;
    add_decimal(printer->out, shown / NS_PER_SECOND, SECONDS_WIDTH, 0);
    buffer_add(printer->out, ".");
    if (style->nanoseconds)
        add_decimal(printer->out, shown % NS_PER_SECOND, 0, 9);
    else
        add_decimal(printer->out, shown % NS_PER_SECOND / 1000, 0, 6);
    buffer_add(printer->out, ": ");
}

void script_write_start(struct script_printer *printer, const struct record *record,
                        const char *thread_name, uint32_t fields)
{
    struct buffer *out = printer->out;
    if (fields & SCRIPT_COMM) {
        /* Parsers tell a sample's first line from its frames by the blank before those. */
        add_right_aligned(out, thread_name,
                          shows_call_chain(printer, record, fields) ? 0 : NAME_WIDTH);
        buffer_add(out, " ");
    }
    add_thread(out, &record->sample, fields);
    if (fields & SCRIPT_CPU)
        buffer_format(out, "[%03d] ", (int32_t)record->sample.cpu);
    if (fields & SCRIPT_MISC)
        add_misc(out, record);
    if (fields & SCRIPT_TIME)
        add_time(printer, record->sample.time);
}

static void add_symbol(struct buffer *out, struct symbol symbol, uint32_t fields)
{
    if (!(fields & SCRIPT_SYMBOL))
        return;
    buffer_add(out, " ");
    escape_terminal(out, symbol.name ?: "[unknown]");
    if (symbol.name && fields & SCRIPT_SYMBOL_OFFSET) {
        buffer_add(out, "+0x");
        add_hexadecimal(out, symbol.offset, 0);
    }
}

static void add_object(struct buffer *out, const struct mapping *mapping, uint32_t fields)
{
    if (!(fields & SCRIPT_OBJECT))
        return;
    buffer_add(out, " (");
    escape_terminal(out, mapping ? mapping->path : "[unknown]");
    buffer_add(out, ")");
}

static void add_names(struct buffer *out, const struct mapping *mapping, uint64_t address,
                      uint32_t fields)
{
    if (fields & SCRIPT_SYMBOL)
        add_symbol(out, symbol_at(mapping, address), fields);
    add_object(out, mapping, fields);
}

static void add_source_line(struct buffer *out, const struct script_style *style,
                            const struct frame *frame)
{
    const struct mapping *code = frame->code;
    if (!code)
        return;
    uint64_t ip = frame->ip - frame->is_return_address;
    struct source_line line = frame->line ? *frame->line : source_line_at(code, ip);
    bool full = line.path && style->full_source_paths;
    buffer_add(out, "\n  ");
    escape_terminal(out, full ? line.path : line.text ?: code->name);
    if (full)
        buffer_format(out, ":%d", line.line);
    else if (!line.text)
        buffer_format(out, "[%" PRIx64 "]", mapping_link_address(code, ip));
}

/* A frame in a file shows its offset there, as perf's do. */
static void add_frame(struct buffer *out, const struct script_style *style,
                      const struct frame *frame, uint32_t fields)
{
    const struct mapping *code = frame->code;
    bool in_file = code && (code->kind == MAPPING_FILE || code->kind == MAPPING_VDSO);
    buffer_add(out, "\t");
    add_hexadecimal(out, in_file ? mapping_file_offset(code, frame->ip) : frame->ip, WORD_WIDTH);
    struct symbol symbol = fields & SCRIPT_SYMBOL ? symbol_at(code, frame->ip) : (struct symbol){0};
    if (frame->line)
        symbol.name = frame->line->function;
    add_symbol(out, symbol, fields);
    if (!frame->is_inlined)
        add_object(out, code, fields);
    if (fields & SCRIPT_SOURCE_LINE)
        add_source_line(out, style, frame);
    buffer_add(out, frame->is_inlined ? " (inlined)\n" : "\n");
}

static void make_text(struct script_printer *printer, struct frame_form form)
{
    if (printer->texts.length > MOST_FRAME_TEXT) {
        printer->frame_texts.count = 0;
        buffer_truncate(&printer->texts, 0);
    }
    while (printer->frame_texts.count <= form.address)
        vector_push(&printer->frame_texts, {0});
    struct chain_frames *chain = &printer->chain;
    chain_frames_list(chain, &form.address, 1);
    size_t start = printer->texts.length;
    vector_each (&chain->last, number)
        add_frame(&printer->texts, printer->style, &chain->known.items[*number], form.fields);
    printer->frame_texts.items[form.address] = (struct frame_text){
        form.fields, (uint32_t)start, (uint32_t)(printer->texts.length - start)};
}

static bool has_text(const struct script_printer *printer, struct frame_form form)
{
    const struct frame_text *texts = printer->frame_texts.items;
    return form.address < printer->frame_texts.count && texts[form.address].length &&
           texts[form.address].fields == form.fields;
}

/* Few frames make up most chains, so the text of each is kept, up to a limit. */
static const struct frame_text *text_of(struct script_printer *printer, struct frame_form form)
{
    if (!has_text(printer, form))
        make_text(printer, form);
    return &printer->frame_texts.items[form.address];
}

static void add_known_frame(struct script_printer *printer, struct frame_form form)
{
    const struct frame_text *text = text_of(printer, form);
    buffer_append(printer->out, printer->texts.data + text->start, text->length);
}

static bool waits_for_symbols(const struct script_printer *printer, struct frame_form form)
{
    return !has_text(printer, form) && form.fields & SCRIPT_SYMBOL &&
           chain_frames_are_on_their_way(&printer->chain, form.address);
}

/* After one gap every frame is a gap, which takes less memory than its text. */
static void add_call_chain(struct script_printer *printer, const struct access *access,
                           uint32_t fields)
{
    const struct script_style *style = printer->style;
    chain_frames_read(&printer->chain, access, style->inlining, fields & SCRIPT_SOURCE_LINE,
                      style->most_frames);
    buffer_add(printer->out, "\n");
    vector_each (&printer->chain.chain, number) {
        const struct frame_form form = {*number, fields & FRAME_FIELDS};
        bool waits = waits_for_symbols(printer, form);
        if (!waits && !printer->gaps.count) {
            add_known_frame(printer, form);
            continue;
        }
        if (!waits)
            text_of(printer, form);
        vector_push(&printer->gaps, {(uint32_t)printer->out->length, form});
    }
}

bool script_holds_back(struct script_printer *printer)
{
    return printer->gaps.count && printer->gaps.count < MOST_GAPS &&
           printer->out->length < MOST_HELD_BACK && chain_frames_wait_for_names(&printer->chain);
}

struct error *script_drain(struct script_printer *printer, struct sink *sink)
{
    if (!printer->gaps.count)
        return sink_drain(sink);
    chain_frames_look_ahead(&printer->chain);
    AUTO_BUFFER struct buffer held = *printer->out;
    *printer->out = (struct buffer){0};
    AUTO_VECTOR __typeof__(printer->gaps) gaps = printer->gaps;
    printer->gaps = (__typeof__(gaps)){0};
    size_t copied = 0;
    vector_each (&gaps, gap) {
        buffer_append(printer->out, held.data + copied, gap->offset - copied);
        add_known_frame(printer, gap->form);
        copied = gap->offset;
        TRY(sink_drain(sink));
    }
    buffer_append(printer->out, held.data + copied, held.length - copied);
    return sink_drain(sink);
}

static void add_ip(struct script_printer *printer, const struct access *access, uint32_t fields)
{
    buffer_add(printer->out, " ");
    add_hexadecimal(printer->out, access->ip, WORD_WIDTH);
    add_names(printer->out, access->code, access->ip, fields);
    if (fields & SCRIPT_SOURCE_LINE)
        add_source_line(printer->out, printer->style,
                        &(struct frame){.ip = access->ip, .code = access->code});
}

static bool is_page_fault(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_SOFTWARE && (attr->config == PERF_COUNT_SW_PAGE_FAULTS ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MIN ||
                                                attr->config == PERF_COUNT_SW_PAGE_FAULTS_MAJ);
}

static void add_data_source(struct script_printer *printer, uint64_t word)
{
    static const struct {
        const char *label;
        void (*write)(struct buffer *, const struct data_source *);
    } parts[] = {
        {" |OP ", data_source_write_operation}, {"|LVL ", data_source_write_level},
        {"|SNP ", data_source_write_snoop},     {"|TLB ", data_source_write_tlb},
        {"|LCK ", data_source_write_lock},      {"|BLK  ", data_source_write_blocked},
    };
    struct buffer *out = printer->out;
    struct data_source source = data_source_unpack(word);
    size_t start = out->length;
    add_hexadecimal(out, word, WORD_WIDTH);
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        buffer_add(out, parts[i].label);
        parts[i].write(out, &source);
    }
    printer->data_source_width = MAX(printer->data_source_width, out->length - start);
    buffer_repeat(out, ' ', start + printer->data_source_width - out->length);
}

static void add_data(struct script_printer *printer, const struct replay_step *step,
                     uint32_t fields)
{
    const struct sample *sample = &step->record->sample;
    if (fields & SCRIPT_ADDRESS) {
        add_hexadecimal(printer->out, sample->address, WORD_WIDTH);
        if (is_page_fault(&step->record->event->attr))
            add_names(printer->out, step->seen.access.data, sample->address, fields);
    }
    if (fields & SCRIPT_DATA_SOURCE)
        add_data_source(printer, sample->data_source);
    if (fields & SCRIPT_WEIGHT)
        add_decimal(printer->out, sample->weight, WORD_WIDTH, 0);
    if (fields & SCRIPT_INSTRUCTION_LATENCY)
        add_decimal(printer->out, sample->instruction_latency, WORD_WIDTH, 0);
}

static void add_page_size(struct buffer *out, uint64_t size)
{
    const char *unit = "BKMG";
    for (; size >= 1024 && unit[1]; size /= 1024)
        unit++;
    if (size)
        buffer_format(out, " %" PRIu64 "%c", size, *unit);
    else
        buffer_add(out, " N/A");
}

void script_write_sample(struct script_printer *printer, const struct replay_step *step,
                         uint32_t fields)
{
    struct buffer *out = printer->out;
    const struct record *record = step->record;
    script_write_start(printer, record, step->seen.access.thread->name, fields);
    if (fields & SCRIPT_PERIOD) {
        add_decimal(out, record->sample.period, PERIOD_WIDTH, 0);
        buffer_add(out, " ");
    }
    if (fields & SCRIPT_EVENT) {
        add_right_aligned(out, record->event->name, printer->event_name_width);
        buffer_add(out, ": ");
    }
    add_data(printer, step, fields);
    if (shows_call_chain(printer, record, fields))
        add_call_chain(printer, &step->seen.access, fields);
    else if (fields & SCRIPT_IP)
        add_ip(printer, &step->seen.access, fields);
    if (fields & SCRIPT_PHYSICAL_ADDRESS)
        add_hexadecimal(out, record->sample.physical_address, WORD_WIDTH);
    if (fields & SCRIPT_DATA_PAGE_SIZE)
        add_page_size(out, record->sample.data_page_size);
    if (fields & SCRIPT_CODE_PAGE_SIZE)
        add_page_size(out, record->sample.code_page_size);
    buffer_add(out, "\n");
}
