#include "heap/tracker.h"

#include "heap/allocator.h"
#include "heap/span.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/single_threaded.h>

/*
 * A child gets a copy of the shadow while the copies so far are within this allowance, which grows
 * with time. Otherwise it starts with none, or a large program that forks all the time would do
 * little but copy. A byte takes a nanosecond or two.
 */
enum { FIRST_COPY_BYTES = 32 << 20, NS_PER_COPY_BYTE = 64 };

struct tracker tracker;

/* What a child needs to restore the tracker. */
static struct {
    struct table *_Atomic chunks, *_Atomic sites;
    uint64_t small_key_bits;
    const struct registry *registry;
    uint64_t started;
    uint64_t copied;
} kept;

static struct {
    atomic_bool lock; /* held from before a fork until after it */
    bool is_tracked, copies;
    uint16_t doubtful; /* the first tick in which another thread may have changed the shadow */
    int done[2];       /* a pipe that the child closes when it has its copy */
} forking;

static void activate(void)
{
    tracker.small_key_bits = kept.small_key_bits;
    tracker.now = (const union shadow_entry *)&kept.registry->now;
    tracker.sites = kept.sites;
    tracker.chunks = kept.chunks;
}

static bool create_tables(void)
{
    kept.chunks = table_create();
    kept.sites = table_create();
    if (!kept.chunks || !kept.sites)
        span_report(GAP_NO_MEMORY);
    return kept.chunks && kept.sites;
}

static bool put(struct table *_Atomic *table, uint64_t key, uint64_t value)
{
    bool has_room = table_put(table, key, value);
    if (has_room)
        activate();
    else
        span_report(GAP_NO_MEMORY);
    return has_room;
}

struct chunk *tracker_add_chunk(uint64_t key)
{
    struct chunk *chunk = (struct chunk *)table_get(kept.chunks, key);
    if (chunk)
        return chunk;
    chunk = span_add_chunk(key);
    return chunk && put(&kept.chunks, key, (uintptr_t)chunk) ? chunk : NULL;
}

bool tracker_put_site(uint64_t key, uint64_t value)
{
    return put(&kept.sites, key, value);
}

static void start_tracking(void)
{
    kept.registry = span_register();
    if (!kept.registry)
        return;
    enum tracking_gap gap;
    if (!allocator_is_trackable(&gap)) {
        span_report(gap);
        return;
    }
    if (!span_open() || !create_tables())
        return;
    kept.small_key_bits = chunk_key(0, 0) ^ (allocator_is_glibc() ? 0 : SHADOW_PLACE_BITS);
    kept.started = system_time();
    syscall(SYS_madvise, &tracker, sizeof(tracker), MADV_WIPEONFORK);
    activate();
}

bool tracker_start(void)
{
    static volatile bool has_begun;
    if (has_begun)
        return next.malloc;
    has_begun = true;
    int saved_errno = errno;
    allocator_find();
    /* A sanitizer allocates before its versions of the C library's functions work. */
    if (!allocator_is_sanitizer())
        start_tracking();
    errno = saved_errno;
    return true;
}

static void before_fork(void)
{
    if (!tracker.chunks)
        return;
    int saved_errno = errno;
    lock_take(&forking.lock);
    forking.is_tracked = true;
    forking.doubtful = __libc_single_threaded ? TICK_NEVER : tracker.now->born;
    forking.copies =
        kept.copied < FIRST_COPY_BYTES + (system_time() - kept.started) / NS_PER_COPY_BYTE &&
        syscall(SYS_pipe2, forking.done, O_CLOEXEC) == 0;
    errno = saved_errno;
}

static void end_fork(void)
{
    forking.is_tracked = false;
    lock_release(&forking.lock);
}

/* The parent waits for the child's copy, since its next free would change the original. */
static void after_fork_in_parent(void)
{
    if (!forking.is_tracked)
        return;
    int saved_errno = errno;
    if (forking.copies) {
        system_close(forking.done[1]);
        TEMP_FAILURE_RETRY(syscall(SYS_read, forking.done[0], &(char){0}, 1));
        system_close(forking.done[0]);
        kept.copied += span_used();
    }
    end_fork();
    errno = saved_errno;
}

static void after_fork_in_child(void)
{
    if (!forking.is_tracked)
        return;
    int saved_errno = errno;
    /* Before Linux 4.14, the kernel does not. */
    if (tracker.chunks)
        memset(&tracker, 0, sizeof(tracker));
    if (forking.copies) {
        if (span_inherit(forking.doubtful))
            activate();
        /* A process that another thread spawns meanwhile also holds the pipe. */
        syscall(SYS_write, forking.done[1], "", 1);
        system_close(forking.done[0]);
        system_close(forking.done[1]);
    } else if (span_start_over() && create_tables()) {
        span_report(GAP_NOT_INHERITED);
        activate();
    }
    end_fork();
    errno = saved_errno;
}

/* A program may fork before it allocates. */
__attribute__((constructor)) static void start(void)
{
    int saved_errno = errno;
    tracker_start();
    if (allocator_is_sanitizer())
        start_tracking();
    if (tracker.chunks)
        pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    errno = saved_errno;
}
