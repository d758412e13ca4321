#include "analysis/profile/chain_frames.h"

#include "replay/sample_stacks.h"
#include "symbols/symbol.h"

enum { IN_KERNEL = 1, IS_RETURN_ADDRESS = 2, WITH_INLINED = 4, WITH_LINES = 8 };

/* Where `of_addresses` has the frames for one address. `end` is 0 until they are needed. */
struct address_frames {
    struct address_key {
        uint64_t ip;
        const struct mapping *code;
        uint64_t flags;
    } key;
    uint32_t first, end;
};

struct inlined_function {
    struct inlined_key {
        const struct mapping *code;
        const char *name;
    } key;
    uint32_t number;
};

void chain_frames_deinit(struct chain_frames *reader)
{
    vector_deinit(&reader->chain);
    vector_deinit(&reader->last);
    vector_deinit(&reader->known);
    vector_deinit(&reader->awaited);
    vector_deinit(&reader->of_addresses);
    map_deinit(&reader->addresses);
    map_deinit(&reader->inlined);
    arena_deinit(&reader->arena);
}

/* Both vectors start empty. The frames point into `lines`. */
static void list_with_inlined(struct frame frame, bool with_lines, source_line_vector *lines,
                              frame_vector *frames)
{
    uint64_t address = frame.ip - frame.is_return_address;
    source_list_frames(frame.code, address, with_lines, lines);
    /* As in perf, DWARF names a C function, and the symbol one whose name is mangled. */
    const char *symbol = symbol_at(frame.code, address).name;
    if (symbol && strstr(symbol, "::"))
        lines->items[lines->count - 1].function = symbol;
    for (size_t i = 0; i < lines->count; i++) {
        frame.line = &lines->items[i];
        frame.is_inlined = i + 1 < lines->count;
        vector_push(frames, frame);
    }
}

static uint32_t number_of(struct chain_frames *reader, struct frame frame)
{
    uint32_t number = (uint32_t)reader->known.count;
    if (frame.is_inlined && reader->merges_inlined) {
        size_t count = reader->inlined.count;
        const struct inlined_key key = {frame.code, frame.line->function};
        struct inlined_function *function =
            map_insert(&reader->inlined, struct inlined_function, &key);
        if (reader->inlined.count == count && key.name)
            return function->number;
        function->number = number;
    }
    if (frame.line)
        frame.line = arena_copy(&reader->arena, frame.line, sizeof(*frame.line));
    vector_push(&reader->known, frame);
    return number;
}

static void number_frames(struct chain_frames *reader, struct address_frames *address)
{
    const struct frame frame = {.ip = address->key.ip,
                                .code = address->key.code,
                                .in_kernel = address->key.flags & IN_KERNEL,
                                .is_return_address = address->key.flags & IS_RETURN_ADDRESS};
    AUTO_VECTOR source_line_vector lines = {0};
    AUTO_VECTOR frame_vector frames = {0};
    if (address->key.flags & WITH_INLINED)
        list_with_inlined(frame, address->key.flags & WITH_LINES, &lines, &frames);
    else
        vector_push(&frames, frame);
    address->first = (uint32_t)reader->of_addresses.count;
    vector_each (&frames, each)
        vector_push(&reader->of_addresses, number_of(reader, *each));
    address->end = (uint32_t)reader->of_addresses.count;
}

static void look_up(struct chain_frames *reader, struct address_space *space,
                    struct recent_address *address)
{
    const struct address_key key = {address->ip, address_space_find(space, address->ip),
                                    address->flags};
    struct address_frames *frames = map_insert(&reader->addresses, struct address_frames, &key);
    address->number = (uint32_t)map_index(&reader->addresses, frames);
    bool is_users = key.code && key.code->kind != MAPPING_KERNEL;
    address->space_version = is_users ? address_space_version(space) : 0;
}

void chain_frames_read(struct chain_frames *reader, const struct access *access,
                       enum inlining inlining, bool with_lines, uint64_t most_frames)
{
    const struct words words = access->stack;
    bool is_unwound = stack_was_unwound(access);
    bool expands = inlining == INLINE_ALWAYS || (inlining == INLINE_IF_UNWOUND && is_unwound);
    bool in_kernel = access->in_kernel, returns = false;
    uint64_t version = words.count ? address_space_version(access->space) : 0;
    reader->chain.count = 0;
    for (size_t i = 0; i < words.count && most_frames; i++) {
        uint64_t ip = words_at(words, i);
        if (ip >= (uint64_t)PERF_CONTEXT_MAX) {
            in_kernel = ip == (uint64_t)PERF_CONTEXT_KERNEL;
            returns = false;
            continue;
        }
        /* perf's unwinders give an address within the call, and the kernel the one after it. */
        bool steps_back = returns && is_unwound && !in_kernel;
        unsigned flags = in_kernel ? IN_KERNEL : expands * (WITH_INLINED | with_lines * WITH_LINES);
        flags |= (returns && !steps_back) * IS_RETURN_ADDRESS;
        ip -= steps_back;
        struct recent_address *address = &reader->recent[ip % RECENT_ADDRESSES];
        if (address->ip != ip || address->flags != flags || address->space_version != version) {
            *address = (struct recent_address){.ip = ip, .flags = flags};
            look_up(reader, access->space, address);
        }
        vector_push(&reader->chain, address->number);
        returns = true;
        most_frames--;
    }
}

bool chain_frames_are_on_their_way(const struct chain_frames *reader, uint32_t address)
{
    const struct address_key *key =
        &((struct address_frames *)reader->addresses.entries)[address].key;
    return key->flags & WITH_INLINED ? source_is_on_its_way(key->code, key->flags & WITH_LINES)
                                     : symbols_are_on_their_way(key->code);
}

bool chain_frames_wait_for_names(struct chain_frames *reader)
{
    frame_number_vector *awaited = &reader->awaited;
    for (; reader->asked_for < reader->addresses.count; reader->asked_for++)
        if (chain_frames_are_on_their_way(reader, (uint32_t)reader->asked_for))
            vector_push(awaited, (uint32_t)reader->asked_for);
    while (awaited->count &&
           !chain_frames_are_on_their_way(reader, awaited->items[awaited->count - 1]))
        awaited->count--;
    return awaited->count;
}

void chain_frames_look_ahead(struct chain_frames *reader)
{
    for (; reader->looked_ahead < reader->addresses.count; reader->looked_ahead++) {
        struct address_frames *frames =
            (struct address_frames *)reader->addresses.entries + reader->looked_ahead;
        if (!frames->end && frames->key.flags & WITH_INLINED)
            number_frames(reader, frames);
    }
}

void chain_frames_list(struct chain_frames *reader, const uint32_t *addresses, size_t count)
{
    reader->last.count = 0;
    for (size_t i = 0; i < count; i++) {
        struct address_frames *frames =
            (struct address_frames *)reader->addresses.entries + addresses[i];
        if (!frames->end)
            number_frames(reader, frames);
        for (uint32_t at = frames->first; at < frames->end; at++)
            vector_push(&reader->last, reader->of_addresses.items[at]);
    }
}
