#include "symbols/process/address_space.h"

#include "symbols/elf/jit_symbols.h"
#include "symbols/language/table.h"
#include "symbols/process/loaded_files.h"
#include "symbols/process/runtime_types.h"
#include "symbols/process/state.h"

#include <sys/mman.h>

/* A reservation with more than this left below its usable part is no thread's stack. */
enum { MAX_GUARD_SIZE = 1 << 20 };

/* The kernel starts the brk heap at a random place, up to this far above the program. */
enum { MAX_HEAP_GAP = 1 << 30 };

static const struct {
    const char *prefix;
    enum mapping_kind kind;
} special_paths[] = {
    {"//anon", MAPPING_ANONYMOUS},
    {"/dev/zero", MAPPING_ANONYMOUS},
    {"/anon_hugepage", MAPPING_ANONYMOUS},
    {"/SYSV", MAPPING_ANONYMOUS},
    {"/memfd:", MAPPING_ANONYMOUS},
    {"[heap]", MAPPING_HEAP},
    {"[stack]", MAPPING_STACK},
    {"[vdso]", MAPPING_VDSO},
    {"[", MAPPING_ANONYMOUS},
};

static enum mapping_kind kind_of(const char *path)
{
    for (size_t i = 0; i < ARRAY_LENGTH(special_paths); i++)
        if (starts_with(path, special_paths[i].prefix))
            return special_paths[i].kind;
    return *path ? MAPPING_FILE : MAPPING_ANONYMOUS;
}

static void set_path(struct binaries *binaries, struct mapping *mapping, const char *path)
{
    mapping->path = intern(&binaries->strings, path);
    mapping->name = intern(&binaries->strings, path[0] == '[' ? path : basename(path));
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is known as "[snd_pcm]". */
static const char *module_name(struct binaries *binaries, const char *file)
{
    const char *extension = strstr(file, ".ko");
    if (!extension)
        return file;
    AUTO_FREE char *name = must_format("[%.*s]", (int)(extension - file), file);
    for (char *dash = name; (dash = strchr(dash, '-'));)
        *dash = '_';
    return intern(&binaries->strings, name);
}

static struct mapping *new_mapping(struct processes *processes, const struct mapping_event *event)
{
    struct mapping *mapping = arena_alloc(&processes->forest.arena, sizeof(*mapping));
    *mapping = (struct mapping){
        .start = event->start,
        .end = event->start + MIN(event->length, UINT64_MAX - event->start),
        .offset = event->offset,
        .device = event->device,
        .inode = event->inode,
        .shared = event->flags & MAP_SHARED,
        .writable = event->protection & PROT_WRITE,
        .executable = event->protection & PROT_EXEC,
        .accessible = event->protection != PROT_NONE,
    };
    return mapping;
}

static struct binary *binary_for(struct binaries *binaries, enum binary_kind kind,
                                 const struct mapping *mapping, const struct mapping_event *event)
{
    struct binary_origin origin = {
        .path = mapping->path,
        .name = mapping->name,
        .start = mapping->start,
        .end = mapping->end,
        .offset = mapping->offset,
        .inode = mapping->inode,
    };
    return binaries_add(binaries, kind, &origin, &event->build_id, event->pid);
}

void address_space_map_kernel(struct processes *processes, const struct mapping_event *event)
{
    struct mapping *mapping = new_mapping(processes, event);
    struct binaries *binaries = &processes->binaries;
    bool is_image = starts_with(event->path, KERNEL_PATH);
    set_path(binaries, mapping, is_image ? KERNEL_PATH : event->path);
    mapping->name = module_name(binaries, mapping->name);
    mapping->kind = MAPPING_KERNEL;
    if (is_image && !mapping->start) {
        /* Old recorders start at 0, and so do those that may not see kernel addresses. */
        mapping->start = event->offset ? event->offset : UINT64_C(1) << 63;
        mapping->end = UINT64_MAX;
    }
    if (mapping->start >= mapping->end)
        return;
    mapping->binary =
        binary_for(binaries, is_image ? BINARY_KERNEL : BINARY_MODULE, mapping, event);
    if (is_image) {
        /* The event is named after a symbol, and its offset is that symbol's address. */
        binaries->kernel = mapping->binary;
        binaries->kernel_anchor = intern(&binaries->strings, event->path + strlen(KERNEL_PATH));
        processes->kernel_image = mapping;
    }
    mapping_tree_insert(&processes->forest, &processes->kernel, mapping);
}

/* Learns from what lies just below new private memory whether it may be a .bss or a stack. */
static void look_below(const struct address_space *space, struct mapping *mapping)
{
    const struct mapping_node *node = mapping_tree_floor(&space->tree, mapping->start - 1);
    if (!node || node->end < mapping->start)
        return;
    const struct mapping *below = node->mapping;
    mapping->follows = below->follows;
    /*
     * A .bss starts where its file's last segment ends. A file that reaches further was unmapped,
     * and so may one be that was only there to be read.
     */
    if (below->kind == MAPPING_FILE && below->end == mapping->start &&
        (below->writable || below->offset))
        mapping->follows = below;
    if (below->kind == MAPPING_ANONYMOUS && !below->accessible && below->end > mapping->start &&
        mapping->start - below->start <= MAX_GUARD_SIZE)
        mapping->guarded_end = MIN(below->end, mapping->end);
}

/* The event of the first brk() does not say "[heap]". But nothing else lies alone in that place. */
static bool is_first_heap(const struct address_space *space, const struct mapping *mapping)
{
    const struct mapping_node *node =
        mapping_tree_floor(&space->tree, mapping->start + MAX_HEAP_GAP);
    const struct mapping *below = node ? node->mapping->follows ?: node->mapping : NULL;
    return below && space->program && below->binary == space->program->binary &&
           mapping->writable && !mapping->executable && node->end < mapping->start &&
           mapping->start - node->end <= MAX_HEAP_GAP;
}

static void place_private_memory(struct thread *thread, struct mapping *mapping)
{
    struct address_space *space = thread->space;
    if (same_text(mapping->path, "//anon") && is_first_heap(space, mapping))
        mapping->kind = MAPPING_HEAP;
    look_below(space, mapping);
    if (mapping->guarded_end)
        thread_state(thread)->spare_stack = mapping;

    /* A stack in use may merge with new memory above it. */
    const struct mapping *old = address_space_find(space, mapping->start);
    if (old && old->stack && old->stack->user && old->start == mapping->start)
        mapping->stack = old->stack;
}

static void insert(struct address_space *space, const struct mapping *mapping)
{
    mapping_tree_insert(&space->processes->forest, &space->tree, mapping);
    memset(space->recent, 0, sizeof(space->recent));
    space->version = ++space->processes->space_versions;
}

struct mapping *address_space_renew(struct address_space *space, const struct mapping *mapping,
                                    uint64_t start, uint64_t end)
{
    struct mapping *copy = arena_copy(&space->processes->forest.arena, mapping, sizeof(*mapping));
    copy->offset = mapping_file_offset(mapping, start);
    copy->start = start;
    copy->end = end;
    insert(space, copy);
    return copy;
}

static void attach_binary(struct address_space *space, struct mapping *mapping,
                          const struct mapping_event *event)
{
    struct binaries *binaries = &space->processes->binaries;
    /* .NET runs its code from a file in memory, which it maps once more for writing. */
    bool is_generated = (mapping->kind == MAPPING_ANONYMOUS && *event->path != '[') ||
                        starts_with(event->path, "/memfd:doublemapper");
    if (mapping->executable && is_generated) {
        mapping->path = binaries_format(binaries, "/tmp/perf-%d.map", event->pid);
        mapping->name = binaries_format(binaries, "[JIT] tid %d", event->pid);
        mapping->binary = binary_for(binaries, BINARY_JIT, mapping, event);
    } else if (mapping->kind == MAPPING_FILE) {
        if (mapping->executable)
            jit_note_file(binaries, event->pid, mapping->path, mapping->name);
        mapping->binary = binary_for(binaries, BINARY_FILE, mapping, event);
    } else if (mapping->kind == MAPPING_VDSO) {
        mapping->binary = binary_for(binaries, BINARY_VDSO, mapping, event);
    }
}

static void note_virtual_machine(struct address_space *space, const struct mapping *code)
{
    const struct managed_language *language = managed_language_of(code->name);
    if (!language || space->runtime)
        return;
    space->runtime = arena_alloc(&space->processes->forest.arena, sizeof(*space->runtime));
    *space->runtime = (struct runtime){.language = language, .machine = code};
}

static void remember_role(struct address_space *space, const struct mapping *code)
{
    note_virtual_machine(space, code);
    loaded_files_add(space, code);
    if (!space->program)
        space->program = space->thread_library = code;
    else if (starts_with(code->name, "libc.so"))
        space->thread_library = code;
}

void address_space_map(struct thread *thread, const struct mapping_event *event)
{
    struct address_space *space = thread->space;
    struct mapping *mapping = new_mapping(space->processes, event);
    set_path(&space->processes->binaries, mapping, event->path);
    mapping->kind = kind_of(event->path);
    attach_binary(space, mapping, event);
    if (mapping->kind == MAPPING_FILE && mapping->executable)
        remember_role(space, mapping);
    if (mapping->kind != MAPPING_FILE && !mapping->shared)
        place_private_memory(thread, mapping);
    lifetimes_map(&space->lifetimes, thread, mapping);
    insert(space, mapping);
}

static bool node_holds(const struct mapping_node *node, uint64_t address)
{
    return node && address - node->start < node->end - node->start;
}

const struct mapping *address_space_find(struct address_space *space, uint64_t address)
{
    /* A program's code and data are often within a few pages, so the hash takes every page bit. */
    uint64_t hash = (address >> 12) * UINT64_C(0x9e3779b97f4a7c15);
    const struct mapping_node **recent = &space->recent[(hash >> 32) % RECENT_MAPPINGS];
    if (node_holds(*recent, address))
        return (*recent)->mapping;
    const struct mapping_node *node = mapping_tree_floor(&space->tree, address);
    if (node_holds(node, address)) {
        *recent = node;
        return node->mapping;
    }
    node = mapping_tree_floor(&space->processes->kernel, address);
    return node_holds(node, address) ? node->mapping : NULL;
}

uint64_t address_space_version(const struct address_space *space)
{
    return space->version;
}

uint32_t thread_saw_access(const struct thread *thread, const struct mapping *data,
                           uint64_t address)
{
    bool is_private = data && !data->shared && data->kind != MAPPING_KERNEL;
    return is_private ? lifetimes_use(&thread->space->lifetimes, thread, address) : 0;
}

const struct mapping *address_space_image_below(const struct address_space *space, uint64_t address)
{
    const struct mapping *kernel = space->processes->kernel_image;
    if (kernel && address >= kernel->start)
        return kernel;
    const struct mapping_node *node = mapping_tree_floor(&space->tree, address);
    return node && node->mapping->kind == MAPPING_FILE ? node->mapping : NULL;
}
