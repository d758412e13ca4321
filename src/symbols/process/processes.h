/*
 * process/ keeps the threads, address spaces and stacks of a recording. Give it the recording's
 * events in time order, and it tells which mapping holds an address at that time.
 *
 * Every pointer and string that symbols/ returns stays valid until processes_destroy(), also after
 * its thread has ended or its process has run another program. Nothing here is thread-safe: even a
 * look-up fills caches.
 */
#pragma once

#include "symbols/elf/options.h"
#include "symbols/process/address_space.h"
#include "symbols/process/stacks.h"

NEVER_NULL struct processes *processes_create(const struct symbol_options *options);

/* Accepts NULL. */
void processes_destroy(struct processes *processes);

void processes_map(struct processes *processes, const struct mapping_event *event);

/* A COMM record. With `exec`, the process starts a new, empty address space. */
void processes_rename(struct processes *processes, int32_t pid, int32_t tid, const char *name,
                      bool exec);

/*
 * A FORK record. A new process starts with its parent's mappings, in constant time, unless the
 * record is `synthesized`: written by the recorder for a task that was there before it.
 */
void processes_fork(struct processes *processes, int32_t pid, int32_t tid, int32_t parent_pid,
                    int32_t parent_tid, bool synthesized);

/* An EXIT record. Returns the thread, which stays known, since samples may still follow. */
NEVER_NULL struct thread *processes_exit(struct processes *processes, int32_t pid, int32_t tid);

/* An entry of the recording's table of build ids. A file that has another id is never used. */
void processes_expect_build_id(struct processes *processes, const char *path,
                               const struct build_id *id);

/* Creates the thread if no event has named it. */
NEVER_NULL struct thread *processes_thread(struct processes *processes, int32_t pid, int32_t tid);

/* The current address space of a process, or NULL if none is known. */
struct address_space *processes_space(const struct processes *processes, int32_t pid);
