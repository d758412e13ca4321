#include "symbols/elf/kallsyms.h"

#include "base/file.h"
#include "symbols/elf/symbol.h"

#include <ctype.h>

enum { MAX_KALLSYMS_SIZE = 1 << 30 };

/* kallsyms gives no sizes. A longer gap is the end of a section, not one symbol. */
enum { MAX_SYMBOL_SIZE = 1 << 20 };

/* A line is "ADDRESS TYPE NAME", and for a module's symbol a tab and "[module]" after that. */
static void add_line(struct kallsyms *kallsyms, const char *line, const char *module,
                     range_table *symbols)
{
    char *rest;
    uint64_t address = isxdigit((unsigned char)*line) ? strtoull(line, &rest, 16) : 0;
    if (!address || rest[0] != ' ' || !isalpha((unsigned char)rest[1]) || rest[2] != ' ')
        return;
    char type = rest[1];
    const char *name = rest + 3;
    size_t length = strcspn(name, " \t\r\n");
    const char *owner = name + length + strspn(name + length, " \t");
    bool is_wanted = *owner == '[' ? module && starts_with(owner, module) : !module;
    if (!is_wanted || type == 'a' || type == 'A' || *name == '$')
        return;
    vector_push(symbols, (struct range){.start = address,
                                        .end = address + MIN(MAX_SYMBOL_SIZE, UINT64_MAX - address),
                                        .item = arena_strndup(&kallsyms->names, name, length),
                                        .rank = symbol_rank_of_binding(isupper(type), type == 'W'),
                                        .is_label = true});
}

void kallsyms_list_module(struct kallsyms *kallsyms, const char *module, range_table *symbols)
{
    const struct buffer *text = &kallsyms->text;
    for (const char *line = buffer_text(text) + byte_order_mark_size(text); *line;) {
        add_line(kallsyms, line, module, symbols);
        line = strchrnul(line, '\n');
        line += *line == '\n';
    }
}

static void read_kallsyms(void *context)
{
    struct kallsyms *kallsyms = context;
    kallsyms->error = file_read(kallsyms->path, MAX_KALLSYMS_SIZE, &kallsyms->text);
    kallsyms_list_module(kallsyms, NULL, &kallsyms->of_kernel);
}

void kallsyms_start(struct kallsyms *kallsyms, const char *path)
{
    kallsyms->path = path;
    task_start(&kallsyms->reading, read_kallsyms, kallsyms);
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    task_await(&kallsyms->reading);
    error_destroy(kallsyms->error);
    buffer_deinit(&kallsyms->text);
    vector_deinit(&kallsyms->of_kernel);
    arena_deinit(&kallsyms->names);
}
