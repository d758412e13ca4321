#include "replay/watches.h"

#include "replay/turns.h"

enum { RECENT_USES = 1 << 15, LONGEST_LINE = 64 * PROBE_WORD };

struct timed_line {
    struct line_key key;
    uint64_t time;
};

struct recent_use {
    struct line_key key;
    struct line_use use;
};

struct watched_line {
    struct line_key key;
    uint32_t users[PROBE_MOST_THREADS]; /* those of the latest probe */
    size_t user_count;
    struct turn_evidence evidence;
};

struct scheduled_thread {
    uint32_t key; /* its id */
    const struct thread *thread;
    bool running;
    uint64_t since;
};

/* A probe's record comes at its start, and the switches that it depends on follow. */
struct running_probe {
    struct watch_probe probe;
    struct line_key key;
    struct seen_turn turn;
    bool has_turn;
    size_t next_hit;

    /* A bit for each of the probe's threads. */
    unsigned running;
    unsigned settled;   /* on its CPU since well before the probe */
    unsigned displaced; /* off its CPU from just before the probe until all were armed */

    VECTOR(struct line_use) samples; /* of its threads, since the last switch */
};

static void drop_probe(struct watches *watches)
{
    if (watches->probe)
        vector_deinit(&watches->probe->samples);
    free(TAKE(watches->probe));
}

void watches_deinit(struct watches *watches)
{
    drop_probe(watches);
    map_each (&watches->watched, struct watched_line, line)
        turn_evidence_deinit(&line->evidence);
    map_deinit(&watches->watched);
    map_deinit(&watches->lines);
    map_deinit(&watches->threads);
    vector_deinit(&watches->recent);
}

static struct turn_evidence *probed_evidence(const struct watches *watches)
{
    return &map_find(&watches->watched, struct watched_line, &watches->probe->key)->evidence;
}

/* The hits from `first` to `last` are one thread's, and no watched thread switched meanwhile. */
static void take_turn(struct watches *watches, const struct probe_hit *first,
                      const struct probe_hit *last)
{
    struct running_probe *now = watches->probe;
    unsigned holder = 1U << first->thread, others = now->running & ~holder;
    if (now->has_turn || !(now->running & holder) || !others)
        return;
    unsigned stopped_first = now->displaced | (now->settled & (holder - 1));
    now->has_turn = true;
    now->turn.running = now->running;
    now->turn.in_step = now->settled & holder && !(others & ~stopped_first);

    struct turn_evidence *evidence = probed_evidence(watches);
    vector_push(&evidence->turns, now->turn);
    /* Early in the turn, the others may still be at work of their own. */
    uint64_t from = now->turn.time + first->time + (last->time - first->time) / 4;
    vector_each (&now->samples, sample)
        if (sample->tid != now->turn.tids[first->thread] && sample->time >= from &&
            sample->time <= now->turn.time + last->time)
            map_insert(&evidence->waiting_code, struct code_place, &sample->ip);
}

/* Looks for a turn among the hits from the last switch up to `time`. */
static void take_hits_until(struct watches *watches, uint64_t time)
{
    struct running_probe *now = watches->probe;
    const struct probe_hit *hits = now->probe.hits;
    size_t end = now->next_hit, first = end;
    while (end < now->probe.hit_count && now->turn.time + hits[end].time < time)
        end++;
    for (size_t i = first; i < end; i++) {
        if (hits[i].time < now->probe.armed) {
            first = i + 1;
        } else if (i + 1 == end || hits[i + 1].thread != hits[i].thread) {
            if (i + 1 - first >= TURN_HITS)
                take_turn(watches, &hits[first], &hits[i]);
            first = i + 1;
        }
    }
    now->next_hit = end;
    now->samples.count = 0;
}

static void set_running(struct watches *watches, struct scheduled_thread *thread, bool running,
                        uint64_t time)
{
    if (thread->running == running)
        return;
    thread->running = running;
    thread->since = time;
    struct running_probe *now = watches->probe;
    for (size_t i = 0; now && i < now->turn.thread_count; i++) {
        if (now->turn.tids[i] != thread->key)
            continue;
        take_hits_until(watches, time);
        now->running ^= 1U << i;
        now->settled &= ~(1U << i);
        if (!running || time < now->turn.time + now->probe.armed)
            now->displaced &= ~(1U << i);
    }
}

static struct watched_line *watch_line(struct watches *watches, struct line_key key)
{
    size_t known = watches->watched.count;
    struct watched_line *line = map_insert(&watches->watched, struct watched_line, &key);
    size_t count = watches->watched.count > known ? watches->recent.count : 0;
    for (size_t i = watches->recent_total - count; i < watches->recent_total; i++) {
        const struct recent_use *recent = &watches->recent.items[i % RECENT_USES];
        if (memcmp(&recent->key, &key, sizeof(key)) == 0)
            vector_push(&line->evidence.uses, recent->use);
    }
    return line;
}

/* Notes where the probe's threads are. False unless they are known, and watch one line. */
static bool locate_threads(const struct watches *watches, struct running_probe *now)
{
    for (size_t i = 0; i < now->probe.thread_count; i++) {
        const struct probe_thread *watched = &now->probe.threads[i];
        const struct scheduled_thread *known =
            map_find(&watches->threads, struct scheduled_thread, &watched->tid);
        if (!known)
            return false;
        struct address_space *space = known->thread->space;
        struct line_key key = line_key_of(space, address_space_find(space, watched->address),
                                          watched->address, watches->line_size);
        if (i && memcmp(&key, &now->key, sizeof(key)) != 0)
            return false;
        now->key = key;
        now->turn.tids[now->turn.thread_count++] = watched->tid;
        uint64_t lasted = now->turn.time - known->since;
        now->running |= (unsigned)known->running << i;
        now->settled |= (unsigned)(known->running && lasted >= TURN_SETTLED_NS) << i;
        now->displaced |= (unsigned)(!known->running && lasted <= TURN_DISPLACED_NS) << i;
    }
    return true;
}

static void start_probe(struct watches *watches, const struct record *record)
{
    const struct extension *extension = &record->extension;
    drop_probe(watches);
    struct running_probe *now = watches->probe = must_alloc(1, sizeof(*now));
    const struct watch_probe *probe = &now->probe;
    now->turn.time = record->sample.time;
    watches->unreadable |=
        extension->version != WATCH_PROBE_VERSION ||
        !watch_probe_decode(cursor_over(extension->payload, extension->size), &now->probe);
    if (watches->unreadable || !locate_threads(watches, now)) {
        drop_probe(watches);
        return;
    }
    uint64_t offset = probe->threads[0].address % watches->line_size;
    now->turn.words = (uint64_t)probe->words << offset / PROBE_WORD;

    struct watched_line *line = watch_line(watches, now->key);
    memcpy(line->users, now->turn.tids, sizeof(line->users));
    line->user_count = probe->thread_count;
    line->evidence.refuted |= probe_shows_fight(probe);
    for (size_t i = 0; i < probe->hit_count; i++)
        map_insert(&line->evidence.hit_code, struct code_place, &probe->hits[i].ip);
}

/* A sample's accesses to one line are one use. */
typedef struct {
    struct recent_use items[2 * (MOST_NEARBY_ACCESSES + 1)];
    size_t count;
} sample_uses;

static struct recent_use *use_of_line(sample_uses *uses, struct line_key key)
{
    for (size_t i = 0; i < uses->count; i++)
        if (memcmp(&uses->items[i].key, &key, sizeof(key)) == 0)
            return &uses->items[i];
    return NULL;
}

static void add_bytes(sample_uses *uses, const struct access *access, uint64_t line_size,
                      uint64_t address, uint64_t size)
{
    struct line_key key = line_key_of(access->space, access->data, address, line_size);
    struct recent_use *known = use_of_line(uses, key);
    if (!known) {
        known = &uses->items[uses->count++];
        *known = (struct recent_use){
            key, {access->time, access->weight, access->ip, .tid = (uint32_t)access->thread->tid}};
    }
    known->use.words |= words_of_bytes(address % line_size, size);
}

/* An access may reach into the next line. */
static void add_access(sample_uses *uses, const struct access *access, uint64_t line_size)
{
    if (!access->address)
        return;
    uint64_t size = MAX(access->size, 1), room = line_size - access->address % line_size;
    add_bytes(uses, access, line_size, access->address, MIN(size, room));
    if (size > room)
        add_bytes(uses, access, line_size, access->address + room, MIN(size - room, line_size));
}

static void keep_use(struct watches *watches, const struct recent_use *used)
{
    map_insert(&watches->lines, struct timed_line, &used->key)->time += used->use.weight;
    struct watched_line *line = map_find(&watches->watched, struct watched_line, &used->key);
    if (line) {
        if (!line->evidence.refuted)
            vector_push(&line->evidence.uses, used->use);
        return;
    }
    if (watches->recent.count < RECENT_USES)
        vector_push(&watches->recent, *used);
    watches->recent.items[watches->recent_total++ % RECENT_USES] = *used;
}

/* Adds a sample to what the line's users do while several of them run. */
static void count_together(const struct watches *watches, struct watched_line *line,
                           const struct access *sampled, bool at_line)
{
    struct turn_evidence *evidence = &line->evidence;
    if (evidence->refuted || !evidence->uses.count ||
        sampled->time - evidence->uses.items[evidence->uses.count - 1].time >
            TURN_IN_USE_PERIODS * sampled->weight)
        return;
    size_t running = 0;
    bool is_user = false;
    for (size_t i = 0; i < line->user_count; i++) {
        running += map_find(&watches->threads, struct scheduled_thread, &line->users[i])->running;
        is_user |= line->users[i] == (uint32_t)sampled->thread->tid;
    }
    if (!is_user || running < 2)
        return;
    evidence->together.elapsed += sampled->weight / running;
    if (at_line)
        evidence->together.at_line += sampled->weight;
    else
        map_insert(&evidence->other_code, struct code_place, &sampled->ip)->time += sampled->weight;
}

static void take_sample(struct watches *watches, const struct observation *seen)
{
    const struct access *sampled = &seen->access;
    sample_uses uses;
    uses.count = 0;
    if (seen->is_access)
        add_access(&uses, sampled, watches->line_size);
    for (size_t i = 0; i < seen->nearby_count; i++)
        add_access(&uses, &seen->nearby[i], watches->line_size);
    for (size_t i = 0; i < uses.count; i++)
        keep_use(watches, &uses.items[i]);

    struct running_probe *now = watches->probe;
    uint32_t tid = (uint32_t)sampled->thread->tid;
    for (size_t i = 0; now && i < now->turn.thread_count; i++)
        if (now->turn.tids[i] == tid)
            vector_push(&now->samples, {.time = sampled->time, .ip = sampled->ip, .tid = tid});
    if (!now)
        map_each (&watches->watched, struct watched_line, line)
            count_together(watches, line, sampled, use_of_line(&uses, line->key));
}

static void follow_thread(struct watches *watches, const struct replay_step *step, bool running)
{
    const struct thread *thread = step->seen.access.thread;
    if (!thread)
        return;
    uint32_t tid = (uint32_t)thread->tid;
    struct scheduled_thread *known = map_insert(&watches->threads, struct scheduled_thread, &tid);
    known->thread = thread;
    set_running(watches, known, running, step->record->sample.time);
}

void watches_observe(struct watches *watches, const struct replay_step *step)
{
    const struct record *record = step->record;
    uint64_t time = record->sample.time;
    if (watches->line_size < PROBE_SPAN || watches->line_size > LONGEST_LINE)
        return;
    if (watches->probe && time > watches->probe->turn.time + watches->probe->probe.end) {
        take_hits_until(watches, time);
        drop_probe(watches);
    }
    if (step->is_sample) {
        /* Without switch records, nothing would tell that the thread has left its CPU. */
        if (!step->source->timed || !record->event->attr.context_switch)
            return;
        follow_thread(watches, step, true);
        take_sample(watches, &step->seen);
    } else if (record->type == PERF_RECORD_SWITCH || record->type == PERF_RECORD_SWITCH_CPU_WIDE) {
        follow_thread(watches, step, !record->context_switch.out);
    } else if (record->type == PERF_RECORD_EXIT) {
        follow_thread(watches, step, false);
    } else if (record->type == PERF_RECORD_LOST) {
        drop_probe(watches);
        map_each (&watches->threads, struct scheduled_thread, thread)
            set_running(watches, thread, false, 0);
    } else if (record->type == RECORD_EXTENSION &&
               record->extension.kind == EXTENSION_WATCH_PROBE) {
        start_probe(watches, record);
    }
}

bool watches_show_turns(const struct watches *watches, struct line_key key)
{
    const struct watched_line *line = map_find(&watches->watched, struct watched_line, &key);
    const struct timed_line *timed = map_find(&watches->lines, struct timed_line, &key);
    return !watches->unreadable && line && timed && turns_are_proved(&line->evidence, timed->time);
}

enum probe_outcome watches_outcome(const struct watches *watches, struct line_key key)
{
    const struct watched_line *line = map_find(&watches->watched, struct watched_line, &key);
    if (!line || watches->unreadable)
        return PROBES_SAW_NOTHING;
    if (line->evidence.refuted)
        return PROBES_SAW_FIGHT;
    return line->evidence.turns.count ? PROBES_SAW_TURN : PROBES_SAW_NOTHING;
}
