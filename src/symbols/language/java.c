/* Java, and any other language that runs on the HotSpot JVM. */
#include "symbols/language/language.h"
#include "symbols/language/table.h"

#include <inttypes.h>

static void write_card_fix(struct buffer *out, const struct managed_contention *contention)
{
    if (contention->marking == CARD_MARKING_ALWAYS) {
        buffer_add(out, "run Java with `-XX:+UseCondCardMark`: each store of a reference writes a "
                        "byte of the JVM's card table, and with this option only the first does");
        return;
    }
    buffer_format(out,
                  "store references into long-lived objects less often, or keep those that "
                  "different threads store %" PRIu64 " KiB apart, which is the heap that one line "
                  "of the JVM's card table covers; %s already skips the cards that are marked",
                  (uint64_t)contention->card_size * contention->line_size / 1024,
                  contention->marking == CARD_MARKING_FILTERED ? "G1" : "this JVM");
}

static bool is_library_class(const char *name)
{
    return starts_with(name, "java.") || starts_with(name, "jdk.") || starts_with(name, "sun.");
}

static const struct runtime_data runtime_data[] = {
    {PATTERNS("java.util.Random"), PATTERNS("java.util.Random.*", "java.lang.Math.random"),
     "a `java.util.Random`",
     "give each thread a generator of its own, with `ThreadLocalRandom.current()`"},
    {PATTERNS("java.util.concurrent.locks.*"), NULL, "a lock",
     "take it less often, or use one lock for each part of the data"},
    {PATTERNS("java.util.concurrent.*Queue*", "java.util.concurrent.*Deque*"), NULL, "a queue",
     "pass items in batches, or spread them over several queues"},
    {PATTERNS("java.util.concurrent.Concurrent*Map*"), NULL, "a concurrent map",
     "write its busiest keys less often, or put values in once and update those"},
    {PATTERNS("java.*$*", "jdk.*$*", "sun.*$*"), NULL, "Java's class library",
     "call the methods shown here less often, or give each thread objects of its own"},
    {0},
};

/* A program can extend a public class of the library, but not one that the library hides. */
static const struct runtime_data *library_data_of(const struct managed_contention *contention)
{
    const char *class =
        contention->is_false ? contention->to_part.declared_in : contention->shared_class;
    if (!class || !is_library_class(class) || (contention->is_false && !strchr(class, '$')))
        return NULL;
    return runtime_data_named(class) ?: runtime_data_written_by(contention->sharing_method);
}

static void write_annotation(struct buffer *out, const char *fields, uint32_t line_size)
{
    buffer_format(out,
                  "annotate %s with `@jdk.internal.vm.annotation.Contended` (compile with "
                  "`--add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED`, and run with "
                  "`-XX:-RestrictContended`), or put %zu unused `long` fields on each side, in a "
                  "superclass and a subclass, since the JVM reorders the fields of one class",
                  fields, line_size / sizeof(int64_t));
}

static void write_false_sharing_fix(struct buffer *out, const struct managed_contention *contention)
{
    const struct managed_fields *fields = &contention->to_part;
    uint32_t line_size = contention->line_size;
    if (!fields->list) {
        write_annotation(out, "each written field", line_size);
        buffer_format(out, "; in an array, keep the threads' elements %" PRIu32 " bytes apart",
                      line_size);
    } else if (fields->form == OBJECT_ARRAY) {
        buffer_format(out,
                      "leave %" PRIu64 " unused elements of this `%s` on each side of those that "
                      "one thread writes",
                      line_size / fields->size, fields->declared_in);
    } else if (is_library_class(fields->declared_in)) {
        buffer_format(
            out,
            "keep each `%s` away from its neighbours: use a subclass that adds %zu unused "
            "`long` fields, or for a counter `java.util.concurrent.atomic.LongAdder`",
            fields->declared_in, line_size / sizeof(int64_t));
    } else if (fields->form == OBJECT_STATICS) {
        buffer_format(out, "the JVM pads no static field, so move %s into an object, and there ",
                      fields->list);
        write_annotation(out, fields->count == 1 ? "it" : "each", line_size);
    } else {
        write_annotation(out, fields->list, line_size);
    }
}

static void write_true_sharing_fix(struct buffer *out, const struct managed_contention *contention)
{
    AUTO_FREE char *name = contention->most_shared ? must_format("`%s`", contention->most_shared)
                                                   : must_strdup("this data");
    if (contention->is_lock)
        buffer_add(out, "synchronize on this object less often, or on one object for each part of "
                        "the data");
    else if (contention->many_writers)
        buffer_format(
            out,
            "give each thread a copy of %s, and combine the copies when the value is "
            "needed, as `java.util.concurrent.atomic.LongAdder` does for a counter; if it "
            "is a lock, take it less often",
            name);
    else
        buffer_format(out, "write %s less often, or let its readers work from a copy", name);
    buffer_add(out, "; padding alone does not help");
}

static void write_object_fix(struct buffer *out, const struct managed_contention *contention)
{
    if (contention->place == MANAGED_UNKNOWN)
        buffer_add(out,
                   "the recording does not say whether this is the JVM's own data, such as its "
                   "card table; if it is a Java object, ");
    const struct runtime_data *library = library_data_of(contention);
    if (library)
        runtime_data_write_fix(out, library);
    else if (contention->is_false)
        write_false_sharing_fix(out, contention);
    else
        write_true_sharing_fix(out, contention);
}

static void write_fix(struct buffer *out, const struct managed_contention *contention)
{
    const char *locked = contention->locked_class;
    if (locked && is_library_class(locked) && runtime_data_named(locked))
        runtime_data_write_fix(out, runtime_data_named(locked));
    else if (locked)
        buffer_format(out,
                      "threads fight for the lock of one `%s`: enter its `synchronized` code less "
                      "often, or lock one object for each part of the data",
                      locked);
    else if (contention->by_machine)
        buffer_add(out, "this is the JVM's own work, whose data a Java program cannot lay out: "
                        "give it less to do, such as fewer contended `synchronized` blocks or less "
                        "garbage to collect");
    else if (contention->by_profiling)
        buffer_add(out, "these are the counters with which the JVM profiles code until it has "
                        "compiled it fully: measure after a longer warm-up, or if this lasts, run "
                        "Java with `-XX:-TieredCompilation`");
    else if (contention->place == MANAGED_CARD_TABLE)
        write_card_fix(out, contention);
    else if (contention->place == MANAGED_OUTSIDE)
        buffer_add(out, "this is no Java object: if it is a direct buffer, let each thread write "
                        "cache lines of its own; otherwise it is the JVM's, such as the monitor of "
                        "a `synchronized` block, which should be entered less often");
    else
        write_object_fix(out, contention);
}

const struct language language_java = {
    .names[NAME_LIBRARY_FUNCTION] =
        PATTERNS("java.*", "jdk.*", "sun.*", "Interpreter", "StubRoutines*"),
    .runtime_data = runtime_data,
    .managed =
        &(const struct managed_language){
            .machine_file = "libjvm.so",
            .heap_name = "[Java heap]",
            .card_table_name = "[JVM card table]",
            .write_fix = write_fix,
        },
};
