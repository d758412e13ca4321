#include "measure/collector.h"

#include "base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>

/* With more than this waiting, records stay in the rings, and the kernel counts what it drops. */
enum { LARGEST_BACKLOG = 256 << 20 };

enum { WAKEUPS_AT_ONCE = 64, THREAD_STACK_BYTES = 256 << 10 };

struct collector {
    struct sampler *sampler;
    uint64_t period;
    uint64_t hauled_at;
    int poller; /* of the rings and `stop` */
    int stop;
    int ready; /* wakes the session */
    pthread_t thread;
    bool has_thread;
    bool finished;
    atomic_bool stopping;

    /*
     * The threads share no lock: on a crowded machine, one that was preempted while it held the
     * lock would hold up the other for seconds.
     */
    struct haul *_Atomic arrived; /* the newest first */
    struct haul *waiting;         /* the oldest first; only the caller's thread uses it */
    struct haul *last_waiting;
    atomic_size_t backlog; /* bytes in both */
};

void haul_destroy(struct haul *haul)
{
    if (!haul)
        return;
    buffer_deinit(&haul->records);
    buffer_deinit(&haul->extra);
    vector_deinit(&haul->last_before_overflow);
    buffer_deinit(&haul->trace);
    vector_deinit(&haul->pieces);
    free(haul);
}

static size_t haul_size(const struct haul *haul)
{
    return sizeof(*haul) + haul->records.length + haul->extra.length + haul->trace.length;
}

/* The kernel tells of a loss only with the next record that fits, which may be long in coming. */
static void drain_extra(struct ring *ring, struct haul *haul)
{
    size_t start = haul->extra.length;
    ring_drain(ring, &haul->extra);
    size_t size = haul->extra.length - start;
    if (size < ring_capacity(ring) / 2)
        return;
    struct cursor records = cursor_over(haul->extra.data + start, size);
    const struct perf_event_header *last = NULL;
    size_t largest = 0;
    for (const struct perf_event_header *head; (head = ring_next_record(&records)); last = head)
        largest = MAX(largest, head->size);
    if (last && size + largest >= ring_capacity(ring))
        vector_push(&haul->last_before_overflow, (size_t)((const char *)last - haul->extra.data));
}

static void drain_trace(struct ring *ring, size_t index, struct haul *haul)
{
    size_t start = haul->trace.length;
    uint64_t offset = ring_drain_aux(ring, &haul->trace);
    if (haul->trace.length > start)
        vector_push(&haul->pieces, {index, ring->cpu, offset, start, haul->trace.length - start});
}

static void make_haul(struct collector *collector)
{
    struct haul *haul = must_alloc(1, sizeof(*haul));
    haul->time = collector->hauled_at = clock_now();
    vector_each (&collector->sampler->rings, ring) {
        if (ring->is_extra)
            drain_extra(ring, haul);
        else
            ring_drain(ring, &haul->records);
        if (ring->aux)
            drain_trace(ring, (size_t)(ring - collector->sampler->rings.items), haul);
    }
    collector->backlog += haul_size(haul);
    haul->next = collector->arrived;
    while (!atomic_compare_exchange_weak(&collector->arrived, &haul->next, haul))
        continue;
}

static void *collect(void *argument)
{
    struct collector *collector = argument;
    while (!collector->stopping) {
        struct epoll_event woken[WAKEUPS_AT_ONCE];
        epoll_wait(collector->poller, woken, WAKEUPS_AT_ONCE, (int)(collector->period / NS_PER_MS));
        if (collector->backlog < LARGEST_BACKLOG)
            make_haul(collector);
        eventfd_write(collector->ready, 1);
    }
    return NULL;
}

static struct error *watch(const struct collector *collector, int fd)
{
    struct epoll_event wanted = {.events = EPOLLIN | EPOLLET};
    if (epoll_ctl(collector->poller, EPOLL_CTL_ADD, fd, &wanted) != 0)
        return error_errno(errno, "cannot wait for descriptor %d", fd);
    return NULL;
}

/* The thread inherits the session's blocked signals. */
static bool start_thread(struct collector *collector)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    int errnum = pthread_create(&collector->thread, &attributes, collect, collector);
    pthread_attr_destroy(&attributes);
    return errnum == 0;
}

struct error *collector_create(struct sampler *sampler, uint64_t period, struct session *session,
                               struct collector **created)
{
    struct collector *collector = *created = must_alloc(1, sizeof(*collector));
    collector->sampler = sampler;
    collector->period = period;
    collector->poller = epoll_create1(EPOLL_CLOEXEC);
    collector->stop = eventfd(0, EFD_CLOEXEC);
    collector->ready = eventfd(0, EFD_CLOEXEC);
    if (collector->poller < 0 || collector->stop < 0 || collector->ready < 0)
        return error_errno(errno, "cannot wait for samples");
    TRY(watch(collector, collector->stop));
    vector_each (&sampler->rings, ring)
        TRY(watch(collector, ring->fd));
    collector->has_thread = start_thread(collector);
    if (collector->has_thread)
        return session_watch(session, collector->ready);
    vector_each (&sampler->rings, ring) {
        epoll_ctl(collector->poller, EPOLL_CTL_DEL, ring->fd, NULL);
        TRY(session_watch(session, ring->fd));
    }
    return NULL;
}

static void stop_thread(struct collector *collector)
{
    collector->finished = true;
    if (!collector->has_thread)
        return;
    collector->stopping = true;
    eventfd_write(collector->stop, 1);
    pthread_join(collector->thread, NULL);
    collector->has_thread = false;
}

void collector_finish(struct collector *collector)
{
    stop_thread(collector);
    make_haul(collector);
}

struct haul *collector_take(struct collector *collector)
{
    if (!collector->has_thread && !collector->finished)
        make_haul(collector);
    struct haul *newest = collector->waiting ? NULL : atomic_exchange(&collector->arrived, NULL);
    collector->last_waiting = newest ?: collector->last_waiting;
    for (struct haul *older; newest; newest = older) {
        older = newest->next;
        newest->next = collector->waiting;
        collector->waiting = newest;
    }
    struct haul *haul = collector->waiting;
    if (haul) {
        collector->waiting = haul->next;
        collector->backlog -= haul_size(haul);
    }
    return haul;
}

const struct haul *collector_newest(const struct collector *collector)
{
    const struct haul *arrived = collector->arrived;
    return arrived ?: collector->waiting ? collector->last_waiting : NULL;
}

bool collector_has_room(const struct collector *collector)
{
    return collector->has_thread && collector->backlog < LARGEST_BACKLOG / 4;
}

uint64_t collector_deadline(const struct collector *collector)
{
    if (!collector->has_thread)
        return collector->hauled_at + collector->period;
    return collector->backlog ? 0 : SESSION_NO_DEADLINE;
}

void collector_destroy(struct collector *collector)
{
    if (!collector)
        return;
    stop_thread(collector);
    for (struct haul *haul; (haul = collector_take(collector));)
        haul_destroy(haul);
    close_descriptor(&collector->poller);
    close_descriptor(&collector->stop);
    close_descriptor(&collector->ready);
    free(collector);
}
