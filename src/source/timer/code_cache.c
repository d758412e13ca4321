#include "source/timer/code_cache.h"

#include "base/clock.h"
#include "source/timer/arguments.h"
#include "source/timer/live.h"
#include "source/timer/loops.h"
#include "symbols/code.h"

#include <errno.h>

enum {
    MAX_FUNCTION_BYTES = 1 << 20,
    MAX_PEEKED_BYTES = 1024, /* of a function that has no sample of its own */
    /* To decode an excerpt takes a small part of the time. Each sample pays for some of its
       function. */
    EXCERPT_BEFORE = 80,
    EXCERPT_AFTER = 48,
    BYTES_PAID_BY_SAMPLE = 256,

    MAX_LOADED = 1 << 16,
    MAX_WINDOWS = 256,

    /* A window serves one block. It reaches further after it, from where rare paths jump back. */
    BLOCK_BYTES = 2048,
    BYTES_BEFORE = 512,
    WINDOW_BYTES = 4096,
    CHUNK_BYTES = 16,   /* changes are noted for each of these */
    NEARBY_BYTES = 128, /* a change this close to a sample makes it doubtful */
    MAX_DOUBLINGS = 5,
};

/* Code that changed twice may change back unseen. It must stay the same for this long, doubled for
 * each further change. */
#define SETTLING_TIME (100 * NS_PER_MS)

struct known_function {
    const uint8_t *key; /* its bytes in the file */
    struct function function;
    size_t bytes_paid;
};

/* Patching code takes a change of protection, and so a new mapping. */
struct loaded_function {
    struct loaded_key {
        const struct mapping *mapping;
        uint64_t start;
    } key;
    struct function function; /* borrowed; empty if the process has other bytes than the file */
};

struct window {
    uint64_t start;
    uint64_t read_at;
    int error;   /* of the latest reading, or 0 */
    bool filled; /* it has had bytes */
    struct function function;
    uint8_t bytes[WINDOW_BYTES]; /* zero where nothing is mapped */
    struct chunk {
        uint64_t changed_at;
        uint64_t valid_from;
        unsigned changes;
    } chunks[WINDOW_BYTES / CHUNK_BYTES];
};

struct known_window {
    struct window_key {
        const struct address_space *space;
        uint64_t start;
    } key;
    struct window *window;
};

static bool is_patched(const struct thread *thread, const struct function_code *code)
{
    AUTO_FREE uint8_t *present = must_alloc(code->size, 1);
    return live_read(thread, code->start, present, code->size) &&
           memcmp(present, code->bytes, code->size) != 0;
}

static struct function decoded_function(struct code_cache *cache, const struct function_code *code)
{
    struct known_function *known =
        map_insert(&cache->functions, struct known_function, &code->bytes);
    if (!known->function.nodes.count) {
        function_init(&known->function, cache->arch, code->bytes, code->size);
        loops_mark(&known->function, cache->arch);
        arguments_mark(&known->function, cache->arch);
    }
    return known->function;
}

static bool is_decoded(const struct code_cache *cache, const struct function_code *code)
{
    const struct known_function *known =
        map_find(&cache->functions, struct known_function, &code->bytes);
    return known && known->function.nodes.count;
}

static struct code_position find_in_excerpt(struct code_cache *cache, const struct mapping *mapping,
                                            uint64_t address)
{
    struct function_code code;
    if (mapping->writable || !code_function_at(mapping, address, &code) || is_decoded(cache, &code))
        return (struct code_position){0};
    struct known_function *known =
        map_insert(&cache->functions, struct known_function, &code.bytes);
    known->bytes_paid += BYTES_PAID_BY_SAMPLE;
    if (known->bytes_paid >= code.size)
        return (struct code_position){0};
    size_t offset = address - code.start, first = offset - MIN(offset, EXCERPT_BEFORE);
    function_deinit(&cache->excerpt);
    function_init_stretch(&cache->excerpt, cache->arch, code.bytes + first,
                          MIN(offset + EXCERPT_AFTER, code.size) - first);
    return (struct code_position){function_find(&cache->excerpt, offset - first),
                                  code.start + first};
}

static struct code_position find_in_function(struct code_cache *cache, const struct thread *thread,
                                             const struct mapping *mapping, uint64_t address,
                                             size_t most_bytes)
{
    struct function_code code;
    if (mapping->writable || !code_function_at(mapping, address, &code) ||
        (code.size > most_bytes && !is_decoded(cache, &code)))
        return (struct code_position){0};
    size_t known = cache->loaded.count;
    struct loaded_key key = {mapping, code.start};
    struct loaded_function *loaded = map_insert(&cache->loaded, struct loaded_function, &key);
    if (cache->loaded.count > known && !is_patched(thread, &code))
        loaded->function = decoded_function(cache, &code);
    return (struct code_position){function_find(&loaded->function, address - code.start),
                                  code.start};
}

static bool same_operand(const struct memory_operand *a, const struct memory_operand *b)
{
    return a->displacement == b->displacement && a->base == b->base && a->index == b->index &&
           a->index_widening == b->index_widening && a->update_by == b->update_by &&
           a->scale == b->scale && a->size == b->size && a->reads == b->reads &&
           a->writes == b->writes;
}

/* Whether two instructions are the same, but for a constant or for whom they call. */
static bool are_alike(const struct instruction *a, const struct instruction *b)
{
    bool go_alike = (instruction_calls(a) && instruction_calls(b)) ||
                    (a->flow == b->flow && a->destination == b->destination);
    bool test_alike = a->flow != FLOW_BRANCHES || a->immediate == b->immediate;
    bool take_alike = a->addend == b->addend && a->paired == b->paired &&
                      memcmp(&a->parking, &b->parking, sizeof(a->parking)) == 0 &&
                      memcmp(&a->adjustment, &b->adjustment, sizeof(a->adjustment)) == 0;
    return go_alike && test_alike && take_alike && a->length == b->length &&
           a->condition == b->condition &&
           (a->operation == b->operation || a->operation == OP_OPAQUE) && a->result == b->result &&
           a->left == b->left && a->right == b->right &&
           a->changed_registers == b->changed_registers && a->atomic == b->atomic &&
           a->memory_count == b->memory_count && same_operand(&a->memory[0], &b->memory[0]) &&
           same_operand(&a->memory[1], &b->memory[1]);
}

static void note_change(struct window *window, struct chunk *chunk)
{
    if (chunk->changed_at == window->read_at)
        return;
    uint64_t wait = chunk->changes ? SETTLING_TIME << MIN(chunk->changes - 1, MAX_DOUBLINGS) : 0;
    chunk->changed_at = window->read_at;
    chunk->valid_from = window->read_at + wait;
    chunk->changes++;
}

/*
 * Runtimes patch calls, and the constants that point to objects which they move. Such an
 * instruction is no longer followed, and the code around it stays valid. New code on zeros has
 * replaced nothing.
 */
static void note_changes(struct window *window, const struct function *old)
{
    vector_each (&old->nodes, node) {
        const struct instruction *was = &node->instruction;
        struct node *now = function_find(&window->function, was->offset);
        if (!now || !are_alike(was, &now->instruction))
            note_change(window, &window->chunks[was->offset / CHUNK_BYTES]);
        else if (was->immediate != now->instruction.immediate || was->operation == OP_OPAQUE)
            now->instruction.operation = OP_OPAQUE;
        else if (was->destination != now->instruction.destination || was->flow == FLOW_CALLS_UNSEEN)
            now->instruction.flow = FLOW_CALLS_UNSEEN;
    }
}

static void decode_window(struct window *window, const struct arch *arch)
{
    CLEANUP(function_deinit) struct function old = window->function;
    function_init_stretch(&window->function, arch, window->bytes, WINDOW_BYTES);
    loops_mark(&window->function, arch);
    note_changes(window, &old);
}

/* A file tells what the code was at first. It stands alone if the process cannot be read. */
static void fill_from_file(struct window *window, const struct mapping *mapping, size_t first,
                           size_t end)
{
    for (size_t at = first; mapping->kind != MAPPING_ANONYMOUS && at + CHUNK_BYTES <= end;
         at += CHUNK_BYTES) {
        const uint8_t *bytes = code_bytes_at(mapping, window->start + at, CHUNK_BYTES);
        if (bytes)
            memcpy(window->bytes + at, bytes, CHUNK_BYTES);
        window->filled |= bytes != NULL;
    }
}

static void read_window(struct window *window, const struct arch *arch, const struct thread *thread,
                        const struct mapping *mapping, uint64_t time)
{
    size_t first = mapping->start > window->start ? mapping->start - window->start : 0;
    size_t end = MIN(mapping->end - window->start, WINDOW_BYTES);
    if (!window->read_at) {
        fill_from_file(window, mapping, first, end);
        decode_window(window, arch);
    }
    uint8_t bytes[WINDOW_BYTES];
    window->read_at = MAX(clock_now(), time);
    window->error =
        live_read(thread, window->start + first, bytes + first, end - first) ? 0 : errno;
    if (window->error || memcmp(window->bytes + first, bytes + first, end - first) == 0)
        return;
    memcpy(window->bytes + first, bytes + first, end - first);
    window->filled = true;
    decode_window(window, arch);
}

/* Once a process has ended, what was read last is the best account of its code. */
static bool is_doubtful(const struct window *window, const struct mapping *mapping, size_t offset,
                        uint64_t time)
{
    if (!window->filled || (window->error == EFAULT && mapping->kind == MAPPING_ANONYMOUS))
        return true;
    for (size_t at = offset - NEARBY_BYTES; at <= offset + NEARBY_BYTES; at += CHUNK_BYTES)
        if (time < window->chunks[at / CHUNK_BYTES].valid_from)
            return true;
    return false;
}

static struct window_key window_key_of(const struct thread *thread, uint64_t address)
{
    return (struct window_key){thread->space, address - address % BLOCK_BYTES - BYTES_BEFORE};
}

static struct found_code find_in_window(struct code_cache *cache, const struct thread *thread,
                                        const struct mapping *mapping, uint64_t address,
                                        uint64_t time)
{
    struct window_key key = window_key_of(thread, address);
    struct known_window *known = map_insert(&cache->windows, struct known_window, &key);
    if (!known->window) {
        known->window = must_alloc(1, sizeof(*known->window));
        known->window->start = key.start;
    }
    struct window *window = known->window;
    if (!window->read_at || time > window->read_at)
        read_window(window, cache->arch, thread, mapping, time);

    size_t offset = address - window->start;
    if (!window->filled && window->error && window->error != ESRCH && window->error != EFAULT)
        return (struct found_code){.cause = UNDECODED_CODE_UNREADABLE};
    if (is_doubtful(window, mapping, offset, time))
        return (struct found_code){.cause = UNDECODED_CODE_CHANGED};

    /* A thread cannot have been in the middle of an instruction, so the code was another then. */
    struct found_code found = {
        .position = {function_find(&window->function, offset), window->start},
        .extent = CODE_WINDOW};
    if (!found.position.node)
        found.cause =
            cache->arch->decode(window->bytes, WINDOW_BYTES, offset, &(struct instruction){0})
                ? UNDECODED_CODE_CHANGED
                : UNDECODED_UNSUPPORTED;
    return found;
}

struct found_code code_cache_find(struct code_cache *cache, const struct thread *thread,
                                  uint64_t address, uint64_t time)
{
    const struct mapping *mapping = address_space_find(thread->space, address);
    if (!mapping || !mapping->executable || address < BLOCK_BYTES)
        return (struct found_code){.cause = UNDECODED_CODE_UNREADABLE};
    struct code_position position = {0};
    if (cache->saves_time && (position = find_in_excerpt(cache, mapping, address)).node)
        return (struct found_code){.position = position, .extent = CODE_EXCERPT};
    position = find_in_function(cache, thread, mapping, address, MAX_FUNCTION_BYTES);
    if (position.node)
        return (struct found_code){.position = position, .extent = CODE_FUNCTION};
    return find_in_window(cache, thread, mapping, address, time);
}

struct code_position code_cache_peek(struct code_cache *cache, const struct thread *thread,
                                     uint64_t address, uint64_t time)
{
    const struct mapping *mapping = address_space_find(thread->space, address);
    if (!mapping || !mapping->executable)
        return (struct code_position){0};
    struct code_position position =
        find_in_function(cache, thread, mapping, address, cache->saves_time ? 0 : MAX_PEEKED_BYTES);
    struct window_key key = window_key_of(thread, address);
    if (position.node || !map_find(&cache->windows, struct known_window, &key))
        return position;
    return find_in_window(cache, thread, mapping, address, time).position;
}

static void drop_windows(struct code_cache *cache)
{
    map_each (&cache->windows, struct known_window, known) {
        function_deinit(&known->window->function);
        free(known->window);
    }
    map_clear(&cache->windows);
}

void code_cache_trim(struct code_cache *cache)
{
    if (cache->windows.count > MAX_WINDOWS)
        drop_windows(cache);
    if (cache->loaded.count > MAX_LOADED)
        map_clear(&cache->loaded);
}

void code_cache_deinit(struct code_cache *cache)
{
    map_each (&cache->functions, struct known_function, known)
        function_deinit(&known->function);
    drop_windows(cache);
    function_deinit(&cache->excerpt);
    map_deinit(&cache->functions);
    map_deinit(&cache->loaded);
    map_deinit(&cache->windows);
}
