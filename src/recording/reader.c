#include "recording/reader.h"

#include "recording/features.h"
#include "recording/frames.h"
#include "recording/group_reads.h"
#include "recording/order.h"
#include "recording/plain_samples.h"
#include "recording/preamble.h"
#include "recording/spe_trace.h"
#include "recording/switch_runs.h"

#include <inttypes.h>

/* A round ends here at the latest, which bounds the memory that a file without rounds takes. */
enum { ROUND_RECORD_LIMIT = 1 << 22, ROUND_BYTE_LIMIT = 1 << 28 };

enum { PROGRESS_INTERVAL = 1 << 14, MISC_LOST_BY_FILTER = 1 << 15 };
enum { PREFETCH_BYTES = 1 << 11, PREFETCH_RECORDS = 6, CACHE_LINE_BYTES = 64 };

/* A record from a pipe or from the decompressor, while it waits for its turn. */
struct copied_record {
    uint64_t offset;
    uint8_t bytes[];
};

struct reader {
    struct frames frames;
    struct order order;
    struct group_reads group_reads;
    struct switch_unpacker switches;
    struct recording_header header;
    struct record_totals totals;
    struct record record;
    const void *read_ahead; /* the first record that does not belong to the header */
    unsigned rounds_after_end;
    uint64_t records_read;
    uint64_t unknown_samples;
    uint64_t lost_in_rings, lost_in_totals, lost_in_hardware;
    struct notes *notes;
    struct progress *progress;
    struct spe_trace *trace;    /* NULL unless one is decoded */
    const struct record *later; /* it waits for the trace's older samples */
    bool records_ended;
    struct plain_decoder plain;
};

static void count_record(struct reader *reader, uint32_t type)
{
    reader->totals.by_type[type < RECORD_EXTENSION ? type : 0]++;
}

static struct error *malformed(const struct reader *reader, uint32_t type, uint64_t offset)
{
    const struct input *input = &reader->frames.input;
    if (!record_type_name(type))
        return input_corrupt(input, offset, "a record of unknown type %u is malformed", type);
    return input_corrupt(input, offset, "a %s record is malformed", record_type_name(type));
}

static void fail(struct reader *reader, const void *bytes, uint64_t offset)
{
    struct frames *frames = &reader->frames;
    frames->error = error_first(frames->error, malformed(reader, record_head(bytes).type, offset));
}

static void apply_to_header(struct reader *reader, const void *bytes, uint64_t offset)
{
    /* A new event or id may change whose a sample is. */
    if (record_head(bytes).type != RECORD_HEADER_BUILD_ID)
        memset(&reader->plain, 0, sizeof(reader->plain));
    if (!preamble_apply(&reader->header, bytes))
        fail(reader, bytes, offset);
}

static const struct copied_record *copy_record(struct reader *reader, const void *bytes)
{
    size_t size = record_head(bytes).size;
    struct copied_record *copy = order_keep(&reader->order, sizeof(*copy) + size);
    copy->offset = reader->frames.offset;
    memcpy(copy->bytes, bytes, size);
    return copy;
}

/* Features may name events that come after them, so they are applied last. */
static void read_leading_records(struct reader *reader)
{
    AUTO_VECTOR VECTOR(const struct copied_record *) features = {0};
    const void *bytes = NULL;
    while (!reader->frames.error && reader->order.newer.copied_bytes < ROUND_BYTE_LIMIT &&
           (bytes = frames_next(&reader->frames))) {
        uint32_t type = record_head(bytes).type;
        if (!preamble_takes(type) && type != RECORD_HEADER_TRACING_DATA) {
            reader->read_ahead = bytes;
            break;
        }
        count_record(reader, type);
        if (type == RECORD_HEADER_FEATURE)
            vector_push(&features, copy_record(reader, bytes));
        else if (preamble_takes(type))
            apply_to_header(reader, bytes, reader->frames.offset);
    }
    vector_each (&features, feature)
        apply_to_header(reader, (*feature)->bytes, (*feature)->offset);
}

struct error *reader_open(const struct reader_options *options, struct notes *notes,
                          struct progress *progress, struct reader **opened)
{
    AUTO_READER struct reader *reader = must_alloc(1, sizeof(*reader));
    struct frames *frames = &reader->frames;
    reader->notes = notes;
    reader->progress = progress;
    TRY(input_init(&frames->input, options->path, options->force));
    TRY(preamble_read(&frames->input, &reader->header, &frames->truncated));
    frames->piped = reader->header.piped;
    read_leading_records(reader);
    TRY(TAKE(frames->error));
    header_settle_line_size(&reader->header);
    *opened = TAKE(reader);
    return NULL;
}

/* The trace is announced by the records that follow the header. A stream is copied to find it. */
struct error *reader_decode_trace(struct reader *reader)
{
    struct frames *frames = &reader->frames;
    struct input *input = &frames->input;
    if (!reader->read_ahead || frames->decompressor || frames->trailing ||
        (!input_is_mapped(input) && !spe_is_named_in(&reader->header)))
        return NULL;
    input->window.at = TAKE(reader->read_ahead);
    TRY(input_is_mapped(input) ? NULL : input_spool(input));
    if (!aux_index_is_announced(input))
        return NULL;
    return spe_trace_create(input, &reader->header, &reader->trace);
}

const struct spe_totals *reader_trace_totals(const struct reader *reader)
{
    return reader->trace ? spe_trace_totals(reader->trace) : NULL;
}

/* The counts of a group are differences from one sample to the next. */
void reader_loosen_order(struct reader *reader)
{
    reader->order.loose =
        !reader->trace && !(header_sampled_fields(&reader->header) & PERF_SAMPLE_READ);
}

void reader_destroy(struct reader *reader)
{
    if (!reader)
        return;
    spe_trace_destroy(reader->trace);
    frames_deinit(&reader->frames);
    order_deinit(&reader->order);
    group_reads_deinit(&reader->group_reads);
    header_deinit(&reader->header);
    free(reader);
}

static void show_progress(struct reader *reader)
{
    struct input *input = &reader->frames.input;
    progress_update(reader->progress, "reading", input_offset(input), cursor_left(&input->file));
}

static bool only_frames(uint32_t type)
{
    return type == RECORD_COMPRESSED || type == RECORD_COMPRESSED2 ||
           type == RECORD_HEADER_TRACING_DATA || type == RECORD_FINISHED_INIT;
}

static bool round_is_full(const struct order *order)
{
    return order->newer.records.count >= ROUND_RECORD_LIMIT ||
           order->newer.copied_bytes >= ROUND_BYTE_LIMIT;
}

static uint64_t time_of(const struct reader *reader, const void *bytes)
{
    const struct plain_layout *layout = plain_layout_of(&reader->plain, bytes);
    return layout ? plain_time(layout, bytes) : record_time(&reader->header, bytes);
}

/*
 * Queues the plain samples that come next in a mapped file, which are nearly all of its records.
 * It does what read_round would, with its state in registers. It stops short of any record that
 * needs more, or at which progress is due or the round is full.
 */
static void queue_plain_samples(struct reader *reader)
{
    struct frames *frames = &reader->frames;
    struct cursor window = frames_at_hand(frames);
    size_t most = MIN(PROGRESS_INTERVAL - 1 - reader->records_read % PROGRESS_INTERVAL,
                      ROUND_RECORD_LIMIT - reader->order.newer.records.count);
    struct timed_record *queued = order_reserve(&reader->order, most);
    const uint8_t *at = window.at;
    size_t count = 0;
    for (; count < most && window.end - at > UINT16_MAX; count++) {
        const struct plain_layout *layout = plain_layout_of(&reader->plain, at);
        uint64_t time = layout ? plain_time(layout, at) : 0;
        if (!time)
            break;
        __builtin_prefetch(at + PREFETCH_BYTES);
        queued[count] = (struct timed_record){time, at};
        at += record_head(at).size;
    }
    if (!count)
        return;
    frames_skip_through(frames, queued[count - 1].bytes);
    order_commit(&reader->order, count);
    reader->records_read += count;
    reader->totals.by_type[PERF_RECORD_SAMPLE] += count;
}

/* A large sample holds a stack dump, and those that follow it most likely have the same size. */
static void prefetch_after(const char *bytes)
{
    size_t ahead = MAX(PREFETCH_BYTES, PREFETCH_RECORDS * (size_t)record_head(bytes).size);
    __builtin_prefetch(bytes + ahead + CACHE_LINE_BYTES / 2);
    __builtin_prefetch(bytes + ahead - CACHE_LINE_BYTES / 2);
}

/* Queues records up to the end of the round, unless one comes that has no time: returns that. */
static const void *read_round(struct reader *reader)
{
    struct frames *frames = &reader->frames;
    while (!frames->error && !round_is_full(&reader->order)) {
        const void *bytes = reader->read_ahead ? TAKE(reader->read_ahead) : frames_next(frames);
        if (!bytes) {
            reader->rounds_after_end = 1;
            break;
        }
        if (++reader->records_read % PROGRESS_INTERVAL == 0)
            show_progress(reader);
        input_turn_pages(&frames->input);
        uint32_t type = record_head(bytes).type;
        count_record(reader, type);
        prefetch_after(bytes);
        uint64_t time = time_of(reader, bytes);
        if (time)
            order_add(&reader->order, time,
                      frames->lasting ? bytes : copy_record(reader, bytes)->bytes,
                      type != PERF_RECORD_SAMPLE);
        else if (type == RECORD_FINISHED_ROUND)
            break;
        else if (preamble_takes(type))
            apply_to_header(reader, bytes, frames->offset);
        else if (!only_frames(type))
            return bytes;
        if (type == PERF_RECORD_SAMPLE && frames->lasting)
            queue_plain_samples(reader);
    }
    order_end_round(&reader->order);
    return NULL;
}

static uint64_t offset_of_queued(const struct reader *reader, const void *bytes)
{
    const struct cursor *file = &reader->frames.input.file;
    uint64_t offset = (uintptr_t)bytes - (uintptr_t)file->at;
    return offset < cursor_left(file) ? offset
                                      : CONTAINER_OF(bytes, struct copied_record, bytes)->offset;
}

static bool decode(struct reader *reader, const void *bytes)
{
    const struct plain_layout *layout = plain_layout_of(&reader->plain, bytes);
    if (layout) {
        plain_decode(layout, bytes, &reader->record);
        return true;
    }
    if (!record_decode(&reader->header, bytes, &reader->record))
        return false;
    if (reader->record.type == PERF_RECORD_SAMPLE)
        plain_decoder_learn(&reader->plain, &reader->header, &reader->record);
    return true;
}

static bool is_switch_run(const struct record *record)
{
    return record->type == RECORD_EXTENSION && record->extension.kind == EXTENSION_SWITCH_RUN;
}

/* The totals count a run as the switches that it holds. */
static bool start_switch_run(struct reader *reader)
{
    reader->totals.by_type[RECORD_HEADER_EVENT_TYPE]--;
    if (reader->record.extension.version != SWITCH_RUN_VERSION)
        reader->frames.error = error_failure("the context switches in %s need a newer perch",
                                             reader->frames.input.name);
    return reader->frames.error ||
           switch_unpacker_start(&reader->switches, &reader->header, &reader->record);
}

/* False at the end, and after an error. */
static bool decode_next(struct reader *reader)
{
    while (!reader->frames.error) {
        if (switch_unpacker_has_next(&reader->switches)) {
            switch_unpacker_next(&reader->switches, &reader->record);
            count_record(reader, PERF_RECORD_SWITCH);
            return true;
        }
        const void *queued = order_next(&reader->order);
        const void *bytes = queued;
        if (!queued && !reader->rounds_after_end)
            bytes = read_round(reader);
        else if (!queued && reader->rounds_after_end++ == 1)
            order_end_round(&reader->order);
        else if (!queued)
            return false;
        if (!bytes)
            continue;
        bool decoded = decode(reader, bytes);
        if (decoded && !is_switch_run(&reader->record))
            return true;
        if (!decoded || !start_switch_run(reader))
            fail(reader, bytes, queued ? offset_of_queued(reader, bytes) : reader->frames.offset);
    }
    return false;
}

/* perf ends a recording with untimed totals that repeat what the LOST records said. */
static void count_side_band(struct reader *reader, const struct record *record)
{
    if (record->type == RECORD_EXTENSION) {
        reader->totals.by_type[RECORD_HEADER_EVENT_TYPE]--;
        reader->totals.by_type[RECORD_EXTENSION]++;
    }
    if (record->type == PERF_RECORD_LOST)
        reader->lost_in_rings += record->lost;
    if (record->type == PERF_RECORD_LOST_SAMPLES && !(record->misc & MISC_LOST_BY_FILTER))
        *(record->sample.time ? &reader->lost_in_hardware : &reader->lost_in_totals) +=
            record->lost;
    reader->totals.lost =
        MAX(reader->lost_in_rings, reader->lost_in_totals) + reader->lost_in_hardware;
}

/* Out of line, so that reader_next has few registers to save. */
__attribute__((noinline)) static const struct record *next_of_any_kind(struct reader *reader)
{
    struct record *record = &reader->record;
    struct group_reads *reads = &reader->group_reads;
    while (reads->next >= reads->members.count ||
           !group_reads_next(reads, &reader->header, record)) {
        if (!decode_next(reader))
            return NULL;
        if (record->type != PERF_RECORD_SAMPLE) {
            count_side_band(reader, record);
            break;
        }
        if (!record->event)
            reader->unknown_samples++;
        else if (!record->sample.counts.count || !group_reads_start(reads, record))
            break;
    }
    return record;
}

__attribute__((noinline)) static const struct record *next_with_trace(struct reader *reader)
{
    if (!reader->later && !reader->records_ended)
        reader->later = next_of_any_kind(reader);
    reader->records_ended = !reader->later;
    if (reader->frames.error)
        return NULL;
    return spe_trace_next_before(reader->trace, reader->later) ?: TAKE(reader->later);
}

const struct record *reader_next(struct reader *reader)
{
    if (reader->trace)
        return next_with_trace(reader);
    const struct group_reads *reads = &reader->group_reads;
    struct order_round *round = order_next_round(&reader->order);
    if (!round || reader->frames.error || reads->next < reads->members.count ||
        switch_unpacker_has_next(&reader->switches))
        return next_of_any_kind(reader);
    const struct plain_layout *layout = plain_layout_of(&reader->plain, order_peek(round));
    if (!layout)
        return next_of_any_kind(reader);
    plain_decode(layout, order_take(round), &reader->record);
    return &reader->record;
}

static void note_skipped_data(const struct reader *reader)
{
    if (reader->totals.by_type[RECORD_AUXTRACE] && !reader->trace)
        notes_add(reader->notes,
                  "skipped the AUX trace data (such as Intel PT or CoreSight), which "
                  "perch does not decode");
    if (reader->unknown_samples)
        notes_add(reader->notes, "skipped %" PRIu64 " samples of events that %s does not describe",
                  reader->unknown_samples, reader_name(reader));
}

void notes_add_losses(struct notes *notes, uint64_t lost, uint64_t throttles)
{
    if (lost)
        notes_add(notes,
                  "%" PRIu64 " sample%s lost while recording; a larger -m or a lower -F helps",
                  lost, lost == 1 ? " was" : "s were");
    if (throttles)
        notes_add(notes,
                  "the kernel throttled sampling %" PRIu64
                  " time%s, so samples are missing; a lower -F helps",
                  throttles, throttles == 1 ? "" : "s");
}

struct error *reader_finish(struct reader *reader)
{
    progress_end(reader->progress);
    TRY(TAKE(reader->frames.error));
    reader->totals.truncated = reader->frames.truncated;
    if (reader->totals.truncated)
        notes_add(reader->notes,
                  "%s is truncated or was never finished; read every whole record, up to byte "
                  "%" PRIu64,
                  reader_name(reader), reader->frames.offset);
    note_skipped_data(reader);
    reader->totals.lost += reader->trace ? spe_trace_lost(reader->trace) : 0;
    notes_add_losses(reader->notes, reader->totals.lost,
                     reader->totals.by_type[PERF_RECORD_THROTTLE]);
    return NULL;
}

void reader_note_truncation(const struct reader *reader)
{
    if (reader->frames.truncated)
        notes_add(reader->notes,
                  "%s is truncated or was never finished, so its header is incomplete",
                  reader_name(reader));
}

const struct recording_header *reader_header(const struct reader *reader)
{
    return &reader->header;
}

const struct record_totals *reader_totals(const struct reader *reader)
{
    return &reader->totals;
}

struct error *reader_corrupt(const struct reader *reader, const struct record *record)
{
    return malformed(reader, record->type, reader->frames.offset);
}

time_t reader_written_at(const struct reader *reader)
{
    return reader->frames.input.written_at;
}

const char *reader_name(const struct reader *reader)
{
    return reader->frames.input.name;
}
