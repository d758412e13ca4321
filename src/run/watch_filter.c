#include "run/watch_filter.h"

#include "arch/arch.h"
#include "base/clock.h"
#include "measure/watchpoints.h"
#include "replay/line_key.h"
#include "replay/turns.h"
#include "source/side_band.h"
#include "source/source.h"

enum {
    /* A line is watched once it has this many samples, and this part of one thread's time. */
    FEWEST_SAMPLES = 8,
    LEAST_TIME_PERCENT = 1,

    /* What is known of the lines is forgotten this often, to follow the program's phases. */
    MEMORY_NS = 2000000000,

    /* However dear they are, the first probes must be enough to prove turns, with some to spare. */
    FIRST_PROBES = TURN_PROOFS + 2,

    /* Further ones may cost a head start and a part of the run, or else a larger part. */
    HEAD_START_NS = 6000000,
    EARLY_PER_MILLE = 2,
    LATE_PER_MILLE = 7,

    /* The pause after a probe grows with the time since the first, to spread the head start. */
    SHORTEST_PAUSE_NS = 5000000,
    LONGEST_PAUSE_NS = 150000000,

    SPAN_WORDS = PROBE_SPAN / PROBE_WORD,
};

_Static_assert(PROBE_MOST_HITS / PROBE_MOST_THREADS >= WATCH_HIT_CAP, "every hit needs a place");

/* Most lines have one user, and then this is all that is kept. */
struct sampled_line {
    struct line_key key;
    struct probe_thread first_user;
    uint64_t time;
    uint32_t samples;
    uint8_t words;
    bool written;
};

struct shared_line {
    struct line_key key;
    struct probe_thread users[PROBE_MOST_THREADS]; /* the latest first */
    size_t user_count;
    uint64_t time_when_probed;
    bool in_use; /* it was sampled in the latest batch */
};

struct probed_line {
    struct line_key key;
    size_t probes;
    bool fought_over; /* which settles it */
};

/* A probe is ahead of the records, so it waits for them. */
struct waiting_probe {
    uint64_t start;
    struct buffer payload; /* empty once emitted, and if the probe failed */
    struct watch_target targets[PROBE_MOST_THREADS];
    uint64_t slowed_until;
};

struct watch_filter {
    struct record_filter filter;
    struct processes *processes;
    struct map sampled, shared, probed;
    uint64_t first_sample_time, remembers_from;
    uint64_t first_probe_time, pause_end;
    uint64_t spent, last_cost;
    size_t probe_count;
    VECTOR(struct waiting_probe) waiting;
};

static struct watch_filter *watch_of(struct record_filter *filter)
{
    return CONTAINER_OF(filter, struct watch_filter, filter);
}

static void add_user(struct shared_line *line, struct probe_thread user)
{
    size_t at = 0;
    while (at < line->user_count && line->users[at].tid != user.tid)
        at++;
    at = MIN(at, PROBE_MOST_THREADS - 1);
    line->user_count = MAX(line->user_count, at + 1);
    memmove(line->users + 1, line->users, at * sizeof(user));
    line->users[0] = user;
}

static void count_access(struct watch_filter *watch, const struct thread *thread,
                         const struct access *access, bool took_time)
{
    const struct mapping *data = address_space_find(thread->space, access->address);
    struct line_key key = line_key_of(thread->space, data, access->address, PROBE_SPAN);
    uint64_t offset = access->address % PROBE_SPAN;
    struct probe_thread user = {(uint32_t)thread->pid, (uint32_t)thread->tid,
                                access->address - offset};
    struct sampled_line *line = map_insert(&watch->sampled, struct sampled_line, &key);
    if (!line->words)
        line->first_user = user;
    line->words |= (uint8_t)words_of_bytes(offset, MAX(access->size, 1));
    line->written |= access->writes;
    line->samples += took_time;
    line->time += took_time ? access->weight : 0;

    struct shared_line *shared = map_find(&watch->shared, struct shared_line, &key);
    if (!shared && user.tid != line->first_user.tid) {
        shared = map_insert(&watch->shared, struct shared_line, &key);
        add_user(shared, line->first_user);
    }
    if (shared) {
        add_user(shared, user);
        shared->in_use = true;
    }
}

static void count_sample(struct watch_filter *watch, const struct record *record)
{
    const struct sample *sample = &record->sample;
    if (!watch->first_sample_time)
        watch->first_sample_time = watch->remembers_from = sample->time;
    const struct thread *thread =
        processes_thread(watch->processes, (int32_t)sample->pid, (int32_t)sample->tid);
    struct observation seen;
    source_observe(source_of_event(record->event), record, &seen);
    if (seen.is_access && seen.access.address)
        count_access(watch, thread, &seen.access, true);
    for (size_t i = 0; i < seen.nearby_count; i++)
        if (seen.nearby[i].address)
            count_access(watch, thread, &seen.nearby[i], seen.nearby[i].awaited);
}

/* Emits the probes that had begun by `time`, and forgets those that were over. */
static void catch_up(struct watch_filter *watch, uint64_t time)
{
    size_t kept = 0;
    vector_each (&watch->waiting, probe) {
        if (probe->start <= time && probe->payload.length) {
            const struct extension extension = {
                .kind = EXTENSION_WATCH_PROBE,
                .version = WATCH_PROBE_VERSION,
                .size = (uint32_t)probe->payload.length,
                .payload = probe->payload.data,
            };
            const struct record record = record_of_extension(probe->start, extension);
            filter_emit(&watch->filter, &record);
            buffer_deinit(&probe->payload);
        }
        if (probe->start > time || probe->slowed_until >= time)
            watch->waiting.items[kept++] = *probe;
    }
    watch->waiting.count = kept;
}

/* A timer that expires during a hit is delivered right after the access, and would charge it. */
static bool was_slowed(const struct watch_filter *watch, const struct sample *sample)
{
    vector_each (&watch->waiting, probe)
        for (size_t i = 0; i < PROBE_MOST_THREADS; i++) {
            const struct watch_target *target = &probe->targets[i];
            if ((uint32_t)target->tid == sample->tid && target->slowed_from <= sample->time &&
                sample->time < target->slowed_until)
                return true;
        }
    return false;
}

static void pass(struct record_filter *filter, const struct record *record)
{
    struct watch_filter *watch = watch_of(filter);
    catch_up(watch, record->sample.time);
    if (record->type != PERF_RECORD_SAMPLE)
        side_band_apply(watch->processes, record);
    else if (was_slowed(watch, &record->sample))
        return;
    else
        count_sample(watch, record);
    filter_emit(filter, record);
}

/* Spare slots go round the other words, where there may be accesses that no sample showed. */
static uint16_t words_to_watch(uint16_t used, size_t round)
{
    for (size_t word = round * 3; __builtin_popcount(used) < WATCH_SLOTS; word++)
        used |= (uint16_t)(1 << word % SPAN_WORDS);
    return used;
}

static struct watch_target target_of(const struct probe_thread *thread, uint16_t words)
{
    struct watch_target target = {.pid = (pid_t)thread->pid, .tid = (pid_t)thread->tid};
    for (size_t word = 0, slot = 0; word < SPAN_WORDS; word++)
        if (words >> word & 1)
            target.words[slot++] = thread->address + word * PROBE_WORD;
    return target;
}

static void take_result(struct watch_probe *probe, const struct watch_result *result)
{
    probe->armed = (uint32_t)(result->armed - result->start);
    probe->end = (uint32_t)(result->end - result->start);
    probe->hit_count = (uint32_t)MIN(result->hits.count, PROBE_MOST_HITS);
    for (size_t i = 0; i < probe->hit_count; i++) {
        const struct watch_hit *hit = &result->hits.items[i];
        uint64_t time = MAX(hit->time, result->start) - result->start;
        probe->hits[i] = (struct probe_hit){hit->ip, (uint32_t)time, (uint32_t)hit->target};
    }
}

static void probe_line(struct watch_filter *watch, struct shared_line *line)
{
    const struct sampled_line *sampled = map_find(&watch->sampled, struct sampled_line, &line->key);
    struct probed_line *history = map_insert(&watch->probed, struct probed_line, &line->key);
    line->time_when_probed = sampled->time;

    struct watch_probe probe = {.words = words_to_watch(sampled->words, history->probes++)};
    struct waiting_probe waiting = {0};
    for (const struct probe_thread *user = line->users; user < line->users + line->user_count;
         user++)
        if (watch_target_exists((pid_t)user->pid, (pid_t)user->tid)) {
            waiting.targets[probe.thread_count] = target_of(user, probe.words);
            probe.threads[probe.thread_count++] = *user;
        }
    if (probe.thread_count < 2)
        return;

    struct watch_result result;
    /* If perch itself was stopped meanwhile, the times may not fit. */
    if (watchpoints_run(waiting.targets, probe.thread_count, &result) &&
        result.end - result.start <= UINT32_MAX) {
        take_result(&probe, &result);
        watch_probe_encode(&probe, &waiting.payload);
        history->fought_over = probe_shows_fight(&probe);
    }
    vector_deinit(&result.hits);
    watch->spent += watch->last_cost = result.cost;
    watch->probe_count++;
    waiting.start = result.start;
    uint64_t now = waiting.slowed_until = clock_now();
    vector_push(&watch->waiting, waiting);
    watch->first_probe_time = watch->first_probe_time ?: now;
    watch->pause_end =
        now + MIN(SHORTEST_PAUSE_NS + (now - watch->first_probe_time) / 4, LONGEST_PAUSE_NS);
}

/* Of the lines worth watching, the one with the most time since its last probe. */
static struct shared_line *choose_line(struct watch_filter *watch, uint64_t time)
{
    uint64_t least_time = (time - MIN(watch->remembers_from, time)) / 100 * LEAST_TIME_PERCENT;
    struct shared_line *chosen = NULL;
    uint64_t most = 0;
    map_each (&watch->shared, struct shared_line, line) {
        const struct sampled_line *seen =
            map_find(&watch->sampled, struct sampled_line, &line->key);
        const struct probed_line *probed = map_find(&watch->probed, struct probed_line, &line->key);
        /* With more words in use than there are slots, a probe could prove nothing. */
        if (!line->in_use || !seen->written || seen->samples < FEWEST_SAMPLES ||
            seen->time < least_time || __builtin_popcount(seen->words) > WATCH_SLOTS ||
            (probed && probed->fought_over) || seen->time - line->time_when_probed <= most)
            continue;
        most = seen->time - line->time_when_probed;
        chosen = line;
    }
    return chosen;
}

static bool probe_is_due(const struct watch_filter *watch)
{
    uint64_t now = clock_now(), thousandth = (now - watch->first_sample_time) / 1000;
    uint64_t budget =
        MAX(HEAD_START_NS + thousandth * EARLY_PER_MILLE, thousandth * LATE_PER_MILLE);
    return now >= watch->pause_end &&
           (watch->probe_count < FIRST_PROBES || watch->spent + watch->last_cost <= budget);
}

static struct error *advance(struct record_filter *filter, uint64_t time)
{
    struct watch_filter *watch = watch_of(filter);
    catch_up(watch, time);
    struct shared_line *chosen = probe_is_due(watch) ? choose_line(watch, time) : NULL;
    if (chosen)
        probe_line(watch, chosen);
    map_each (&watch->shared, struct shared_line, line)
        line->in_use = false;
    if (time > watch->remembers_from + MEMORY_NS) {
        map_clear(&watch->sampled);
        map_clear(&watch->shared);
        watch->remembers_from = time;
    }
    return NULL;
}

static struct error *finish(struct record_filter *filter, struct notes *notes)
{
    (void)notes;
    catch_up(watch_of(filter), UINT64_MAX);
    return NULL;
}

static void destroy(struct record_filter *filter)
{
    struct watch_filter *watch = watch_of(filter);
    vector_each (&watch->waiting, probe)
        buffer_deinit(&probe->payload);
    vector_deinit(&watch->waiting);
    map_deinit(&watch->sampled);
    map_deinit(&watch->shared);
    map_deinit(&watch->probed);
    processes_destroy(watch->processes);
    free(watch);
}

struct record_filter *watch_filter_create(void)
{
    if (!arch_native()->watches_afterwards)
        return NULL;
    struct watch_filter *watch = must_alloc(1, sizeof(*watch));
    *watch = (struct watch_filter){
        .filter = {.pass = pass, .advance = advance, .finish = finish, .destroy = destroy},
        .processes = processes_create(&(struct symbol_options){.live = true}),
    };
    return &watch->filter;
}
