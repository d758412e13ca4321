#include "analysis/sharing/bound.h"

#include <inttypes.h>

struct doubts {
    gap_vector list;
    struct arena texts;
    double sum;
};

static void doubts_deinit(struct doubts *doubts)
{
    vector_deinit(&doubts->list);
    arena_deinit(&doubts->texts);
}

static void add_doubt(struct doubts *doubts, double share, const char *cause)
{
    if (share > 0)
        vector_push(&doubts->list, {share, cause});
    doubts->sum += share;
}

/* Of all threads, or of a busy one: two threads that fight must not hide among many that do not. */
static double undecoded_share(const struct access_log *log)
{
    double all = 0, worst = 0;
    vector_each (&log->threads, thread) {
        all += thread->undecoded;
        if (thread->undecoded && thread->weight >= log->busiest_weight / 2)
            worst = fmax(worst, interval_of_proportion(thread->undecoded / thread->weight,
                                                       (double)thread->samples)
                                    .low);
    }
    return all ? fmax(worst, all / log->weight) : 0;
}

static void doubt_undecoded(struct doubts *doubts, const struct access_log *log,
                            const struct undecoded *undecoded)
{
    double share = undecoded_share(log);
    add_doubt(doubts, share,
              arena_format(&doubts->texts,
                           "%.0f%% of the samples of busy threads were not decoded: %s",
                           100 * share, undecoded_reason(undecoded)));
}

static void doubt_parallelism(struct doubts *doubts, const struct access_log *log,
                              const struct parallelism *parallelism, bool found)
{
    if (parallelism->follows_switches) {
        double denied = parallelism_denied(parallelism);
        add_doubt(doubts, denied > MOST_DENIED ? denied : 0,
                  arena_format(&doubts->texts,
                               "for %.0f%% of the time, a thread ran alone although another wanted "
                               "to run, and only threads that run at once can contend: give the "
                               "program two or more idle CPUs",
                               100 * denied));
        return;
    }
    size_t threads = 0;
    vector_each (&log->threads, thread)
        threads += thread->samples > 0;
    if (threads > 1 && !log->many_cpus && !found)
        add_doubt(doubts, 1, "every sample is of one CPU, and there threads cannot contend");
}

static void doubt_loads(struct doubts *doubts, const struct access_log *log)
{
    if (log->source->sees_caches && log->loads < FIRM_SAMPLES)
        add_doubt(doubts, 1,
                  arena_format(&doubts->texts,
                               "too few sampled loads (%" PRIu64
                               " of the %d needed): let the program run longer",
                               log->loads, FIRM_SAMPLES));
}

static bool has_threads(const struct access_log *log)
{
    vector_each (&log->threads, totals)
        if (totals->thread && totals->thread->tid != totals->thread->pid)
            return true;
    return false;
}

/* Contention is inferred from pairs of timed samples, so a little of it may not show. */
static void doubt_timed_samples(struct doubts *doubts, const struct access_log *log)
{
    const uint64_t needed = (uint64_t)round(SAMPLES_TO_SHOW / CLEAN_BOUND);
    if (log->imprecise)
        add_doubt(doubts, 1,
                  "the CPU's interrupts did not land by the instruction that waited, so a "
                  "contended line may have gone unseen");
    if (log->samples < needed)
        add_doubt(doubts, 1,
                  arena_format(&doubts->texts,
                               "too few samples (%" PRIu64 " of the %" PRIu64
                               " needed): let the program run longer",
                               log->samples, needed));
    else if (log->parallel_samples < needed && log->weight < BRIEF_RUN_NS && has_threads(log))
        add_doubt(
            doubts, 1,
            "the threads hardly ran at once before they were done: let the program run longer");
    else
        add_doubt(doubts, SAMPLES_TO_SHOW / (double)log->samples,
                  arena_format(&doubts->texts,
                               "there are only %" PRIu64 " samples: let the program run longer",
                               log->samples));
}

/* These say nothing about the findings, only about what else there may be. */
static void doubt_the_rest(struct doubts *doubts, const struct selection *selection)
{
    struct arena *texts = &doubts->texts;
    add_doubt(doubts, selection->scattered,
              arena_format(texts,
                           "up to %.0f%% of the samples are at lines that pass between threads, "
                           "each with too few of "
                           "them to be judged: let the program run longer, or see their variables "
                           "with `perch mem`",
                           100 * fmin(1, selection->scattered)));
    add_doubt(doubts, selection->unresolved,
              arena_format(texts,
                           "up to %.0f%% of the time is spent on memory that threads use side by "
                           "side, and that is "
                           "too large for so few samples to show shared lines: let the program run "
                           "longer, or raise -F",
                           100 * selection->unresolved));
    add_doubt(doubts, selection->passed_around,
              arena_format(texts,
                           "%.0f%% of the time is spent on memory that several threads write all "
                           "over, and the samples cannot tell whether they "
                           "fight over it or hand it on: `perch mem` names the memory, and "
                           "--confirm measures the cost",
                           100 * fmin(1, selection->passed_around)));
    add_doubt(doubts, selection->housekeeping,
              arena_format(texts,
                           "%.0f%% of the time goes to contention in the language's runtime, as it "
                           "collects garbage or warms up: let the program run longer, or allocate "
                           "less",
                           100 * fmin(1, selection->housekeeping)));
    add_doubt(doubts, selection->kept_apart,
              "threads that share a line took turns on a CPU, so they could "
              "not contend: give the program more idle CPUs");
}

static int largest_first(const void *a, const void *b)
{
    return COMPARE(((const struct gap *)b)->share, ((const struct gap *)a)->share);
}

/* A cause is left out if it is small beside the largest. */
static void warn_of_doubts(const struct doubts *doubts, struct notes *warnings)
{
    vector_each (&doubts->list, doubt)
        if (doubt->share >= fmin(CLEAN_BOUND, doubts->list.items->share / 2))
            notes_add(warnings, "%s", doubt->cause);
}

static void warn_of_rough_findings(const struct access_log *log, struct contention *contention)
{
    struct notes *warnings = &contention->warnings;
    if (!log->source->sees_caches) {
        const struct contended_line *worst = contention->lines.items;
        if (worst->samples < FIRM_SAMPLES)
            notes_add(warnings,
                      "the worst line has only %.0f contended samples, so its verdict is rough: "
                      "let the program run longer",
                      worst->samples);
        /* Turns leave room for only one thread at the line. */
        if (worst->may_be_turns && worst->share * contention->parallelism < 1)
            notes_add(warnings, "no watchpoint saw a fight over the worst line, and threads that "
                                "only take short turns at it give the same samples: let the "
                                "program run longer, or measure the cost with --confirm");
        return;
    }
    if (log->hitms + log->peers < FIRM_SAMPLES)
        notes_add(warnings,
                  "only %" PRIu64
                  " sampled loads came from another core's cache, so shares and verdicts are rough",
                  log->hitms + log->peers);
    if (!log->stores)
        notes_add(warnings, "no store was sampled, so only locked instructions count as writes");
}

void bound_conclude(const struct access_log *log, const struct parallelism *parallelism,
                    const gap_vector *gaps, const struct selection *selection,
                    struct contention *contention)
{
    CLEANUP(doubts_deinit) struct doubts doubts = {0};
    bool found = contention->lines.count;
    double denied = parallelism_denied(parallelism);
    vector_each (gaps, gap)
        add_doubt(&doubts, gap->share, gap->cause);
    doubt_loads(&doubts, log);
    doubt_undecoded(&doubts, log, &contention->undecoded_at);
    doubt_parallelism(&doubts, log, parallelism, found);
    vector_each (&contention->lines, line)
        line->interval.high =
            fmin(1, line->interval.high + doubts.sum + (denied > MOST_DENIED ? 0 : denied));
    if (!log->source->sees_caches)
        doubt_timed_samples(&doubts, log);
    doubt_the_rest(&doubts, selection);

    vector_sort(&doubts.list, largest_first);
    contention->bound = fmin(1, doubts.sum);
    contention->bound_cause = doubts.list.count ? must_strdup(doubts.list.items->cause) : NULL;
    bool conclusive = contention->bound <= CLEAN_BOUND;
    contention->status = found        ? CONTENTION_FOUND
                         : conclusive ? CONTENTION_CLEAN
                                      : CONTENTION_INCONCLUSIVE;
    if (!conclusive)
        warn_of_doubts(&doubts, &contention->warnings);
    if (conclusive && parallelism->waiting > parallelism->running / 2)
        notes_add(&contention->warnings,
                  "%.1f threads waited for a CPU on average: with more CPUs, there may be more "
                  "contention",
                  parallelism->waiting / parallelism->busy);
    if (found)
        warn_of_rough_findings(log, contention);
}
