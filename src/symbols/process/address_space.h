/* The mappings of one process. An mmap event adds one, and an address finds it. */
#pragma once

#include "symbols/elf/build_id.h"
#include "symbols/process/mapping.h"
#include "symbols/process/thread.h"

struct processes;

struct mapping_event {
    int32_t pid;
    int32_t tid;
    bool kernel; /* the record's CPU mode is the kernel's */
    uint64_t start;
    uint64_t length;
    uint64_t offset;
    uint64_t device; /* any encoding of major and minor */
    uint64_t inode;
    uint32_t protection; /* PROT_*. For an old MMAP record: read and exec, or read and write */
    uint32_t flags;      /* MAP_* */
    struct build_id build_id;
    const char *path;
};

/* The mapping that holds the address now, the kernel's included, or NULL. Made for every sample. */
const struct mapping *address_space_find(struct address_space *space, uint64_t address);

/* It changes with the process's own mappings, is no other space's, and is never 0. */
uint64_t address_space_version(const struct address_space *space);

/*
 * The lifetime of the memory that a thread has just accessed, whose mapping `data` may be NULL.
 * Give it every access, in time order. Shared memory is known by its file, and has the lifetime 0.
 */
uint32_t thread_saw_access(const struct thread *thread, const struct mapping *data,
                           uint64_t address);

/* The rest is private to symbols/. */

/* The kernel's mappings are part of every address space. */
void address_space_map_kernel(struct processes *processes, const struct mapping_event *event);

/* Adds a mapping to the address space of the thread that made it. */
void address_space_map(struct thread *thread, const struct mapping_event *event);

/* Makes a copy of the mapping visible from `start` to `end`, and returns the copy. */
struct mapping *address_space_renew(struct address_space *space, const struct mapping *mapping,
                                    uint64_t start, uint64_t end);

/*
 * For an address that no mapping holds, the file or kernel mapping below it. A recording may have
 * no events for data, and the kernel's event covers its code alone.
 */
const struct mapping *address_space_image_below(const struct address_space *space,
                                                uint64_t address);
