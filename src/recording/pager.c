#include "recording/pager.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum { FAULT_AROUND_BYTES = 1 << 16 }; /* what the kernel maps for one fault */

static void drop_behind(struct pager *pager)
{
    for (; pager->dropped + 2 * (uint64_t)PAGER_STEP <= pager->position;
         pager->dropped += PAGER_STEP)
        madvise((void *)(pager->file.at + pager->dropped), PAGER_STEP, MADV_DONTNEED);
}

static void map_ahead(struct pager *pager)
{
    uint64_t position = pager->position;
    uint64_t end = MIN(position + 2 * (uint64_t)PAGER_STEP, cursor_left(&pager->file));
    for (pager->mapped = MAX(pager->mapped, position); pager->mapped < end;
         pager->mapped += FAULT_AROUND_BYTES)
        (void)*(const volatile uint8_t *)(pager->file.at + pager->mapped);
}

static void *follow_reader(void *data)
{
    struct pager *pager = data;
    while (!TEMP_FAILURE_RETRY(sem_wait(&pager->advanced)) && !pager->ends) {
        map_ahead(pager);
        drop_behind(pager);
    }
    return NULL;
}

void pager_advance(struct pager *pager, struct cursor file, uint64_t position)
{
    if (!pager->due) {
        pager->file = file;
        pager->has_thread = cursor_left(&file) > 2 * (size_t)PAGER_STEP &&
                            !sem_init(&pager->advanced, 0, 0) &&
                            !pthread_create(&pager->thread, NULL, follow_reader, pager);
    }
    pager->position = position;
    pager->due = position + PAGER_STEP;
    if (pager->has_thread)
        sem_post(&pager->advanced);
    else
        drop_behind(pager);
}

void pager_deinit(struct pager *pager)
{
    if (!pager->has_thread)
        return;
    pager->ends = true;
    sem_post(&pager->advanced);
    pthread_join(pager->thread, NULL);
    sem_destroy(&pager->advanced);
}
