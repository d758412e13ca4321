#include "analysis/profile/labels.h"

#include "analysis/names/code_name.h"
#include "analysis/names/typed_place.h"
#include "recording/sample.h"
#include "replay/line_key.h"
#include "source/data_source.h"
#include "symbols/source.h"

#include <inttypes.h>

enum { NS_PER_US = 1000 };

/* Its column adds the name, which is the last that the thread had. */
void label_thread(const struct label_input *input, struct label_draft *label)
{
    const struct thread *thread = input->access->thread;
    label->identity.thread = thread;
    buffer_format(&label->text, "%7d:", thread->tid);
}

void label_command(const struct label_input *input, struct label_draft *label)
{
    buffer_add(&label->text, input->access->thread->name);
}

static void write_place(struct label_draft *label, int number)
{
    label->identity.number = (uint64_t)number;
    buffer_format(&label->text, "%03d", number);
}

void label_cpu(const struct label_input *input, struct label_draft *label)
{
    write_place(label, (int)input->access->sample->cpu);
}

void label_socket(const struct label_input *input, struct label_draft *label)
{
    int cpu = (int)input->access->sample->cpu;
    write_place(label, topology_find(&input->header->topology, cpu).socket);
}

void label_time(const struct label_input *input, struct label_draft *label)
{
    uint64_t time = input->access->sample->time;
    label->identity.number = time -= time % input->options->time_quantum;
    if (input->options->time_quantum % NS_PER_US)
        buffer_format(&label->text, "%" PRIu64 ".%09" PRIu64, time / NS_PER_SECOND,
                      time % NS_PER_SECOND);
    else
        buffer_format(&label->text, "%" PRIu64 ".%06" PRIu64, time / NS_PER_SECOND,
                      time % NS_PER_SECOND / NS_PER_US);
}

void label_object(const struct label_input *input, struct label_draft *label)
{
    buffer_add(&label->text, code_object_name(input->access->code));
}

static void write_size(struct label_draft *label, uint64_t size)
{
    label->identity.number = size;
    if (size)
        buffer_format(&label->text, "%" PRIu64, size);
    else
        buffer_add(&label->text, "unknown");
}

void label_object_size(const struct label_input *input, struct label_draft *label)
{
    const struct mapping *code = input->access->code;
    write_size(label, code ? code->end - code->start : 0);
}

static bool is_inlined(const struct label_input *input)
{
    return input->frame && input->frame->is_inlined;
}

static struct source_line line_of(const struct label_input *input)
{
    return input->frame ? *input->frame->line
                        : source_line_at(input->access->code, input->access->ip);
}

void label_instruction(const struct label_input *input, struct label_draft *label)
{
    const struct access *access = input->access;
    buffer_add(&label->text, code_mode_mark(access->in_kernel));
    if (is_inlined(input)) {
        buffer_add(&label->text, input->frame->line->function ?: "[unknown]");
        buffer_add(&label->text, " (inlined)");
    } else {
        code_write_function(&label->text, access->code, access->ip);
    }
    label->identity.number = mapping_link_address(access->code, access->ip);
    label->identity.scope[0] = (uintptr_t)(access->code ? access->code->name : NULL);
}

void label_function(const struct label_input *input, struct label_draft *label)
{
    label_instruction(input, label);
    /* An inlined function has one row, wherever it was inlined. */
    if (is_inlined(input))
        label->identity.number = 0;
    else
        label->identity.number -= symbol_at(input->access->code, input->access->ip).offset;
}

void label_function_size(const struct label_input *input, struct label_draft *label)
{
    write_size(label, symbol_at(input->access->code, input->access->ip).size);
}

void label_code_address(const struct label_input *input, struct label_draft *label)
{
    label->identity.number = input->access->ip;
    buffer_format(&label->text, "0x%" PRIx64, input->access->ip);
}

void label_source_line(const struct label_input *input, struct label_draft *label)
{
    const struct access *access = input->access;
    const struct source_line line = line_of(input);
    if (line.path && input->options->full_paths)
        buffer_format(&label->text, "%s:%d", line.path, line.line);
    else if (line.text)
        buffer_add(&label->text, line.text);
    else
        code_write_source(&label->text, access->code, access->ip);
}

void label_source_file(const struct label_input *input, struct label_draft *label)
{
    const char *path = line_of(input).path ?: "??";
    buffer_add(&label->text, input->options->full_paths ? path : basename(path));
}

void page_size_write(struct buffer *out, uint64_t size)
{
    static const char units[] = "BKMG";
    size_t unit = 0;
    for (; size >= 1024 && units[unit + 1]; unit++)
        size /= 1024;
    if (size)
        buffer_format(out, "%" PRIu64 "%c", size, units[unit]);
    else
        buffer_add(out, "N/A");
}

void label_code_page(const struct label_input *input, struct label_draft *label)
{
    label->identity.number = input->access->sample->code_page_size;
    page_size_write(&label->text, label->identity.number);
}

void label_data_page(const struct label_input *input, struct label_draft *label)
{
    label->identity.number = input->access->sample->data_page_size;
    page_size_write(&label->text, label->identity.number);
}

/* Its column adds the offset in the variable, or the address where there is none. */
void label_variable(const struct label_input *input, struct label_draft *label)
{
    const struct access *access = input->access;
    buffer_add(&label->text, code_mode_mark(data_in_kernel(access->data, access->address)));
    if (!input->variable.name)
        return;
    buffer_format(&label->text, "%s+", input->variable.name);
    uint64_t start = access->address - input->variable.offset;
    label->identity.number = mapping_link_address(access->data, start);
    label->identity.scope[0] = (uintptr_t)mapping_owner(access->data, access->address)->name;
}

void label_data_object(const struct label_input *input, struct label_draft *label)
{
    buffer_add(&label->text, code_object_name(access_data_in_mode(input->access)));
}

/* A line of shared memory has no one address, so it is marked and shows its offset in the file. */
void label_cache_line(const struct label_input *input, struct label_draft *label)
{
    const struct access *access = input->access;
    uint64_t line_size = header_line_size(input->header);
    const struct line_key key =
        line_key_of(access->space, access->data, access->address, line_size);
    const struct symbol symbol = symbol_at(access->data, access->address & -line_size);
    bool shared = access->data && access->data->shared;
    label->identity = (struct label_identity){key.line, .scope = {key.memory, key.device}};
    buffer_add(&label->text, shared ? "[s] " : code_mode_mark(access->in_kernel));
    if (symbol.name)
        buffer_format(&label->text, "%s+0x%" PRIx64, symbol.name, symbol.offset);
    else
        buffer_format(&label->text, "0x%016" PRIx64, key.line);
}

void label_physical_address(const struct label_input *input, struct label_draft *label)
{
    buffer_format(&label->text, "[.] 0x%016" PRIx64, input->access->sample->physical_address);
}

void label_type(const struct label_input *input, struct label_draft *label)
{
    buffer_add(&label->text, input->place->type ?: "(unknown)");
}

void label_type_offset(const struct label_input *input, struct label_draft *label)
{
    label_type(input, label);
    AUTO_BUFFER struct buffer path = {0};
    place_write_path(&path, *input->place);
    buffer_format(&label->text, " +%#" PRIx64 " (%s)", input->place->offset,
                  path.length ? path.data : "no field");
}

#define LABEL_OF_SOURCE(part)                                                                      \
    void label_##part(const struct label_input *input, struct label_draft *label)                  \
    {                                                                                              \
        const struct data_source source = data_source_unpack(input->access->sample->data_source);  \
        data_source_write_##part(&label->text, &source);                                           \
    }

LABEL_OF_SOURCE(operation)
LABEL_OF_SOURCE(level)
LABEL_OF_SOURCE(snoop)
LABEL_OF_SOURCE(tlb)
LABEL_OF_SOURCE(lock)
LABEL_OF_SOURCE(blocked)
