#include "symbols/process/processes.h"

#include "symbols/process/state.h"

struct thread_entry {
    int32_t key;
    struct thread *thread;
};

struct space_entry {
    int32_t key;
    struct address_space *space;
};

struct processes *processes_create(const struct symbol_options *options)
{
    struct processes *processes = must_alloc(1, sizeof(*processes));
    if (options)
        processes->binaries.options = *options;
    return processes;
}

void processes_destroy(struct processes *processes)
{
    if (!processes)
        return;
    binaries_deinit(&processes->binaries);
    arena_deinit(&processes->forest.arena);
    map_deinit(&processes->threads);
    map_deinit(&processes->spaces);
    map_deinit(&processes->described_lines);
    free(processes);
}

static struct address_space *new_space(struct processes *processes, int32_t pid)
{
    struct address_space *space = arena_alloc(&processes->forest.arena, sizeof(*space));
    space->processes = processes;
    space->version = ++processes->space_versions;
    space->lifetimes = (struct lifetimes){.forest = &processes->forest, .mappings = &space->tree};
    map_insert(&processes->spaces, struct space_entry, &pid)->space = space;
    return space;
}

static void enter_space(struct thread *thread, struct address_space *space)
{
    *thread_state(thread) = (struct thread_state){.thread = *thread};
    thread->space = space;
    if (thread->tid == thread->pid)
        space->main_thread = thread;
}

static struct thread *new_thread(struct processes *processes, int32_t pid, int32_t tid)
{
    struct thread_state *state = arena_alloc(&processes->forest.arena, sizeof(*state));
    state->thread = (struct thread){
        .pid = pid,
        .tid = tid,
        .index = processes->thread_count++,
        .name = tid ? binaries_format(&processes->binaries, ":%d", tid)
                    : intern(&processes->binaries.strings, "swapper"),
    };
    const struct space_entry *entry = map_find(&processes->spaces, struct space_entry, &pid);
    enter_space(&state->thread, entry ? entry->space : new_space(processes, pid));
    map_insert(&processes->threads, struct thread_entry, &tid)->thread = &state->thread;
    return processes->recent[(uint32_t)tid % RECENT_THREADS] = &state->thread;
}

struct thread *processes_thread(struct processes *processes, int32_t pid, int32_t tid)
{
    struct thread **recent = &processes->recent[(uint32_t)tid % RECENT_THREADS];
    if (*recent && (*recent)->tid == tid && (*recent)->pid == pid)
        return *recent;
    const struct thread_entry *entry = map_find(&processes->threads, struct thread_entry, &tid);
    /* The kernel gives -1 for the ids of a task that is nearly gone. */
    if (entry && (entry->thread->pid == pid || pid == -1 || tid == -1))
        return *recent = entry->thread;
    return new_thread(processes, pid, tid);
}

struct address_space *processes_space(const struct processes *processes, int32_t pid)
{
    const struct space_entry *entry = map_find(&processes->spaces, struct space_entry, &pid);
    return entry ? entry->space : NULL;
}

void processes_map(struct processes *processes, const struct mapping_event *event)
{
    if (event->kernel)
        address_space_map_kernel(processes, event);
    else if (event->length && event->start < UINT64_MAX)
        address_space_map(processes_thread(processes, event->pid, event->tid), event);
}

void processes_rename(struct processes *processes, int32_t pid, int32_t tid, const char *name,
                      bool exec)
{
    struct thread *thread = processes_thread(processes, pid, tid);
    thread->name = intern(&processes->binaries.strings, name);
    if (exec)
        enter_space(thread, new_space(processes, pid));
}

void processes_fork(struct processes *processes, int32_t pid, int32_t tid, int32_t parent_pid,
                    int32_t parent_tid, bool synthesized)
{
    if (synthesized) {
        processes_thread(processes, pid, tid);
        return;
    }
    const struct thread *parent = processes_thread(processes, parent_pid, parent_tid);
    if (pid != parent_pid && pid == tid) {
        struct address_space *space = new_space(processes, pid);
        space->tree = mapping_tree_copy(&processes->forest, &parent->space->tree);
        lifetimes_inherit(&space->lifetimes, &parent->space->lifetimes);
        space->program = parent->space->program;
        space->loaded = parent->space->loaded;
        space->thread_library = parent->space->thread_library;
    }
    struct thread *child = new_thread(processes, pid, tid);
    if (parent->name[0] != ':')
        child->name = parent->name;
    if (pid == parent_pid)
        stack_hand_over(parent, child);
}

struct thread *processes_exit(struct processes *processes, int32_t pid, int32_t tid)
{
    struct thread *thread = processes_thread(processes, pid, tid);
    stack_release(thread);
    return thread;
}

void processes_expect_build_id(struct processes *processes, const char *path,
                               const struct build_id *id)
{
    binaries_expect(&processes->binaries, path, id);
}
