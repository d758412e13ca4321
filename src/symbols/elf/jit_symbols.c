/* perf-PID.map has a line "START SIZE NAME" for each piece of code. jitdump.c reads the other form.
 */
#include "symbols/elf/jit_symbols.h"

#include "base/file.h"
#include "symbols/elf/jitdump.h"
#include "symbols/elf/symbol_readers.h"
#include "symbols/language/jit.h"
#include "symbols/language/table.h"

#include <ctype.h>

enum { MAX_MAP_SIZE = 1 << 30, MAX_STATUS_SIZE = 1 << 20 };

/* A process in a container writes to its own /tmp, under the id that it has there. */
static const char *path_in_container(struct binary *binary)
{
    AUTO_BUFFER struct buffer status = {0};
    error_destroy(file_read(binaries_format(binary->all, "/proc/%d/status", binary->pid),
                            MAX_STATUS_SIZE, &status));
    const char *ids = strstr(buffer_text(&status), "\nNSpid:");
    const char *last = ids ? memrchr(ids, '\t', strcspn(ids + 1, "\n") + 1) : NULL;
    return last ? binaries_format(binary->all, "/proc/%d/root/tmp/perf-%ld.map", binary->pid,
                                  strtol(last, NULL, 10))
                : "";
}

/* Reads the first of two paths that leads to a file, if one does. */
static struct error *read_either(const struct binary *binary, const char *first, const char *second,
                                 struct buffer *content)
{
    const char *paths[] = {first, second};
    for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
        struct stat status;
        if (!is_plain_file(paths[i], &status))
            continue;
        /* Anyone can write to /tmp. */
        if (!binary->all->options.force && status.st_uid != 0 && status.st_uid != geteuid())
            return error_failure("%s belongs to another user; -f reads it anyway", paths[i]);
        return file_read(paths[i], MAX_MAP_SIZE, content);
    }
    return NULL;
}

static void add_line(struct binary *binary, const char *line)
{
    char *after_start, *after_size;
    uint64_t start = strtoull(line, &after_start, 16);
    uint64_t size = strtoull(after_start, &after_size, 16);
    if (after_size == after_start || !isblank((unsigned char)*after_size))
        return;
    const char *name = after_size + strspn(after_size, " \t");
    size_t length = strlen(name);
    while (length && isblank((unsigned char)name[length - 1]))
        length--;
    /* An address that is used again has the later name. */
    vector_push(&binary->symbols,
                (struct range){.start = start,
                               .end = start + size,
                               .item = intern_n(&binary->all->strings, name, length),
                               .rank = (uint32_t)binary->symbols.count});
}

static struct error *read_map(struct binary *binary)
{
    const char *symfs = binary->all->options.symfs, *path = binary->origin.path;
    AUTO_BUFFER struct buffer content = {0};
    TRY(read_either(binary,
                    symfs ? binaries_format(binary->all, "%s%s", symfs, path)
                          : path_in_container(binary),
                    path, &content));
    if (content.data)
        for (char *rest = content.data + byte_order_mark_size(content.data, content.length); rest;)
            add_line(binary, strsep(&rest, "\r\n"));
    return NULL;
}

static struct jit_process process_of(const struct binary *binary)
{
    const struct jit_process *process =
        map_find(&binary->all->jit_processes, struct jit_process, &(int64_t){binary->pid});
    return process ? *process : (struct jit_process){0};
}

static struct error *read_dump(struct binary *binary)
{
    const char *symfs = binary->all->options.symfs, *path = process_of(binary).dump_path;
    if (!path)
        return NULL;
    AUTO_BUFFER struct buffer content = {0};
    TRY(read_either(binary,
                    symfs ? binaries_format(binary->all, "%s%s", symfs, path)
                          : binaries_format(binary->all, "/proc/%d/root%s", binary->pid, path),
                    path, &content));
    if (!content.data)
        return error_failure("%s is missing or empty", path);
    return error_prefix(jitdump_read(binary, cursor_over(content.data, content.length)), "%s",
                        path);
}

void read_jit_symbols(struct binary *binary)
{
    struct error *error = read_map(binary);
    error = error_first(error, read_dump(binary));
    if (error) {
        notes_add(binary->all->options.notes, "JIT code is not named: %s", error->message);
        binary->parts_read |= PART_JIT_ADVICE;
    }
    error_destroy(error);
}

void jit_note_file(struct binaries *binaries, int32_t pid, const char *path, const char *name)
{
    bool is_dump = matches(name, "jit-*.dump");
    const char *advice = jit_advice_for(name);
    if (!is_dump && !advice)
        return;
    struct jit_process *process =
        map_insert(&binaries->jit_processes, struct jit_process, &(int64_t){pid});
    if (is_dump)
        process->dump_path = path;
    else
        process->advice = advice;
}

void jit_advise(struct binary *binary)
{
    if (binary_lacks(binary, PART_JIT_ADVICE) && !binary->symbols.count)
        notes_add(binary->all->options.notes, "JIT code is not named: %s",
                  process_of(binary).advice ?: jit_general_advice);
}
