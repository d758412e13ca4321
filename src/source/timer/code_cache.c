#include "source/timer/code_cache.h"

#include "source/timer/arguments.h"
#include "source/timer/code_window.h"
#include "source/timer/live.h"
#include "source/timer/loops.h"
#include "symbols/code.h"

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
};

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

struct known_window {
    struct window_key {
        const struct address_space *space;
        uint64_t start;
    } key;
    struct code_window *window;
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

static struct window_key window_key_of(const struct thread *thread, uint64_t address)
{
    return (struct window_key){thread->space, code_window_start(address)};
}

static struct found_code find_in_window(struct code_cache *cache, const struct thread *thread,
                                        const struct mapping *mapping, uint64_t address,
                                        uint64_t time, struct function *excerpt)
{
    struct window_key key = window_key_of(thread, address);
    struct known_window *known = map_insert(&cache->windows, struct known_window, &key);
    if (!known->window)
        known->window = code_window_create(cache->arch, key.start);
    code_window_refresh(known->window, thread, mapping, time);
    return code_window_find(known->window, address, time, excerpt);
}

struct found_code code_cache_find(struct code_cache *cache, const struct thread *thread,
                                  uint64_t address, uint64_t time)
{
    const struct mapping *mapping = address_space_find(thread->space, address);
    if (!mapping || !mapping->executable || address < WINDOW_BLOCK_BYTES)
        return (struct found_code){.cause = UNDECODED_CODE_UNREADABLE};
    struct code_position position = {0};
    if (cache->saves_time && (position = find_in_excerpt(cache, mapping, address)).node)
        return (struct found_code){.position = position, .extent = CODE_EXCERPT};
    position = find_in_function(cache, thread, mapping, address, MAX_FUNCTION_BYTES);
    if (position.node)
        return (struct found_code){.position = position, .extent = CODE_FUNCTION};
    return find_in_window(cache, thread, mapping, address, time, &cache->excerpt);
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
    return find_in_window(cache, thread, mapping, address, time, NULL).position;
}

void code_cache_read_ahead(struct code_cache *cache, const struct thread *thread, uint64_t address,
                           uint64_t time)
{
    const struct mapping *mapping = address_space_find(thread->space, address);
    if (mapping && mapping->executable && mapping->kind == MAPPING_ANONYMOUS &&
        address >= WINDOW_BLOCK_BYTES)
        find_in_window(cache, thread, mapping, address, time, NULL);
}

static void drop_windows(struct code_cache *cache)
{
    map_each (&cache->windows, struct known_window, known)
        code_window_destroy(known->window);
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
