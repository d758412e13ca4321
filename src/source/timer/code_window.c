#include "source/timer/code_window.h"

#include "base/clock.h"
#include "source/timer/live.h"
#include "source/timer/loops.h"
#include "symbols/code.h"

#include <errno.h>

enum {
    /* A window reaches further after its block, from where rare paths jump back. */
    BYTES_BEFORE = 512,
    WINDOW_BYTES = 4096,
    CHUNK_BYTES = 16,   /* changes are noted for each of these */
    NEARBY_BYTES = 128, /* a trace keeps clear of a change this close to its sample */
    MAX_DOUBLINGS = 5,

    /* Generated code has data just before its entries, which are aligned. */
    ENTRY_ALIGNMENT = 16,
    LONGEST_MISREADING = 32, /* in bytes after an entry */
};

/* Code that changed twice may change back unseen. It must stay the same for this long, doubled for
 * each further change. */
#define SETTLING_TIME (100 * NS_PER_MS)

struct code_window {
    const struct arch *arch;
    uint64_t start;
    uint64_t read_at;
    int error;   /* of the latest reading, or 0 */
    bool filled; /* it has had bytes */
    bool is_gone;
    struct function function;
    uint8_t bytes[WINDOW_BYTES]; /* zero where nothing is mapped */
    struct chunk {
        uint64_t changed_at;
        uint64_t valid_from;
        unsigned changes;
    } chunks[WINDOW_BYTES / CHUNK_BYTES];
};

uint64_t code_window_start(uint64_t address)
{
    return address - address % WINDOW_BLOCK_BYTES - BYTES_BEFORE;
}

struct code_window *code_window_create(const struct arch *arch, uint64_t start)
{
    struct code_window *window = must_alloc(1, sizeof(*window));
    window->arch = arch;
    window->start = start;
    return window;
}

void code_window_destroy(struct code_window *window)
{
    function_deinit(&window->function);
    free(window);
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

static void note_change(struct code_window *window, struct chunk *chunk)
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
static void note_changes(struct code_window *window, const struct function *old)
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

static void decode_window(struct code_window *window)
{
    CLEANUP(function_deinit) struct function old = window->function;
    function_init_stretch(&window->function, window->arch, window->bytes, WINDOW_BYTES);
    loops_mark(&window->function, window->arch);
    note_changes(window, &old);
}

/* A file tells what the code was at first. It stands alone if the process cannot be read. */
static void fill_from_file(struct code_window *window, const struct mapping *mapping, size_t first,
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

void code_window_refresh(struct code_window *window, const struct thread *thread,
                         const struct mapping *mapping, uint64_t time)
{
    if (window->read_at && time <= window->read_at)
        return;
    size_t first = mapping->start > window->start ? mapping->start - window->start : 0;
    size_t end = MIN(mapping->end - window->start, WINDOW_BYTES);
    if (!window->read_at) {
        fill_from_file(window, mapping, first, end);
        decode_window(window);
    }
    uint8_t bytes[WINDOW_BYTES];
    window->read_at = MAX(clock_now(), time);
    window->error =
        live_read(thread, window->start + first, bytes + first, end - first) ? 0 : errno;
    /* Once a process has ended, what was read last is the best account of its code. */
    window->is_gone = window->error == EFAULT && mapping->kind == MAPPING_ANONYMOUS;
    if (window->error || memcmp(window->bytes + first, bytes + first, end - first) == 0)
        return;
    memcpy(window->bytes + first, bytes + first, end - first);
    window->filled = true;
    decode_window(window);
}

static bool is_settled(const struct code_window *window, size_t offset, uint64_t time)
{
    return time >= window->chunks[offset / CHUNK_BYTES].valid_from;
}

/* A part of a window, by its offsets. */
struct stretch {
    size_t first, end;
};

/* The nearby code that has not changed since the time. It is empty if that at the offset has. */
static struct stretch settled_around(const struct code_window *window, size_t offset, uint64_t time)
{
    size_t chunk = offset - offset % CHUNK_BYTES;
    struct stretch settled = {chunk, chunk};
    while (settled.end <= chunk + NEARBY_BYTES && is_settled(window, settled.end, time))
        settled.end += CHUNK_BYTES;
    while (settled.end > chunk && settled.first > chunk - NEARBY_BYTES &&
           is_settled(window, settled.first - 1, time))
        settled.first -= CHUNK_BYTES;
    return settled;
}

static struct code_position find_in_stretch(const struct code_window *window,
                                            struct stretch stretch, size_t offset,
                                            struct function *excerpt)
{
    function_deinit(excerpt);
    function_init_stretch(excerpt, window->arch, window->bytes + stretch.first,
                          stretch.end - stretch.first);
    return (struct code_position){function_find(excerpt, offset - stretch.first),
                                  window->start + stretch.first};
}

/* The instruction before the sampled one must be among the settled ones. */
static struct code_position find_near_change(const struct code_window *window,
                                             struct stretch settled, const struct node *node,
                                             struct function *excerpt)
{
    const struct node *first = node;
    while (first > window->function.nodes.items && first[-1].instruction.offset >= settled.first)
        first--;
    if (first == node)
        return (struct code_position){0};
    return find_in_stretch(window, (struct stretch){first->instruction.offset, settled.end},
                           node->instruction.offset, excerpt);
}

/*
 * A thread cannot have been in the middle of an instruction. Either data before an entry has put
 * the decoding out of step, or the code was another then.
 */
static struct code_position find_after_entry(const struct code_window *window,
                                             struct stretch settled, size_t offset,
                                             struct function *excerpt)
{
    struct code_position found = {0};
    for (size_t entry = offset - offset % ENTRY_ALIGNMENT;
         !found.node && entry >= settled.first && offset - entry < LONGEST_MISREADING;
         entry -= ENTRY_ALIGNMENT)
        found = find_in_stretch(window, (struct stretch){entry, settled.end}, offset, excerpt);
    return found;
}

struct found_code code_window_find(const struct code_window *window, uint64_t address,
                                   uint64_t time, struct function *excerpt)
{
    size_t offset = address - window->start;
    if (!window->filled && window->error && window->error != ESRCH && window->error != EFAULT)
        return (struct found_code){.cause = UNDECODED_CODE_UNREADABLE};
    struct stretch settled = settled_around(window, offset, time);
    if (!window->filled || window->is_gone || settled.first == settled.end)
        return (struct found_code){.cause = UNDECODED_CODE_CHANGED};

    struct node *node = function_find(&window->function, offset);
    if (node && settled.end - settled.first > 2 * (size_t)NEARBY_BYTES)
        return (struct found_code){.position = {node, window->start}, .extent = CODE_WINDOW};
    if (!window->arch->decode(window->bytes, WINDOW_BYTES, offset, &(struct instruction){0}))
        return (struct found_code){.cause = UNDECODED_UNSUPPORTED};
    struct found_code found = {.extent = CODE_EXCERPT};
    if (excerpt)
        found.position = node ? find_near_change(window, settled, node, excerpt)
                              : find_after_entry(window, settled, offset, excerpt);
    found.cause = found.position.node ? UNDECODED_UNTOLD : UNDECODED_CODE_CHANGED;
    return found;
}
