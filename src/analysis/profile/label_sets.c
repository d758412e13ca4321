#include "analysis/profile/label_sets.h"

#include "recording/sample.h"

enum {
    RARE_FACTS = FACT_THREAD | FACT_CPU | FACT_TIME | FACT_CACHE_LINE | FACT_PHYSICAL_ADDRESS |
                 FACT_PAGE_SIZES | FACT_DATA_TYPE,
};

/*
 * The facts of a sample. Those that no sort key looks at stay 0. Unless a key looks at one of the
 * RARE_FACTS, only `common` is used as the key of the map, which is faster to hash.
 */
struct facts {
    struct common_facts {
        uint64_t ip;
        const struct mapping *code;
        const struct mapping *data;
        const char *command;
        uint64_t variable;
        uint64_t data_source_and_modes; /* packed: the data source's top bits are unused */
    } common;
    const struct thread *thread;
    const struct address_space *space;
    const void *type;
    uint64_t type_offset;
    uint64_t cpu, time, line, physical_address, data_page_size, code_page_size;
};

struct common_entry {
    struct common_facts key;
    uint32_t label_set;
};

struct rare_entry {
    struct facts key;
    uint32_t label_set;
};

void label_sets_init(struct label_sets *label_sets, const sort_key_vector *keys,
                     const struct histogram_filter *filter)
{
    *label_sets = (struct label_sets){
        .keys = keys, .filter = filter, .facts = histogram_filter_facts(filter)};
    vector_each (keys, key) {
        label_sets->facts |= key->facts;
        label_sets->label_count += key->label != NULL;
    }
    label_sets->label_count = MAX(label_sets->label_count, 1);
}

void label_sets_deinit(struct label_sets *label_sets)
{
    map_deinit(&label_sets->by_facts);
    map_deinit(&label_sets->contexts);
    map_deinit(&label_sets->by_labels);
    interner_deinit(&label_sets->texts);
    record_types_deinit(&label_sets->records);
}

static uint32_t make_label_set(struct label_sets *label_sets, const struct label_input *input)
{
    if (!histogram_filter_shows(label_sets->filter, input->access))
        return LABEL_SET_HIDDEN;
    AUTO_FREE struct label *labels = must_alloc(label_sets->label_count, sizeof(*labels));
    struct label_draft draft = {0};
    vector_each (label_sets->keys, key) {
        if (!key->label)
            continue;
        buffer_truncate(&draft.text, 0);
        draft.identity = (struct label_identity){0};
        key->label(input, &draft);
        labels[key->column.argument] =
            (struct label){intern(&label_sets->texts, buffer_text(&draft.text)), draft.identity};
    }
    buffer_deinit(&draft.text);
    size_t size = label_sets->label_count * sizeof(*labels);
    const char *entry = map_insert_bytes(&label_sets->by_labels, labels, size, size);
    return (uint32_t)((size_t)(entry - (char *)label_sets->by_labels.entries) / size);
}

static inline struct common_facts common_facts_of(unsigned wanted, const struct label_input *input)
{
    const struct access *access = input->access;
    uint64_t data_source = wanted & FACT_DATA_SOURCE ? access->sample->data_source : 0;
    return (struct common_facts){
        .ip = wanted & FACT_CODE ? access->ip : 0,
        .code = wanted & FACT_CODE ? access->code : NULL,
        .data = wanted & FACT_DATA_MAPPING ? access->data : NULL,
        .command = wanted & FACT_COMMAND ? access->thread->name : NULL,
        .variable = input->variable.name ? access->address - input->variable.offset : 0,
        .data_source_and_modes =
            data_source << 2 | (access->address >> 63) << 1 | access->in_kernel,
    };
}

static struct facts facts_of(unsigned wanted, const struct label_input *input)
{
    const struct access *access = input->access;
    const struct sample *sample = access->sample;
    return (struct facts){
        .common = common_facts_of(wanted, input),
        .thread = wanted & FACT_THREAD ? access->thread : NULL,
        .space = wanted & FACT_CACHE_LINE ? access->space : NULL,
        .line = wanted & FACT_CACHE_LINE ? access->address / header_line_size(input->header) : 0,
        .type = input->place ? (const void *)input->place->record ?: input->place->type : NULL,
        .type_offset = input->place ? input->place->offset : 0,
        .cpu = wanted & FACT_CPU ? sample->cpu : 0,
        .time = wanted & FACT_TIME ? sample->time / input->options->time_quantum : 0,
        .physical_address = wanted & FACT_PHYSICAL_ADDRESS ? sample->physical_address : 0,
        .data_page_size = wanted & FACT_PAGE_SIZES ? sample->data_page_size : 0,
        .code_page_size = wanted & FACT_PAGE_SIZES ? sample->code_page_size : 0,
    };
}

uint32_t label_sets_context(struct label_sets *label_sets, const struct label_input *input)
{
    const struct facts facts = facts_of(label_sets->facts & ~FACT_CODE, input);
    const struct rare_entry *entry = map_insert(&label_sets->contexts, struct rare_entry, &facts);
    return (uint32_t)map_index(&label_sets->contexts, entry);
}

uint32_t label_sets_add(struct label_sets *label_sets, const struct label_input *input)
{
    /* The functions that are inlined at one address have the same facts. */
    if (input->frame)
        return make_label_set(label_sets, input);
    size_t known = label_sets->by_facts.count;
    uint32_t *label_set = NULL;
    if (label_sets->facts & RARE_FACTS) {
        const struct facts facts = facts_of(label_sets->facts, input);
        label_set = &map_insert(&label_sets->by_facts, struct rare_entry, &facts)->label_set;
    } else {
        const struct common_facts facts = common_facts_of(label_sets->facts, input);
        label_set = &map_insert(&label_sets->by_facts, struct common_entry, &facts)->label_set;
    }
    if (label_sets->by_facts.count > known)
        *label_set = make_label_set(label_sets, input);
    return *label_set;
}

static int compare_label_sets(const void *left, const void *right, void *data)
{
    const struct label_sets *label_sets = data;
    const struct label *a = label_sets_labels(label_sets, *(const uint32_t *)left);
    const struct label *b = label_sets_labels(label_sets, *(const uint32_t *)right);
    vector_each (label_sets->keys, key) {
        if (!key->label)
            continue;
        int order = key->by_number || a->text == b->text ? 0 : strcmp(a->text, b->text);
        order = order ?: COMPARE(a->identity.number, b->identity.number);
        if (order)
            return order;
        a++, b++;
    }
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

uint32_t *label_sets_rank(const struct label_sets *label_sets)
{
    size_t count = label_sets_count(label_sets);
    AUTO_FREE uint32_t *order = must_alloc(count, sizeof(*order));
    for (uint32_t label_set = 0; label_set < count; label_set++)
        order[label_set] = label_set;
    qsort_r(order, count, sizeof(*order), compare_label_sets, (void *)label_sets);
    uint32_t *ranks = must_alloc(count, sizeof(*ranks));
    for (uint32_t rank = 0; rank < count; rank++)
        ranks[order[rank]] = rank;
    return ranks;
}
