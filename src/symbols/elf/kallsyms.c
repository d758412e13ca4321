#include "symbols/elf/kallsyms.h"

#include "base/file.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/symbol.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>

enum { MAX_KALLSYMS_SIZE = 1 << 30, PAGE_LINES = 32 };

/* kallsyms gives no sizes. A longer gap is the end of a section, not one symbol. */
enum { MAX_SYMBOL_SIZE = 1 << 20 };

/* Lines whose symbols lie above those of all pages before. */
struct page {
    const char *start, *end;
    char *parsed; /* a copy of the lines, in which the names end in a NUL */
    range_table symbols;
};

struct module_symbols {
    const char *key; /* interned */
    range_table symbols;
};

static const char *line_after(const char *line, const char *end)
{
    const char *last = memchr(line, '\n', (size_t)(end - line));
    return last ? last + 1 : end;
}

/*
 * A line is "ADDRESS TYPE NAME", and for a module's symbol a tab and "[module]" after that. Returns
 * where the name starts, or NULL if the line has no symbol that code or data could belong to.
 */
static char *read_address(char *line, uint64_t *address)
{
    char *rest;
    *address = isxdigit((unsigned char)*line) ? strtoull(line, &rest, 16) : 0;
    if (!*address || rest[0] != ' ' || !isalpha((unsigned char)rest[1]) || rest[2] != ' ')
        return NULL;
    return rest[1] == 'a' || rest[1] == 'A' || rest[3] == '$' ? NULL : rest + 3;
}

/* Steps to the next line that has a symbol. `owner` is "" for the kernel's own. */
static bool next_symbol(char **lines, struct range *symbol, const char **owner)
{
    for (char *line; (line = strsep(lines, "\n"));) {
        uint64_t address;
        char *name = read_address(line, &address);
        if (!name)
            continue;
        char type = name[-2], *end = name + strcspn(name, " \t\r"),
             *rest = end + strspn(end, " \t");
        rest[strcspn(rest, " \t\r")] = *end = '\0';
        *owner = *rest == '[' ? rest : "";
        *symbol = (struct range){.start = address,
                                 .end = address + MIN(MAX_SYMBOL_SIZE, UINT64_MAX - address),
                                 .item = name,
                                 .rank = symbol_rank_of_binding(isupper(type), type == 'W'),
                                 .is_label = true};
        return true;
    }
    return false;
}

static struct page *page_of(const struct range *range)
{
    return (struct page *)range->item;
}

/* Ends the last page where the new one starts. */
static void start_page(struct kallsyms *kallsyms, uint64_t address, const char *line)
{
    struct page page = {.start = line, .end = kallsyms->module_lines};
    if (kallsyms->pages.count) {
        struct range *last = &kallsyms->pages.items[kallsyms->pages.count - 1];
        last->end = address;
        page_of(last)->end = line;
    }
    vector_push(&kallsyms->pages,
                {address, UINT64_MAX, .item = arena_copy(&kallsyms->arena, &page, sizeof(page))});
}

static void start_page_at_symbol(struct kallsyms *kallsyms, const char *line, const char *end)
{
    char head[sizeof("ffffffffffffffff T _")] = "";
    memcpy(head, line, MIN(sizeof(head) - 1, (size_t)(end - line)));
    uint64_t address;
    if (read_address(head, &address))
        start_page(kallsyms, address, line);
}

/* The kernel lists its own symbols by address, with all their digits. False if these are not so. */
static bool divide_into_pages(struct kallsyms *kallsyms, const char *first)
{
    const char *end = kallsyms->module_lines, *blank = memchr(first, ' ', (size_t)(end - first));
    size_t digits = blank ? (size_t)(blank - first) : 0, lines = 0;
    for (const char *line = first, *last = first, *next; line < end; last = line, line = next) {
        next = line_after(line, end);
        bool is_aligned = digits < (size_t)(next - line) && line[digits] == ' ';
        int order = is_aligned ? memcmp(last, line, digits) : 1;
        if (order > 0)
            return false;
        if (order < 0 && ++lines % PAGE_LINES == 0)
            start_page_at_symbol(kallsyms, line, next);
    }
    return true;
}

static bool all_name_modules(const char *line, const char *end)
{
    for (const char *next; line < end; line = next) {
        next = line_after(line, end);
        if (!memchr(line, '[', (size_t)(next - line)))
            return false;
    }
    return true;
}

/* A copy is a plain file, and the kernel's own list is not. */
static struct error *load_text(struct kallsyms *kallsyms)
{
    struct stat status;
    if (is_plain_file(kallsyms->path, &status) && status.st_size <= MAX_KALLSYMS_SIZE) {
        AUTO_CLOSE int fd = open(kallsyms->path, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return error_errno(errno, "cannot open %s", kallsyms->path);
        const char *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (text == MAP_FAILED)
            return error_errno(errno, "cannot read %s", kallsyms->path);
        kallsyms->text = text;
        kallsyms->size = (size_t)status.st_size;
        return NULL;
    }
    TRY(file_read(kallsyms->path, MAX_KALLSYMS_SIZE, &kallsyms->copy));
    kallsyms->text = kallsyms->copy.data;
    kallsyms->size = kallsyms->copy.length;
    return NULL;
}

/* A list in any other order than the kernel's is one page. */
static void read_kallsyms(void *context)
{
    struct kallsyms *kallsyms = context;
    kallsyms->error = load_text(kallsyms);
    if (!kallsyms->size)
        return;
    const char *end = kallsyms->text + kallsyms->size;
    const char *first = kallsyms->text + byte_order_mark_size(kallsyms->text, kallsyms->size);
    const char *bracket = memchr(first, '[', (size_t)(end - first));
    const char *before = bracket ? memrchr(first, '\n', (size_t)(bracket - first)) : NULL;
    kallsyms->module_lines = before ? before + 1 : bracket ? first : end;
    start_page(kallsyms, 0, first);
    if (divide_into_pages(kallsyms, first) && all_name_modules(kallsyms->module_lines, end))
        return;
    kallsyms->pages.count = 1;
    kallsyms->pages.items->end = UINT64_MAX;
    page_of(kallsyms->pages.items)->end = end;
}

void kallsyms_start(struct kallsyms *kallsyms)
{
    if (kallsyms->path && !kallsyms->reading.work)
        task_start(&kallsyms->reading, read_kallsyms, kallsyms);
}

static char *copy_lines(struct kallsyms *kallsyms, const char *start, const char *end)
{
    return arena_strndup(&kallsyms->arena, start, (size_t)(end - start));
}

static const range_table *symbols_of(struct kallsyms *kallsyms, const struct range *range)
{
    struct page *page = page_of(range);
    if (page->parsed)
        return &page->symbols;
    char *lines = page->parsed = copy_lines(kallsyms, page->start, page->end);
    const char *owner;
    for (struct range symbol; next_symbol(&lines, &symbol, &owner);) {
        symbol.end = MIN(symbol.end, range->end);
        if (!*owner)
            vector_push(&page->symbols, symbol);
    }
    range_table_sort_ranking(&page->symbols, symbol_rank_of_name, NULL);
    return &page->symbols;
}

const range_table *kallsyms_near(struct kallsyms *kallsyms, uint64_t address)
{
    static const range_table none;
    const struct range *page = range_table_find(&kallsyms->pages, address);
    return page ? symbols_of(kallsyms, page) : &none;
}

/* A sorted table keeps one name for each address, and `name` may be another. */
uint64_t kallsyms_address_of(struct kallsyms *kallsyms, const char *name)
{
    vector_each (&kallsyms->pages, range) {
        const struct page *page = page_of(range);
        AUTO_FREE char *copy = must_strndup(page->start, (size_t)(page->end - page->start));
        char *lines = copy;
        const char *owner;
        for (struct range symbol; next_symbol(&lines, &symbol, &owner);)
            if (!*owner && (!name || same_text(symbol.item, name)))
                return symbol.start;
    }
    return 0;
}

static range_table *table_of(struct kallsyms *kallsyms, const char *module)
{
    module = intern(&kallsyms->module_names, module);
    return &map_insert(&kallsyms->of_modules, struct module_symbols, &module)->symbols;
}

void kallsyms_list_module(struct kallsyms *kallsyms, const char *module, range_table *symbols)
{
    const char *start = TAKE(kallsyms->module_lines), *owner;
    char *lines = start ? copy_lines(kallsyms, start, kallsyms->text + kallsyms->size) : NULL;
    for (struct range symbol; next_symbol(&lines, &symbol, &owner);)
        if (*owner)
            vector_push(table_of(kallsyms, owner), symbol);
    const range_table *listed = table_of(kallsyms, module);
    vector_each (listed, symbol)
        vector_push(symbols, *symbol);
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    task_await(&kallsyms->reading);
    error_destroy(kallsyms->error);
    if (kallsyms->text && !kallsyms->copy.data)
        munmap((void *)kallsyms->text, kallsyms->size);
    buffer_deinit(&kallsyms->copy);
    vector_each (&kallsyms->pages, range)
        vector_deinit(&page_of(range)->symbols);
    vector_deinit(&kallsyms->pages);
    map_each (&kallsyms->of_modules, struct module_symbols, module)
        vector_deinit(&module->symbols);
    map_deinit(&kallsyms->of_modules);
    interner_deinit(&kallsyms->module_names);
    arena_deinit(&kallsyms->arena);
}
