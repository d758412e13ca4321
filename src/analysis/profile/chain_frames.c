#include "analysis/profile/chain_frames.h"

#include "replay/sample_stacks.h"
#include "symbols/source.h"
#include "symbols/symbol.h"

enum { IN_KERNEL = 1, IS_RETURN_ADDRESS = 2, WITH_INLINED = 4 };

/* The frames for one address have numbers in a row. */
struct address_frames {
    struct address_key {
        uint64_t ip;
        const struct mapping *code;
        uint64_t flags;
    } key;
    uint32_t first, end;
};

void chain_frames_deinit(struct chain_frames *reader)
{
    vector_deinit(&reader->last);
    vector_deinit(&reader->known);
    map_deinit(&reader->addresses);
    arena_deinit(&reader->arena);
}

void frame_list_with_inlined(struct frame frame, struct arena *arena, frame_vector *frames)
{
    uint64_t address = frame.ip - frame.is_return_address;
    AUTO_VECTOR source_line_vector lines = {0};
    source_frames_at(frame.code, address, &lines);
    /* As in perf, DWARF names a C function, and the symbol one whose name is mangled. */
    const char *symbol = symbol_at(frame.code, address).name;
    if (symbol && strstr(symbol, "::"))
        lines.items[lines.count - 1].function = symbol;
    for (size_t i = 0; i < lines.count; i++) {
        frame.line = arena_copy(arena, &lines.items[i], sizeof(*lines.items));
        frame.is_inlined = i + 1 < lines.count;
        vector_push(frames, frame);
    }
}

static void number_frames(struct chain_frames *reader, struct address_frames *frames)
{
    const struct frame frame = {.ip = frames->key.ip,
                                .code = frames->key.code,
                                .in_kernel = frames->key.flags & IN_KERNEL,
                                .is_return_address = frames->key.flags & IS_RETURN_ADDRESS};
    frames->first = (uint32_t)reader->known.count;
    if (frames->key.flags & WITH_INLINED)
        frame_list_with_inlined(frame, &reader->arena, &reader->known);
    else
        vector_push(&reader->known, frame);
    frames->end = (uint32_t)reader->known.count;
}

bool chain_shows_inlined(const struct access *access, enum inlining inlining)
{
    return inlining == INLINE_ALWAYS ||
           (inlining == INLINE_IF_UNWOUND && stack_was_unwound(access));
}

void chain_frames_read(struct chain_frames *reader, const struct access *access,
                       enum inlining inlining, uint64_t most_frames)
{
    const struct words words = access->stack;
    bool is_unwound = stack_was_unwound(access), expands = chain_shows_inlined(access, inlining);
    bool in_kernel = access->in_kernel, returns = false;
    reader->last.count = 0;
    for (size_t i = 0; i < words.count && most_frames; i++) {
        uint64_t ip = words_at(words, i);
        if (ip >= (uint64_t)PERF_CONTEXT_MAX) {
            in_kernel = ip == (uint64_t)PERF_CONTEXT_KERNEL;
            returns = false;
            continue;
        }
        /* perf's unwinders give an address within the call, and the kernel the one after it. */
        bool steps_back = returns && is_unwound && !in_kernel;
        unsigned flags = in_kernel ? IN_KERNEL : expands * WITH_INLINED;
        const struct address_key key = {ip - steps_back,
                                        address_space_find(access->space, ip - steps_back),
                                        flags | (returns && !steps_back) * IS_RETURN_ADDRESS};
        struct address_frames *frames = map_insert(&reader->addresses, struct address_frames, &key);
        if (!frames->end)
            number_frames(reader, frames);
        for (uint32_t number = frames->first; number < frames->end; number++)
            vector_push(&reader->last, number);
        returns = true;
        most_frames--;
    }
}
