/* The data behind the handles of process/. Private to symbols/. */
#pragma once

#include "symbols/elf/binary.h"
#include "symbols/process/lifetimes.h"
#include "symbols/process/thread.h"

enum { RECENT_MAPPINGS = 64, RECENT_THREADS = 1 << 14, RECENT_PLACES = 1 << 11 };

/* What unwinding needs to know about an address. */
struct unwind_place {
    uint64_t address;
    uint64_t space_version;
    const struct mapping *code;
    const struct unwind_rules *rules;
};

struct address_space {
    struct processes *processes;
    struct mapping_tree tree;
    uint64_t version; /* changes with the tree, and is no other space's */
    const struct mapping_node *recent[RECENT_MAPPINGS];
    struct lifetimes lifetimes;
    const struct thread *main_thread;
    const struct mapping *program;        /* the code of the executable */
    const struct mapping *thread_library; /* the code of the library that starts threads */
    struct loaded_file *loaded;           /* the latest */
    struct runtime *runtime;              /* NULL without a virtual machine */
};

struct stack {
    uint64_t start;
    uint64_t end;
    const struct address_space *space;
    const struct thread *user; /* NULL if not known */
    bool is_passed_around;     /* several living threads used it, as with coroutines */
};

struct thread_state {
    struct thread thread;
    const struct mapping *spare_stack; /* its latest mapping that may be a new thread's stack */
    uint64_t stack_low; /* if not 0, the stack is known to reach from here to `stack_end` */
    uint64_t stack_end;
    uint64_t stack_top; /* exact, and 0 if the stack's own end is not known */
    uint64_t thread_pointer;
};

struct processes {
    struct binaries binaries;
    struct mapping_forest forest;
    struct mapping_tree kernel;
    const struct mapping *kernel_image;
    struct map threads;         /* by thread id */
    struct map spaces;          /* by process id */
    struct map described_lines; /* of the heaps of virtual machines */
    uint32_t thread_count;
    struct thread *recent[RECENT_THREADS]; /* spares most samples a search of `threads` */
    uint64_t space_versions;
    struct unwind_place recent_places[RECENT_PLACES];
};

static inline struct thread_state *thread_state(const struct thread *thread)
{
    return CONTAINER_OF(thread, struct thread_state, thread);
}
