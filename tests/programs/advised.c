/* False sharing in several layouts, of which the argument picks one. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

struct counter {
    atomic_long packets;
};

_Alignas(64) struct {
    struct counter rx;
    struct counter tx;
} link;

struct worker {
    atomic_long done;
};

_Alignas(64) atomic_long counts[2];

/* Far more than a test waits for. */
#define ROUNDS 30000000000

static void *count(void *counter)
{
    for (long i = 0; i < ROUNDS; i++)
        ++*(atomic_long *)counter;
    return NULL;
}

static void *work(void *argument)
{
    struct worker *worker = argument;
    for (long i = 0; i < ROUNDS; i++)
        worker->done++;
    return NULL;
}

static int race(void *(*job)(void *), void *first, void *second)
{
    pthread_t other;
    pthread_create(&other, NULL, job, first);
    job(second);
    return pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "members") == 0)
        return race(count, &link.rx, &link.tx);
    if (argc > 1 && strcmp(argv[1], "elements") == 0)
        return race(count, &counts[0], &counts[1]);
    size_t size = 2 * sizeof(struct worker);
    struct worker *workers = memset(malloc(size), 0, size);
    return race(work, &workers[0], &workers[1]);
}
