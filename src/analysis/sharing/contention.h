/*
 * What the sharing engine found in a recording, as addresses and counts, whichever source sampled
 * it. Nothing here is named yet. The handles last as long as the replay that gave them.
 */
#pragma once

#include "analysis/names/stack_set.h"
#include "analysis/sharing/interval.h"
#include "analysis/time_spent.h"
#include "analysis/undecoded.h"
#include "base/arena.h"
#include "base/notes.h"
#include "source/source.h"

enum { CONTENTION_MAX_SLICES = 64 };

enum contention_status {
    CONTENTION_CLEAN,
    CONTENTION_FOUND,
    CONTENTION_INCONCLUSIVE, /* nothing was found, and a warning says why that means little */
};

enum verdict { VERDICT_UNKNOWN, VERDICT_FALSE_SHARING, VERDICT_TRUE_SHARING, VERDICT_MIXED };

/* What one instruction of one thread did to some bytes of a line. */
struct line_access {
    /* The code and the data of the first that was sampled. Threads share it, so it names none. */
    const struct access *first;
    const struct thread *thread;

    /* Samples that saw the access. One that updates memory counts as both. */
    uint64_t reads;
    uint64_t writes;
};

/* The stack of samples that saw an access, which may have been at another instruction. */
struct line_stack {
    const struct access *access;
    const struct stack_node *stack;
    uint64_t samples;
};

/*
 * How long accesses at one offset of a line waited because of those at another, in any unit. That
 * is false sharing, and parting the two would end it. Equal offsets stand for true sharing.
 */
struct byte_stall {
    struct byte_pair {
        uint32_t offset;
        uint32_t cause;
    } key;
    double weight;
};

typedef VECTOR(struct byte_stall) byte_stall_vector;

/* One line, or with a `span` above 1 an object, for which a typical line stands. */
struct contended_line {
    uint64_t address; /* in one of the processes that touch it */
    uint64_t span;
    enum verdict verdict;
    bool may_be_false;        /* the evidence allows a verdict of false or mixed sharing */
    bool may_be_turns;        /* short turns would give the same samples */
    double share;             /* of all sampled time, or of all HITMs */
    struct interval interval; /* of the share; whatever perch did not see raises its upper end */
    uint64_t hitm;            /* only from a source that sees the caches */
    double samples;           /* that the share rests on */
    VECTOR(struct line_access) accesses; /* by offset, then by thread */
    VECTOR(struct line_stack) stacks;
    byte_stall_vector stalls;

    /* The share within each slice of the run. */
    double timeline[CONTENTION_MAX_SLICES];
};

/* A zeroed one is empty. */
struct contention {
    enum contention_status status;
    const struct source *source;
    uint32_t line_size;
    uint64_t samples;
    uint64_t lost;
    double undecoded; /* the share of samples whose access stayed unknown; NAN if not measured */
    struct undecoded undecoded_at;
    double parallelism; /* threads on a CPU, averaged over the time that any was; or NAN */
    struct time_spent time;

    /* The largest share that contention outside the findings can have, and the main reason. */
    double bound;
    char *bound_cause;

    size_t slice_count; /* 0 if there is no timeline */
    uint64_t slice_ns;
    VECTOR(struct contended_line) lines; /* worst first */
    struct arena first_accesses;
    struct stack_set stacks;
    struct notes warnings;
};

void contended_line_deinit(struct contended_line *line);
void contention_deinit(struct contention *contention);
