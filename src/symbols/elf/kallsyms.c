#include "symbols/elf/kallsyms.h"

#include "base/file.h"
#include "symbols/elf/symbol.h"

#include <ctype.h>

enum { MAX_KALLSYMS_SIZE = 1 << 30 };

/* kallsyms gives no sizes. A longer gap is the end of a section, not one symbol. */
enum { MAX_SYMBOL_SIZE = 1 << 20 };

/* Room for a distribution's kernel. Growing to that in small pages takes longer than parsing. */
enum { USUAL_SIZE = 12 << 20, USUAL_COUNT = 1 << 18 };

struct module_symbols {
    const char *key; /* interned */
    range_table symbols;
};

static range_table *table_of(struct kallsyms *kallsyms, char *owner)
{
    if (*owner != '[')
        return &kallsyms->of_kernel;
    owner[strcspn(owner, " \t\r")] = '\0';
    const char *module = intern(&kallsyms->module_names, owner);
    return &map_insert(&kallsyms->of_modules, struct module_symbols, &module)->symbols;
}

/* A line is "ADDRESS TYPE NAME", and for a module's symbol a tab and "[module]" after that. */
static void add_line(struct kallsyms *kallsyms, char *line)
{
    char *rest;
    uint64_t address = isxdigit((unsigned char)*line) ? strtoull(line, &rest, 16) : 0;
    if (!address || rest[0] != ' ' || !isalpha((unsigned char)rest[1]) || rest[2] != ' ')
        return;
    char type = rest[1], *name = rest + 3, *end = name + strcspn(name, " \t\r");
    if (type == 'a' || type == 'A' || *name == '$')
        return;
    range_table *symbols = table_of(kallsyms, *end ? end + strspn(end, " \t") : end);
    *end = '\0';
    vector_push(symbols, (struct range){.start = address,
                                        .end = address + MIN(MAX_SYMBOL_SIZE, UINT64_MAX - address),
                                        .item = name,
                                        .rank = symbol_rank_of_binding(isupper(type), type == 'W'),
                                        .is_label = true});
}

static void read_kallsyms(void *context)
{
    struct kallsyms *kallsyms = context;
    struct buffer *text = &kallsyms->text;
    text->data = vector_grow(NULL, &text->capacity, USUAL_SIZE, 1);
    ask_for_huge_pages(text->data, USUAL_SIZE);
    *text->data = '\0';
    vector_reserve(&kallsyms->of_kernel, USUAL_COUNT);
    ask_for_huge_pages(kallsyms->of_kernel.items, USUAL_COUNT * sizeof(struct range));
    kallsyms->error = file_read(kallsyms->path, MAX_KALLSYMS_SIZE, text);
    for (char *line = text->data + byte_order_mark_size(text), *next; *line; line = next) {
        char *end = strchrnul(line, '\n');
        next = end + (*end == '\n');
        *end = '\0';
        add_line(kallsyms, line);
    }
}

void kallsyms_list_module(struct kallsyms *kallsyms, const char *module, range_table *symbols)
{
    module = intern(&kallsyms->module_names, module);
    const struct module_symbols *found =
        map_find(&kallsyms->of_modules, struct module_symbols, &module);
    for (size_t i = 0; found && i < found->symbols.count; i++)
        vector_push(symbols, found->symbols.items[i]);
}

void kallsyms_start(struct kallsyms *kallsyms)
{
    if (kallsyms->path && !kallsyms->reading.work)
        task_start(&kallsyms->reading, read_kallsyms, kallsyms);
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    task_await(&kallsyms->reading);
    error_destroy(kallsyms->error);
    buffer_deinit(&kallsyms->text);
    vector_deinit(&kallsyms->of_kernel);
    map_each (&kallsyms->of_modules, struct module_symbols, module)
        vector_deinit(&module->symbols);
    map_deinit(&kallsyms->of_modules);
    interner_deinit(&kallsyms->module_names);
}
