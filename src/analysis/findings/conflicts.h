/*
 * Who uses each piece of data on a contended line, and which pieces would gain from being on
 * different lines.
 */
#pragma once

#include "analysis/findings/finding.h"

/* A field. Without DWARF, or where all false sharing lies within one, the bytes of an access. */
struct data_piece {
    const struct finding_access *access; /* the first access to it */
    const struct thread *writer;         /* one thread that writes it, or NULL */
    bool many_writers;
    bool shared;     /* more than one thread uses it */
    bool is_updated; /* a place that writes it also reads it, as for a counter */
};

struct conflicts {
    struct data_piece *pieces; /* by offset */
    size_t count;
    double *
        stalls; /* for each two pieces, the false sharing between them; for one, its true sharing */

    /* The worst pair: the two pieces that gain most from being parted, or NULL. */
    const struct data_piece *low;
    const struct data_piece *high;
};

void conflicts_init(struct conflicts *conflicts, const struct finding *finding);
void conflicts_deinit(struct conflicts *conflicts);

/* Whether parting the two gains enough to matter beside the worst pair. */
bool conflicts_between(const struct conflicts *conflicts, const struct data_piece *a,
                       const struct data_piece *b);

/* Whether parting data gains more than sharing less would. The verdict decides, unless mixed. */
bool conflicts_favour_parting(const struct conflicts *conflicts, enum verdict verdict);

/* The piece that loses most to true sharing, of the written ones if there are any. */
const struct data_piece *conflicts_most_shared(const struct conflicts *conflicts);

/* Whether one thread alone uses several pieces of this name that lie `distance` or more apart. */
bool conflicts_has_runs(const struct conflicts *conflicts, const char *variable, uint64_t distance);
