#include "source/jvm/filter.h"

#include "base/clock.h"
#include "source/jvm/code.h"
#include "source/jvm/memory.h"
#include "source/jvm/methods.h"
#include "source/jvm/objects.h"
#include "source/jvm/records.h"
#include "source/jvm/shared_lines.h"
#include "source/source.h"
#include "source/stack_dump.h"
#include "source/stored_stack.h"

#include <sys/mman.h>

/* A JVM takes a while to start. The pause between two attempts to read it doubles each time. */
enum { FIRST_PAUSE_NS = 5 * NS_PER_MS, MOST_ATTEMPTS = 12 };

enum { MOST_OBJECTS_PER_BATCH = 32 };

struct jvm {
    uint32_t pid;
    struct hotspot_library library;
    unsigned attempts;
    uint64_t next_attempt;
    bool is_known;
    bool keeps_frame_pointers;
    struct hotspot vm;
    struct runtime_memory memory;
    struct jvm_code code;
    struct shared_lines shared;
};

struct jvm_filter {
    struct record_filter filter;
    VECTOR(struct jvm) jvms;
    struct buffer payload, raw;
    address_vector stack;
    struct record mapping; /* the latest of a JVM, as a pattern */
    bool wants_objects;
    size_t objects_in_batch;
};

static struct jvm_filter *jvms_of(struct record_filter *filter)
{
    return CONTAINER_OF(filter, struct jvm_filter, filter);
}

static struct jvm *find_jvm(struct jvm_filter *all, uint32_t pid)
{
    vector_each (&all->jvms, jvm)
        if (jvm->pid == pid)
            return jvm;
    return NULL;
}

static void forget(struct jvm_filter *all, uint32_t pid)
{
    struct jvm *jvm = find_jvm(all, pid);
    if (!jvm)
        return;
    free(jvm->library.path);
    hotspot_deinit(&jvm->vm);
    jvm_code_deinit(&jvm->code);
    shared_lines_deinit(&jvm->shared);
    *jvm = all->jvms.items[--all->jvms.count];
}

static void emit_payload(void *filter, uint16_t kind, uint64_t time, struct buffer *payload)
{
    const struct record record =
        record_of_extension(time, (struct extension){.kind = kind,
                                                     .version = JVM_RECORD_VERSION,
                                                     .size = (uint32_t)payload->length,
                                                     .payload = payload->data});
    if (payload->length <= EXTENSION_PAYLOAD_LIMIT)
        filter_emit(filter, &record);
    buffer_truncate(payload, 0);
}

static void emit_mapping(void *filter, uint32_t pid, uint64_t time, struct runtime_range range)
{
    struct record record = jvms_of(filter)->mapping;
    record.bytes = NULL;
    record.sample.pid = record.sample.tid = pid;
    record.sample.time = time;
    record.mmap = (struct record_mmap){.pid = pid,
                                       .tid = pid,
                                       .start = range.start,
                                       .length = range.size,
                                       .offset = range.start,
                                       .protection = PROT_READ | PROT_EXEC,
                                       .flags = MAP_PRIVATE,
                                       .path = "//anon"};
    filter_emit(filter, &record);
}

static void note_mapping(struct jvm_filter *all, const struct record *record)
{
    const struct record_mmap *mmap = &record->mmap;
    if (!(mmap->protection & PROT_EXEC))
        return;
    struct jvm *jvm = find_jvm(all, mmap->pid);
    /* The kernel reports new room for code together with the old, which hides the names there. */
    if (jvm) {
        jvm->code.known_since = 0;
    } else if (ends_with(mmap->path, "/libjvm.so")) {
        all->mapping = *record;
        vector_push(&all->jvms,
                    {.pid = mmap->pid,
                     .code = {.pid = mmap->pid,
                              .emit = emit_payload,
                              .map = emit_mapping,
                              .context = &all->filter},
                     .library = {must_strdup(mmap->path), mmap->start, mmap->offset, mmap->inode}});
    }
}

static void get_to_know(struct jvm_filter *all, struct jvm *jvm, uint64_t time)
{
    if (jvm->attempts == MOST_ATTEMPTS || time < jvm->next_attempt)
        return;
    jvm->next_attempt = time + ((uint64_t)FIRST_PAUSE_NS << jvm->attempts++);
    jvm->is_known = hotspot_init(&jvm->vm, (int32_t)jvm->pid, &jvm->library) &&
                    jvm_read_memory(&jvm->vm, &jvm->memory);
    jvm->code.cache = jvm_read_code_cache(&jvm->vm);
    jvm->keeps_frame_pointers = hotspot_option_is_on(&jvm->vm, "-XX:PreserveFramePointer");
    if (!jvm->is_known) {
        hotspot_deinit(&jvm->vm);
    } else if (jvm->memory.heap.size) {
        jvm_memory_encode(&all->payload, jvm->pid, &jvm->memory);
        emit_payload(&all->filter, EXTENSION_JVM_MEMORY, time, &all->payload);
    }
}

/*
 * The frames of Java code have no rules and no frame pointer, so the stack that came from those is
 * replaced. One that starts in native code holds up to its first frame in generated code.
 */
static void mend_stack(struct jvm_filter *all, struct jvm *jvm, struct record *record)
{
    const struct words stack = stored_stack_of(&record->sample);
    struct stack_sample dump;
    if (!stack_dump_read(arch_native(), &record->event->attr, &record->sample, &dump))
        return;
    all->stack.count = 0;
    size_t at = 0;
    for (; at < stack.count && !runtime_range_holds(jvm->code.cache, words_at(stack, at)); at++)
        vector_push(&all->stack, words_at(stack, at));
    if (at == stack.count)
        return;
    if (words_at(stack, at) == dump.frame.ip)
        jvm_code_unwind(&jvm->code, &jvm->vm, &dump, &all->stack);
    else
        jvm_code_describe_call(&jvm->code, &jvm->vm,
                               *vector_push(&all->stack, words_at(stack, at)));

    /* Whoever has the JVM keep frame pointers gets the interpreter's frames too. */
    for (size_t i = at + 1; jvm->keeps_frame_pointers && i < stack.count; i++)
        jvm_code_describe_call(&jvm->code, &jvm->vm, words_at(stack, i));
    if (!jvm->keeps_frame_pointers)
        stored_stack_set(record, (struct words){all->stack.items, all->stack.count}, &all->raw);
}

/* Without a look into the JVM, no caller can be trusted. Call chains stay as they were asked for.
 */
static void cut_stack(struct jvm_filter *all, struct record *record)
{
    struct words stack = stored_stack_of(&record->sample);
    stack.count = MIN(stack.count, 2); /* the marker and the ip */
    if (stack.count && !record->sample.callchain.count)
        stored_stack_set(record, stack, &all->raw);
}

static void name_object(struct jvm_filter *all, struct jvm *jvm, const struct sample *sample,
                        const struct access *access)
{
    bool in_heap = runtime_range_holds(jvm->memory.heap, access->address);
    if (!(in_heap || access->atomic) ||
        !shared_lines_add(&jvm->shared, sample->tid, sample->time, access) ||
        all->objects_in_batch++ >= MOST_OBJECTS_PER_BATCH)
        return;
    CLEANUP(arena_deinit) struct arena arena = {0};
    struct runtime_object object = (in_heap ? jvm_read_object : jvm_read_monitor)(
        &jvm->vm, jvm->memory.heap, access->address, &arena);
    if (!shared_lines_are_current(&jvm->shared, &jvm->vm))
        return;
    /* A monitor is found by one of its words, and keeps its waiters on other lines. */
    struct runtime_range told =
        object.form == OBJECT_MONITOR ? object.range : (struct runtime_range){object.line, 1};
    for (object.line = told.start - told.start % RUNTIME_LINE; object.line < told.start + told.size;
         object.line += RUNTIME_LINE) {
        shared_lines_mark_known(&jvm->shared, &object);
        jvm_object_encode(&all->payload, jvm->pid, &object);
        emit_payload(&all->filter, EXTENSION_JVM_OBJECT, sample->time, &all->payload);
    }
}

/* Only the collectors with a card table move objects in pauses alone. */
static bool follows_objects(const struct jvm_filter *all, const struct jvm *jvm)
{
    return all->wants_objects && jvm->is_known && jvm->memory.card_table.size;
}

static void follow_sample(struct jvm_filter *all, struct jvm *jvm, struct record *record)
{
    const struct sample *sample = &record->sample;
    if (!jvm->is_known)
        get_to_know(all, jvm, sample->time);
    if (!jvm->is_known) {
        cut_stack(all, record);
        return;
    }
    struct observation seen;
    source_observe(source_of_event(record->event), record, &seen);
    jvm_code_advance(&jvm->code, sample->time);
    jvm_code_describe(&jvm->code, &jvm->vm, sample->ip);
    for (size_t i = 0; i < seen.nearby_count; i++)
        jvm_code_describe(&jvm->code, &jvm->vm, seen.nearby[i].ip);
    mend_stack(all, jvm, record);

    const struct perf_event_attr *attr = &record->event->attr;
    if (!follows_objects(all, jvm) || !attr->use_clockid || attr->clockid != CLOCK_MONOTONIC)
        return;
    if (seen.is_access)
        name_object(all, jvm, sample, &seen.access);
    for (size_t i = 0; i < seen.nearby_count; i++)
        name_object(all, jvm, sample, &seen.nearby[i]);
}

static struct error *advance(struct record_filter *filter, uint64_t time)
{
    (void)time;
    struct jvm_filter *all = jvms_of(filter);
    all->objects_in_batch = 0;
    vector_each (&all->jvms, jvm)
        if (follows_objects(all, jvm))
            shared_lines_are_current(&jvm->shared, &jvm->vm);
    return NULL;
}

static void pass(struct record_filter *filter, const struct record *record)
{
    struct jvm_filter *all = jvms_of(filter);
    struct jvm *jvm = record->type == PERF_RECORD_SAMPLE ? find_jvm(all, record->sample.pid) : NULL;
    if (jvm) {
        struct record mended = *record;
        follow_sample(all, jvm, &mended);
        filter_emit(filter, &mended);
        return;
    }
    if (record->type == PERF_RECORD_MMAP2) {
        note_mapping(all, record);
    } else if (record->type == PERF_RECORD_COMM && record->comm.exec) {
        forget(all, record->comm.pid);
    } else if (record->type == PERF_RECORD_EXIT && record->task.pid == record->task.tid) {
        forget(all, record->task.pid);
    }
    filter_emit(filter, record);
}

static void foresee(struct record_filter *filter, const struct sample *sample)
{
    struct jvm *jvm = find_jvm(jvms_of(filter), sample->pid);
    if (jvm && jvm->is_known)
        jvm_code_describe(&jvm->code, &jvm->vm, sample->ip);
}

static void destroy(struct record_filter *filter)
{
    struct jvm_filter *all = jvms_of(filter);
    while (all->jvms.count)
        forget(all, all->jvms.items[0].pid);
    vector_deinit(&all->jvms);
    buffer_deinit(&all->payload);
    buffer_deinit(&all->raw);
    vector_deinit(&all->stack);
    free(all);
}

void jvm_filter_mend_callers(struct record_filter *filter, uint32_t pid,
                             const struct stack_sample *sample, address_vector *addresses)
{
    struct jvm *jvm = find_jvm(jvms_of(filter), pid);
    if (!jvm || !jvm->is_known)
        return;
    size_t at = 1;
    while (at < addresses->count && !runtime_range_holds(jvm->code.cache, addresses->items[at]))
        at++;
    if (at >= addresses->count)
        return;
    uint64_t slot = sample->frame.registers[sample->arch->stack_pointer], word;
    for (; stack_sample_read(sample, slot, &word); slot += sizeof(word)) {
        if ((word & ~sample->arch->signature_bits) != addresses->items[at])
            continue;
        size_t known = addresses->count;
        addresses->count = at;
        jvm_code_advance(&jvm->code, jvm->code.time);
        jvm_code_unwind_call(&jvm->code, &jvm->vm, sample, slot, addresses);
        addresses->count = addresses->count > at ? addresses->count : known;
        return;
    }
}

struct record_filter *jvm_filter_create(bool wants_objects)
{
    struct jvm_filter *all = must_alloc(1, sizeof(*all));
    all->filter = (struct record_filter){.pass = pass,
                                         .foresee = foresee,
                                         .advance = advance,
                                         .destroy = destroy,
                                         .takes_any_clock = true};
    all->wants_objects = wants_objects;
    return &all->filter;
}
