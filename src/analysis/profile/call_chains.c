#include "analysis/profile/call_chains.h"

#include "analysis/names/code_name.h"
#include "recording/sample.h"
#include "symbols/symbol.h"

#include <inttypes.h>

/* Chain N is entry N - 1: its innermost frame, and the chain of that frame's callers. */
struct link {
    struct link_key {
        const char *name;
        uint64_t callers;
    } key;
};

struct branch {
    struct branch_key {
        struct call_node *parent;
        const char *name;
    } key;
    struct call_node *node;
};

void call_chains_deinit(struct call_chains *chains)
{
    chain_frames_deinit(&chains->frames);
    map_deinit(&chains->links);
    vector_deinit(&chains->frame_names);
    interner_deinit(&chains->names);
}

static void write_frame(struct buffer *out, const struct frame *frame, enum frame_key key)
{
    const struct symbol symbol = symbol_at(frame->code, frame->ip);
    const char *name = frame->line ? frame->line->function : symbol.name;
    if (!name) {
        buffer_format(out, "%#" PRIx64, frame->ip);
        return;
    }
    buffer_add(out, name);
    if (key == FRAME_ADDRESS)
        buffer_format(out, "+0x%" PRIx64, symbol.offset);
    if (key != FRAME_FUNCTION) {
        buffer_add(out, " ");
        if (frame->line && frame->line->text)
            buffer_add(out, frame->line->text);
        else
            code_write_source(out, frame->code, frame->ip);
    }
    if (frame->is_inlined)
        buffer_add(out, " (inlined)");
}

static struct frame_name *name_of(struct call_chains *chains, uint32_t frame)
{
    while (chains->frame_names.count <= frame)
        vector_push(&chains->frame_names, {0});
    struct frame_name *known = &chains->frame_names.items[frame];
    if (!known->name) {
        AUTO_BUFFER struct buffer text = {0};
        write_frame(&text, &chains->frames.known.items[frame], chains->options.key);
        known->name = intern(&chains->names, buffer_text(&text));
    }
    return known;
}

const frame_number_vector *call_chains_read(struct call_chains *chains, const struct access *access)
{
    chain_frames_read(&chains->frames, access, chains->options.inlining,
                      !chains->frames.merges_inlined, chains->options.most_frames);
    return &chains->frames.chain;
}

uint32_t call_chains_add_frames(struct call_chains *chains, const frame_number_vector *frames)
{
    uint32_t chain = 0;
    for (size_t i = frames->count; i--;) {
        struct frame_name *known = name_of(chains, frames->items[i]);
        if (!known->chain || known->callers != chain) {
            const struct link_key key = {known->name, chain};
            const struct link *link = map_insert(&chains->links, struct link, &key);
            known->callers = chain;
            known->chain = (uint32_t)map_index(&chains->links, link) + 1;
        }
        chain = known->chain;
    }
    return chain;
}

uint32_t call_chains_add(struct call_chains *chains, const struct access *access)
{
    const frame_number_vector *addresses = call_chains_read(chains, access);
    chain_frames_list(&chains->frames, addresses->items, addresses->count);
    return call_chains_add_frames(chains, &chains->frames.last);
}

/* The share's frames, in the order in which the tree takes them. */
static void list_names(const struct call_chains *chains, const struct chain_share *share,
                       bool callers_first, string_vector *names)
{
    const struct link *links = chains->links.entries;
    names->count = 0;
    uint64_t chain = share->chain;
    for (uint32_t frame = 0; chain; frame++, chain = links[chain - 1].key.callers) {
        if (!share->frame || (callers_first ? frame <= share->frame : frame >= share->frame))
            vector_push(names, links[chain - 1].key.name);
    }
    for (size_t i = 0; callers_first && i < names->count / 2; i++) {
        const char *inner = names->items[i];
        names->items[i] = names->items[names->count - 1 - i];
        names->items[names->count - 1 - i] = inner;
    }
}

static struct call_node *branch_of(struct map *branches, struct call_node *parent, const char *name,
                                   struct arena *arena)
{
    const struct branch_key key = {parent, name};
    struct branch *branch = map_insert(branches, struct branch, &key);
    if (!branch->node) {
        const struct call_node node = {.name = name, .parent = parent};
        branch->node = arena_copy(arena, &node, sizeof(node));
        parent->child_count++;
    }
    return branch->node;
}

static int compare_branches(const void *left, const void *right)
{
    const struct call_node *a = ((const struct branch *)left)->node;
    const struct call_node *b = ((const struct branch *)right)->node;
    return COMPARE(b->through.weight, a->through.weight) ?: strcmp(a->name, b->name);
}

/* Gives every node its children. The map is of no use afterwards. */
static void attach_branches(struct map *branches, struct arena *arena)
{
    if (branches->count)
        qsort(branches->entries, branches->count, sizeof(struct branch), compare_branches);
    map_each (branches, struct branch, branch) {
        struct call_node *parent = branch->key.parent;
        if (!parent->children) {
            parent->children = arena_alloc(arena, parent->child_count * sizeof(struct call_node *));
            parent->child_count = 0;
        }
        parent->children[parent->child_count++] = branch->node;
    }
}

struct call_node *call_chains_merge(const struct call_chains *chains,
                                    const struct chain_share *shares, size_t count,
                                    bool callers_first, struct arena *arena)
{
    struct call_node *root = arena_alloc(arena, sizeof(*root));
    CLEANUP(map_deinit) struct map branches = {0};
    AUTO_VECTOR string_vector names = {0};
    for (const struct chain_share *share = shares; count--; share++) {
        list_names(chains, share, callers_first, &names);
        struct call_node *node = root;
        call_amount_add(&node->through, share->amount);
        vector_each (&names, name) {
            node = branch_of(&branches, node, *name, arena);
            call_amount_add(&node->through, share->amount);
        }
        call_amount_add(&node->ending, share->amount);
    }
    attach_branches(&branches, arena);
    return root;
}
