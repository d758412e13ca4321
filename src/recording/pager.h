/*
 * Maps the pages of a file just before its reader comes to them, and gives them back behind it.
 * That is a third of the work where samples hold stack dumps, so another thread does it.
 * A zeroed pager has not started. It must not be moved after.
 */
#pragma once

#include "base/cursor.h"

#include <pthread.h>
#include <semaphore.h>

enum { PAGER_STEP = 1 << 22 };

struct pager {
    uint64_t due; /* the position at which to call pager_advance */
    struct cursor file;
    _Atomic uint64_t position;
    uint64_t mapped, dropped; /* up to these offsets */
    bool has_thread;
    _Atomic bool ends;
    sem_t advanced;
    pthread_t thread;
};

/* Pages that were given back stay readable. */
void pager_advance(struct pager *pager, struct cursor file, uint64_t position);

/* Call this before the file is unmapped. */
void pager_deinit(struct pager *pager);
