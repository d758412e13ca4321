/* Go, with its runtime and the packages of its standard library that goroutines meet in. */
#include "symbols/language/language.h"
#include "symbols/language/record.h"
#include "symbols/language/table.h"

#include <inttypes.h>

/* A name in DWARF starts with its package's import path: "sync/atomic.Int64". */
static const char *without_import_path(const char *name, size_t length)
{
    if (starts_with(name, "main."))
        return name + strlen("main.");
    const char *slash = memrchr(name, '/', length);
    return slash ? slash + 1 : name;
}

static const char *variable_name(const char *name)
{
    return without_import_path(name, strlen(name));
}

/*
 * The fields of an unnamed struct are spelled with their packages, so they are left out. So are the
 * arguments of a generic type, where the code knows only their shapes.
 */
static void write_type(struct buffer *out, const char *name)
{
    while (*name) {
        name += starts_with(name, "noalg.") ? strlen("noalg.") : 0;
        if (starts_with(name, "[go.shape.") && strchr(name, ']')) {
            buffer_add(out, "[...");
            name = strrchr(name, ']');
        }
        if (starts_with(name, "struct { ") && strchr(name, '}')) {
            buffer_add(out, "struct {...");
            name = strrchr(name, '}');
        }
        const char *end = name + MAX(strcspn(name, "[]()*{},; "), 1);
        const char *word = without_import_path(name, (size_t)(end - name));
        buffer_append(out, word, (size_t)(end - word));
        name = end;
    }
}

/* The Go compiler names every type, arrays and pointers too. gccgo does not. */
static void write_declaration(struct buffer *out, const struct type_step *steps, size_t count,
                              const char *name)
{
    buffer_format(out, "%s%s", name, *name ? " " : "");
    const struct type_step *step = steps;
    for (; step < steps + count - 1 && !step->name; step++) {
        if (step->tag == DW_TAG_array_type)
            buffer_format(out, "[%" PRIu64 "]", step->count);
        else if (step->tag == DW_TAG_pointer_type)
            buffer_add(out, "*");
    }
    if (step->contents)
        buffer_format(out, "struct { %s }", step->contents);
    else
        write_type(out, step->name ?: "struct {...}");
}

/* Inside a package, its own types go without its name. */
static void write_within_package(struct buffer *out, const char *text, const char *package,
                                 size_t length)
{
    while (*text) {
        text += strncmp(text, package, length) == 0 ? length : 0;
        size_t word = MAX(strcspn(text, "[]()*{},; "), *text != 0);
        buffer_append(out, text, word);
        text += word;
    }
}

static void write_record(struct buffer *out, const struct declared_record *record)
{
    AUTO_BUFFER struct buffer name = {0};
    write_type(&name, record->name ?: "T");
    const char *package = buffer_text(&name);
    size_t end = strcspn(package, "[ ");
    const char *dot = memchr(package, '.', end);
    size_t length = dot ? (size_t)(dot + 1 - package) : 0;
    buffer_format(out, "type %.*s struct {\n", (int)(end - length), package + length);
    for (size_t i = 0; i < record->count; i++) {
        const struct declared_member *member = &record->members[i];
        record_write_heading(out, member, "    ");
        buffer_add(out, "    ");
        if (member->gap)
            buffer_format(out, "_ [%" PRIu64 "]byte", member->gap);
        else
            write_within_package(out, member->declaration, package, length);
        buffer_add(out, "\n");
    }
    buffer_add(out, "}\n");
}

/* Only its own package can name a type that is not exported, and it leaves the package out. */
static bool can_be_spelled(const char *type)
{
    return type && !strstr(type, "...") && !matches(type, "*[[:alnum:]].[[:lower:]_]*");
}

/* Another package's type is embedded, so that calls of its methods stay as they are. */
static const char *field_name_for(const char *type)
{
    return type[strcspn(type, ".[*( ")] == '.' ? "" : "value ";
}

static void write_wrapper(struct buffer *out, const char *gap, const char *type)
{
    if (can_be_spelled(type))
        buffer_format(out, "`type padded struct { %s; %s%s; %s }`", gap, field_name_for(type), type,
                      gap);
    else
        buffer_format(out, "`type padded[T any] struct { %s; value T; %s }`", gap, gap);
}

static void write_longer_type(struct buffer *out, const char *gap, const char *type)
{
    if (can_be_spelled(type))
        buffer_format(out, "`type padded struct { %s%s; %s }`", field_name_for(type), type, gap);
    else
        buffer_format(out, "`type padded[T any] struct { value T; %s }`", gap);
}

/* DWARF describes a string, a slice and an interface as structs. */
static const struct library_type library_types[] = {
    {"string", {RECORD_CLOSED, NULL}},
    {"\\[]*", {RECORD_CLOSED, NULL}},
    {"runtime.[ei]face", {RECORD_CLOSED, NULL}},
    {"runtime.mutex", {RECORD_CLOSED, NULL}},
    {"sync[./]*", {RECORD_CLOSED, NULL}},
    {"internal/sync.*", {RECORD_CLOSED, NULL}},
    {"internal/runtime/atomic.*", {RECORD_CLOSED, NULL}},
    {"runtime/internal/atomic.*", {RECORD_CLOSED, NULL}},
    {"time.Time", {RECORD_CLOSED, NULL}},
    {0},
};

static const struct runtime_data runtime_data[] = {
    {PATTERNS("runtime.hchan", "runtime.waitq", "runtime.sudog", "hchan<*", "sudog<*"),
     PATTERNS("runtime.chansend*", "runtime.chanrecv*", "runtime.selectgo"), "a channel",
     "send values in batches, or spread them over several channels"},
    {PATTERNS("rand.lockedSource", "rand.rngSource"), NULL, "`math/rand`",
     "give each goroutine a generator of its own, from `rand.New`"},
    {PATTERNS("sync.entry*", "sync.readOnly", "sync.indirect*", "sync.node*"),
     PATTERNS("sync.(\\*entry).*"), "a `sync.Map`",
     "store to it less often, or store pointers once and update what they point to"},
    {PATTERNS("sync.pool*", "sync.eface"), PATTERNS("sync.(\\*pool*"), "a `sync.Pool`",
     "put each object back in the goroutine that got it, or keep objects for longer"},
    {PATTERNS("context.*Ctx"), NULL, "a `context.Context`",
     "check it less often, or give each goroutine a child from `context.WithCancel`"},
    {PATTERNS("runtime.*"), PATTERNS("runtime.malloc*", "runtime.gc*", "runtime.(\\*m*"),
     "Go's runtime",
     "let goroutines do more work between uses of a channel or a lock, and allocate less"},
    {0},
};

/* Files of the standard library, where Go is usually installed, and as -trimpath leaves them. */
#define IN_GOROOT(files)                                                                           \
    "*/go/src/" files, "*/go[-/0-9]*/src/" files, "*/golang*/src/" files, "./" files

const struct language language_go = {
    .dwarf_codes = (const int[]){DW_LANG_Go, 0},
    .variable_name = variable_name,
    .keeps_no_registers = true,
    .asserts_types = true,
    .escaped_mark = "&",
    .blank_member = "_",
    .write_declaration = write_declaration,
    .write_record = write_record,
    .reordering_advice = "Keep the fields' tags, and check literals that name no fields.",

    .names[NAME_LIBRARY_SOURCE] =
        PATTERNS(IN_GOROOT("runtime/*.go"), IN_GOROOT("runtime/*.s"), IN_GOROOT("sync/*.go"),
                 IN_GOROOT("sync/*.s"), IN_GOROOT("internal/*.go"), IN_GOROOT("internal/*.s"),
                 IN_GOROOT("math/rand/*.go"), IN_GOROOT("context/*.go"), IN_GOROOT("hash/*.go"),
                 IN_GOROOT("log/*.go"), IN_GOROOT("expvar/*.go"), IN_GOROOT("container/*.go"),
                 "*<autogenerated>"),
    .names[NAME_LIBRARY_FUNCTION] =
        PATTERNS("runtime[./]*", "sync[./]*", "internal/*", "math/rand[./]*", "context.*", "hash/*",
                 "log[./]*", "expvar.*", "container/*"),
    .names[NAME_HOUSEKEEPING] =
        PATTERNS("runtime.malloc*", "runtime.newobject", "runtime.nextFree*", "runtime.heap*",
                 "runtime.gc*", "runtime.scan*", "runtime.greyobject", "runtime.findObject",
                 "runtime.mark*", "runtime.*[sS]weep*", "runtime.wbBuf*", "runtime.(\\*gc*",
                 "runtime.(\\*mheap).*", "runtime.(\\*mspan).*", "runtime.(\\*mcache).*",
                 "runtime.(\\*mcentral).*", "runtime.(\\*spanSet).*", "runtime.(\\*lfstack).*"),
    .names[NAME_ATOMIC_FUNCTION] =
        PATTERNS("*/atomic.*", "runtime.atomic*", "runtime.gcWriteBarrier*"),
    .names[NAME_FINAL_FUNCTION] =
        PATTERNS("runtime.panic[IS]*", "runtime.panicBounds*", "runtime.panicdivide",
                 "runtime.panicdottype*", "runtime.panicshift", "runtime.gopanic", "runtime.throw"),
    .names[NAME_MAP_LOOKUP] = PATTERNS("runtime.mapaccess[12]*", "runtime.mapassign*"),
    .names[NAME_LOCK_TYPE] =
        PATTERNS("sync.Mutex", "sync.RWMutex", "sync.Cond", "internal/sync.Mutex", "runtime.mutex"),
    .names[NAME_ERASED_POINTER] = PATTERNS("sync/atomic.Pointer\\[*"),
    .names[NAME_STAND_IN_TYPE] = PATTERNS("go.shape.*"),
    .names[NAME_FLAG_TYPE] = PATTERNS("atomic.Bool"),
    .names[NAME_SEQUENCE_TYPE] = PATTERNS("\\[]*"),
    /* Unnamed results, and the addresses of variables that were moved to the heap. */
    .names[NAME_GENERATED_VARIABLE] = PATTERNS("~*", "&*"),
    .library_types = library_types,
    .runtime_data = runtime_data,

    .alignment_prefix = "_ [",
    .alignment_suffix = "]byte",
    .foreign_types = PATTERNS("sync.*", "atomic.*", "runtime.*", "rand.*"),
    .checks_pointers_by_reading = true,
    .write_wrapper = write_wrapper,
    .write_longer_type = write_longer_type,
};
