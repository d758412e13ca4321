/* From a record's bytes to its fields. The layouts are those of linux/perf_event.h. */
#include "recording/format.h"
#include "recording/plain_samples.h"

#include <sys/mman.h>

enum {
    BRANCH_ENTRY_WORDS = 3,
    BRANCH_HAS_COUNTERS = 1 << 19, /* newer than some builds' headers */
    BEFORE_TIME = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_IP | PERF_SAMPLE_TID,
    BEFORE_ID = BEFORE_TIME | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR,
    AFTER_TRAILING_ID = PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU,
    AFTER_TRAILING_TIME = PERF_SAMPLE_ID | AFTER_TRAILING_ID | PERF_SAMPLE_IDENTIFIER,
    TRAILER = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | AFTER_TRAILING_TIME,
    VARIABLE_FIELDS = PERF_SAMPLE_READ | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_RAW |
                      PERF_SAMPLE_BRANCH_STACK | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
};

/* The masks have few bits, and baseline x86-64 has no instruction that counts them. */
static inline size_t bits_in(uint64_t mask)
{
    size_t count = 0;
    for (; mask; mask &= mask - 1)
        count++;
    return count;
}

static inline struct cursor body_of(const void *bytes)
{
    struct cursor body = cursor_over(bytes, record_head(bytes).size);
    cursor_bytes(&body, sizeof(struct perf_event_header));
    return body;
}

/* A sample's words count from its start, and those of any other record back from its end. */
static inline uint64_t word_of(const void *bytes, size_t from_start, size_t from_end)
{
    struct cursor body = body_of(bytes);
    bool sample = record_head(bytes).type == PERF_RECORD_SAMPLE;
    cursor_bytes(&body, sample ? 8 * from_start : cursor_left(&body) - 8 * (from_end + 1));
    return cursor_u64(&body);
}

/* The id lies at the same place for every event of a recording. NULL for an unknown one. */
static inline const struct recorded_event *event_of(const struct recording_header *header,
                                                    const void *bytes)
{
    const struct recorded_event *first = header->events.items[0];
    uint64_t type = first->attr.sample_type;
    bool sample = record_head(bytes).type == PERF_RECORD_SAMPLE;
    if (header->events.count == 1 || !(sample || first->attr.sample_id_all))
        return first;
    uint64_t id = 0;
    if (type & PERF_SAMPLE_IDENTIFIER)
        id = word_of(bytes, 0, 0);
    else if (type & PERF_SAMPLE_ID)
        id = word_of(bytes, bits_in(type & BEFORE_ID), bits_in(type & AFTER_TRAILING_ID));
    const struct recorded_event *event = header_find_event(header, id);
    return event || (sample && id) ? event : first;
}

static inline uint64_t optional_word(struct cursor *body, uint64_t present)
{
    return present ? cursor_u64(body) : 0;
}

static struct words take_words(struct cursor *body, uint64_t count)
{
    const void *data = cursor_array(body, count, sizeof(uint64_t));
    return (struct words){data, data ? count : 0};
}

static struct words take_counts(struct cursor *body, uint64_t format)
{
    const uint8_t *start = body->at;
    uint64_t members = format & PERF_FORMAT_GROUP ? cursor_u64(body) : 1;
    take_words(body,
               bits_in(format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)));
    cursor_array(body, members, 8 * (1 + bits_in(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST))));
    return (struct words){start, (size_t)(body->at - start) / sizeof(uint64_t)};
}

static void skip_branches(struct cursor *body, uint64_t type)
{
    uint64_t count = cursor_u64(body);
    optional_word(body, type & PERF_SAMPLE_BRANCH_HW_INDEX);
    cursor_array(body, count, 8 * (BRANCH_ENTRY_WORDS + bits_in(type & BRANCH_HAS_COUNTERS)));
}

static struct cursor take_stack(struct cursor *body)
{
    uint64_t size = cursor_u64(body);
    struct cursor stack = cursor_slice(body, size);
    uint64_t used = optional_word(body, size);
    return cursor_slice(&stack, MIN(used, size));
}

/* Takes and returns the cursor by value, so that the common path keeps its own in registers. */
static struct cursor decode_variable_fields(struct cursor body, const struct perf_event_attr *attr,
                                            struct sample *sample)
{
    uint64_t type = attr->sample_type;
    if (type & PERF_SAMPLE_READ)
        sample->counts = take_counts(&body, attr->read_format);
    if (type & PERF_SAMPLE_CALLCHAIN)
        sample->callchain = take_words(&body, cursor_u64(&body));
    if (type & PERF_SAMPLE_RAW)
        sample->raw = cursor_slice(&body, cursor_u32(&body));
    if (type & PERF_SAMPLE_BRANCH_STACK)
        skip_branches(&body, attr->branch_sample_type);
    sample->register_abi = (uint32_t)optional_word(&body, type & PERF_SAMPLE_REGS_USER);
    if (sample->register_abi)
        sample->registers =
            take_words(&body, (uint64_t)__builtin_popcountll(attr->sample_regs_user));
    if (type & PERF_SAMPLE_STACK_USER)
        sample->stack = take_stack(&body);
    return body;
}

static inline void take_thread(struct cursor *body, uint64_t type, struct sample *sample)
{
    sample->pid = type & PERF_SAMPLE_TID ? cursor_u32(body) : SAMPLE_UNKNOWN;
    sample->tid = type & PERF_SAMPLE_TID ? cursor_u32(body) : SAMPLE_UNKNOWN;
    sample->time = optional_word(body, type & PERF_SAMPLE_TIME);
}

static inline void take_origin(struct cursor *body, uint64_t type, struct sample *sample)
{
    if (type & PERF_SAMPLE_ID)
        sample->id = cursor_u64(body);
    optional_word(body, type & PERF_SAMPLE_STREAM_ID);
    sample->cpu = SAMPLE_UNKNOWN;
    if (type & PERF_SAMPLE_CPU) {
        sample->cpu = cursor_u32(body);
        cursor_u32(body);
    }
}

static bool decode_sample(struct cursor body, const struct perf_event_attr *attr,
                          struct sample *sample)
{
    uint64_t type = attr->sample_type;
    sample->id = optional_word(&body, type & PERF_SAMPLE_IDENTIFIER);
    sample->ip = optional_word(&body, type & PERF_SAMPLE_IP);
    take_thread(&body, type, sample);
    sample->address = optional_word(&body, type & PERF_SAMPLE_ADDR);
    take_origin(&body, type, sample);
    if (type & PERF_SAMPLE_PERIOD)
        sample->period = cursor_u64(&body);
    else
        sample->period = event_fixed_period(attr);
    if (type & VARIABLE_FIELDS)
        body = decode_variable_fields(body, attr, sample);
    sample->weight = optional_word(&body, type & PERF_SAMPLE_WEIGHT_TYPE);
    if (type & PERF_SAMPLE_WEIGHT_STRUCT) {
        sample->instruction_latency = (uint16_t)(sample->weight >> 32);
        sample->pipeline_latency = (uint16_t)(sample->weight >> 48);
        sample->weight &= UINT32_MAX;
    }
    sample->data_source = optional_word(&body, type & PERF_SAMPLE_DATA_SRC);
    optional_word(&body, type & PERF_SAMPLE_TRANSACTION);
    if (optional_word(&body, type & PERF_SAMPLE_REGS_INTR))
        cursor_array(&body, bits_in(attr->sample_regs_intr), sizeof(uint64_t));
    sample->physical_address = optional_word(&body, type & PERF_SAMPLE_PHYS_ADDR);
    optional_word(&body, type & PERF_SAMPLE_CGROUP);
    sample->data_page_size = optional_word(&body, type & PERF_SAMPLE_DATA_PAGE_SIZE);
    sample->code_page_size = optional_word(&body, type & PERF_SAMPLE_CODE_PAGE_SIZE);
    return !body.overrun;
}

static bool decode_trailer(struct cursor body, const struct perf_event_attr *attr,
                           struct sample *sample)
{
    uint64_t type = attr->sample_id_all ? attr->sample_type & TRAILER : 0;
    cursor_bytes(&body, cursor_left(&body) - 8 * bits_in(type));
    take_thread(&body, type, sample);
    take_origin(&body, type, sample);
    if (type & PERF_SAMPLE_IDENTIFIER)
        sample->id = cursor_u64(&body);
    return !body.overrun;
}

static void decode_file_identity(struct cursor *body, uint16_t misc, struct record_mmap *mmap)
{
    if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
        uint8_t size = cursor_u8(body);
        cursor_bytes(body, 3);
        mmap->build_id_size = MIN(size, BUILD_ID_CAPACITY);
        mmap->build_id = cursor_bytes(body, BUILD_ID_CAPACITY);
        return;
    }
    mmap->major = cursor_u32(body);
    mmap->minor = cursor_u32(body);
    mmap->inode = cursor_u64(body);
    mmap->generation = cursor_u64(body);
}

static void decode_mmap(struct cursor *body, struct record *record)
{
    struct record_mmap *mmap = &record->mmap;
    *mmap = (struct record_mmap){.flags = MAP_PRIVATE};
    mmap->pid = cursor_u32(body);
    mmap->tid = cursor_u32(body);
    mmap->start = cursor_u64(body);
    mmap->length = cursor_u64(body);
    mmap->offset = cursor_u64(body);
    if (record->type == PERF_RECORD_MMAP2) {
        decode_file_identity(body, record->misc, mmap);
        mmap->protection = cursor_u32(body);
        mmap->flags = cursor_u32(body);
    } else {
        mmap->protection =
            PROT_READ | (record->misc & PERF_RECORD_MISC_MMAP_DATA ? PROT_WRITE : PROT_EXEC);
    }
    mmap->path = cursor_string(body);
}

static bool decode_side_band(struct cursor body, struct record *record)
{
    switch (record->type) {
    case PERF_RECORD_MMAP:
    case PERF_RECORD_MMAP2:
        decode_mmap(&body, record);
        break;
    case PERF_RECORD_COMM:
        record->comm.pid = cursor_u32(&body);
        record->comm.tid = cursor_u32(&body);
        record->comm.name = cursor_string(&body);
        record->comm.exec = record->misc & PERF_RECORD_MISC_COMM_EXEC;
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        cursor_copy(&body, &record->task, sizeof(record->task));
        break;
    case PERF_RECORD_SWITCH:
    case PERF_RECORD_SWITCH_CPU_WIDE:
        record->context_switch.out = record->misc & PERF_RECORD_MISC_SWITCH_OUT;
        record->context_switch.preempted = record->misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
        break;
    case PERF_RECORD_LOST:
    case PERF_RECORD_LOST_SAMPLES:
        optional_word(&body, record->type == PERF_RECORD_LOST);
        record->lost = cursor_u64(&body);
        break;
    default:
        break;
    }
    return !body.overrun;
}

static bool decode_user_record(struct cursor body, struct record *record)
{
    record->sample.pid = record->sample.tid = record->sample.cpu = SAMPLE_UNKNOWN;
    if (record->type == RECORD_EXTENSION)
        record->type = 0;
    if (record->type != RECORD_HEADER_EVENT_TYPE)
        return true;
    struct extension_head head;
    cursor_copy(&body, &head, sizeof(head));
    if (memcmp(head.magic, EXTENSION_MAGIC, MAGIC_SIZE) != 0)
        return true;
    record->type = RECORD_EXTENSION;
    record->sample.time = head.time;
    record->extension =
        (struct extension){head.kind, head.version, head.size, cursor_bytes(&body, head.size)};
    return !body.overrun;
}

bool record_decode(const struct recording_header *header, const void *bytes, struct record *record)
{
    static const struct sample empty;
    struct perf_event_header head = record_head(bytes);
    record->type = head.type;
    record->misc = head.misc;
    record->size = head.size;
    record->bytes = bytes;
    record->event = NULL;
    record->sample = empty;
    struct cursor body = body_of(bytes);
    if (head.type >= RECORD_HEADER_ATTR)
        return decode_user_record(body, record);
    if (!header->events.count)
        return false;
    record->event = event_of(header, bytes);
    if (head.type == PERF_RECORD_SAMPLE)
        return !record->event || decode_sample(body, &record->event->attr, &record->sample);
    /* Tools leave the trailer off some of the records that they make up. */
    if (!decode_trailer(body, &record->event->attr, &record->sample))
        record->sample.pid = record->sample.tid = record->sample.cpu = SAMPLE_UNKNOWN;
    return decode_side_band(body, record);
}

uint64_t record_time(const struct recording_header *header, const void *bytes)
{
    struct record record;
    if (record_head(bytes).type >= RECORD_HEADER_ATTR)
        return record_decode(header, bytes, &record) ? record.sample.time : 0;
    if (!header->events.count)
        return 0;
    const struct recorded_event *event =
        header->mixed_layouts ? event_of(header, bytes) : header->events.items[0];
    if (!event || !event->attr.sample_id_all || !(event->attr.sample_type & PERF_SAMPLE_TIME))
        return 0;
    uint64_t type = event->attr.sample_type;
    uint64_t time =
        word_of(bytes, bits_in(type & BEFORE_TIME), bits_in(type & AFTER_TRAILING_TIME));
    return time == UINT64_MAX ? 0 : time;
}
