#include "analysis/scaling/idle.h"

#include "analysis/scaling/sleeps.h"

#include <math.h>

/* A worker has this much of a fair share of the CPU time, or runs for this much of its life. */
static const double WORKER_SHARE = 0.05;

/* A thread that wakes this soon after one that waited for the outside was woken by that one. */
#define RELAY_NS (1 * NS_PER_MS)

/* A mutex may pass through many hands during one sleep, so its owner is known only so long. */
#define OWNER_NS (2 * NS_PER_MS)

#define LONGEST_QUEUEING (4 * NS_PER_MS)

/* These serve `struct spun_for`. */
#define CLOSE_NS (50 * UINT64_C(1000))
enum { TELLING_CLOSE_TICKS = 12 };
static const double LONG_STREAK_SECONDS = 0.003;

/* Who may be charged for an idle CPU, in the order of their claims. */
enum claim {
    CLAIM_DISPLACED,
    CLAIM_LOCK,
    CLAIM_STACKED, /* it queues behind another thread of the program */
    CLAIM_OUTSIDE,
    CLAIM_RUNNING,
    CLAIM_COUNT,
    CLAIM_NONE = CLAIM_COUNT
};

struct player {
    const struct actor *actor;
    bool is_worker;
    enum schedule_change state;
    const struct sighting *sighting; /* of its sleep, or NULL */
    const struct thread *owner;      /* of the mutex that it sleeps on, if that was seen */
    uint64_t since;
    uint64_t asleep_until; /* at least */

    enum claim claim;
    double weight, paid_before;
    double owed;             /* for the time that it ran, until a sample tells where */
    const struct tick *tick; /* its latest that worked */
    uint64_t spun_at;        /* the time of its latest sample if that spun, else 0 */
    const struct awaited *last_awaited;
    size_t place_in_line;
};

/* Threads that sleep for one kind of reason. Each sample looks at one of them, in turn. */
struct line {
    VECTOR(struct player *) players;
    size_t turn;
};

/*
 * What threads spin for, when they wait for each other's work. The latest sample of work tells that
 * while their phases are long. In short phases, only a sample of nearly the same moment does.
 */
struct spun_for {
    struct map by_latest, by_close; /* of struct meeting */
    double seconds, in_streaks, close_weight;
    uint64_t streaks, close_ticks;
};

struct sweep {
    struct idle *idle;
    const struct history *history;
    double cpus;
    struct player *players;
    uint64_t time;

    double claims[CLAIM_COUNT];
    double paid[CLAIM_COUNT]; /* so far, to one claimant that had always been one */
    struct line locked, idling;

    double standstill;             /* seconds that no thread has been charged for yet */
    const struct wait *last_input; /* the latest wait for the outside that has ended */
    uint64_t last_input_time;
    struct player *last_worked; /* it had the latest sample that did not spin */
    uint64_t last_worked_time;
    struct player *last_on_cpu[2];
    struct spun_for spun_for;
};

static double seconds_between(uint64_t from, uint64_t to)
{
    return (double)(to - from) / NS_PER_SECOND;
}

static void advance(struct sweep *sweep, uint64_t time)
{
    double elapsed = seconds_between(sweep->time, time);
    sweep->time = time;
    double left = fmax(sweep->cpus - sweep->claims[CLAIM_RUNNING], 0);
    sweep->idle->all += left * elapsed;
    for (enum claim claim = 0; claim < CLAIM_COUNT; claim++) {
        double claimants = sweep->claims[claim];
        if (claimants <= 0)
            continue;
        double taken = claim == CLAIM_RUNNING ? left : fmin(left, claimants);
        sweep->paid[claim] += taken / claimants * elapsed;
        left -= taken;
    }
    sweep->standstill += left * elapsed;
}

/* What the player's claim has come to since the last call. */
static double collect(const struct sweep *sweep, struct player *player)
{
    if (player->claim == CLAIM_NONE)
        return 0;
    double seconds = (sweep->paid[player->claim] - player->paid_before) * player->weight;
    player->paid_before = sweep->paid[player->claim];
    return seconds;
}

static void set_claim(struct sweep *sweep, struct player *player, enum claim claim, double weight)
{
    if (player->claim != CLAIM_NONE)
        sweep->claims[player->claim] -= player->weight;
    player->claim = claim;
    player->weight = weight;
    if (claim != CLAIM_NONE) {
        sweep->claims[claim] += weight;
        player->paid_before = sweep->paid[claim];
    }
}

static const struct wait *wait_of(const struct player *player)
{
    return player->sighting ? player->sighting->wait : NULL;
}

static enum wait_kind kind_of(const struct wait *wait)
{
    return wait ? wait->kind : WAIT_UNSEEN;
}

/* A thread that gets hardly any work counts as idle only where the user's code waits for some. */
static struct line *line_of(struct sweep *sweep, const struct player *player)
{
    const struct wait *wait = wait_of(player);
    if (kind_of(wait) != WAIT_THREAD)
        return kind_of(wait) == WAIT_LOCK ? &sweep->locked : NULL;
    bool wants_work = wait->awaited->primitive.primitive == PRIMITIVE_CONDITION &&
                      !trace_user_site(wait->trace)->is_library;
    return player->is_worker || wants_work ? &sweep->idling : NULL;
}

static const struct player *next_in(struct line *line)
{
    return line->players.count ? line->players.items[line->turn++ % line->players.count] : NULL;
}

static void charge_wait(struct idle *idle, const struct wait *wait, double seconds)
{
    if (seconds <= 0)
        return;
    if (!wait)
        idle->unseen += seconds;
    else if (wait->kind == WAIT_LOCK)
        tally_add(&wait->awaited->waiters, wait->trace, seconds);
    else if (wait->kind == WAIT_THREAD)
        tally_add(&idle->signals, wait->trace, seconds);
    else
        tally_add(wait->kind == WAIT_KERNEL ? &idle->kernel : &idle->outside, wait->trace, seconds);
}

static void charge_code(struct idle *idle, const struct trace *trace, const struct wait *beside,
                        double seconds)
{
    if (seconds <= 0)
        return;
    tally_add(&idle->lone, trace, seconds);
    const struct meeting_key key = {trace, beside};
    if (beside)
        map_insert(&idle->met, struct meeting, &key)->seconds += seconds;
}

/* Whether a thread that did `trace` from that time until now held the lock of a waiter. */
static bool holds_up(const struct sweep *sweep, const struct player *player,
                     const struct trace *trace, uint64_t from, const struct player *waiter)
{
    const struct awaited *lock = wait_of(waiter)->awaited;
    uint64_t seen = waiter->sighting->time;
    if (waiter->owner && from <= seen && seen < sweep->time + OWNER_NS)
        return waiter->owner == player->actor->thread;
    if (!player->is_worker)
        return false;
    if (awaited_is_taken_in(lock, trace))
        return true;
    /* Near the end of its sleep, the waiter may have the lock already, and only lack a CPU. */
    bool is_alone = sweep->claims[CLAIM_RUNNING] <= (player->claim == CLAIM_RUNNING);
    return is_alone && (lock->primitive.primitive == PRIMITIVE_GLOBAL_LOCK ||
                        sweep->time + LONGEST_QUEUEING < waiter->asleep_until);
}

static void note_holder(struct sweep *sweep, const struct player *player, const struct trace *trace,
                        uint64_t from, double seconds)
{
    const struct player *waiter = next_in(&sweep->locked);
    if (waiter && !primitive_is_lock(trace->primitive.primitive) &&
        holds_up(sweep, player, trace, from, waiter))
        tally_add(&wait_of(waiter)->awaited->holders, trace, seconds);
}

/* No record tells who woke a thread. It was most likely the latest other one to run. */
static void note_waker(const struct sweep *sweep, struct player *player, struct awaited *awaited)
{
    const struct player *waker = sweep->last_on_cpu[sweep->last_on_cpu[0] == player];
    awaited->wake_ups++;
    awaited->pauses++;
    awaited->waited += seconds_between(player->since, sweep->time);
    awaited->by_peers += waker && waker->last_awaited == awaited;
}

static void end_standstill(struct sweep *sweep, const struct player *player)
{
    const struct wait *wait = wait_of(player);
    if (kind_of(wait) == WAIT_OUTSIDE) {
        sweep->last_input = wait;
        sweep->last_input_time = sweep->time;
    }
    if (!player->is_worker)
        return;
    if (kind_of(wait) == WAIT_THREAD && sweep->last_input &&
        sweep->time - sweep->last_input_time < RELAY_NS && player->since < sweep->last_input_time)
        wait = sweep->last_input;
    charge_wait(sweep->idle, wait, sweep->standstill);
    sweep->standstill = 0;
}

static void wake(struct sweep *sweep, struct player *player)
{
    const struct wait *wait = wait_of(player);
    struct line *line = line_of(sweep, player);
    if (line) {
        struct player *last = line->players.items[--line->players.count];
        line->players.items[player->place_in_line] = last;
        last->place_in_line = player->place_in_line;
    }
    charge_wait(sweep->idle, wait, collect(sweep, player));
    if (kind_of(wait) == WAIT_OUTSIDE)
        note_holder(sweep, player, wait->trace, player->since,
                    seconds_between(player->since, sweep->time));
    if (kind_of(wait) == WAIT_THREAD)
        note_waker(sweep, player, wait->awaited);
    end_standstill(sweep, player);
    player->sighting = NULL;
}

static enum lane_state fall_asleep(struct sweep *sweep, struct player *player,
                                   const struct moment *moment)
{
    static const enum lane_state states[] = {
        [WAIT_UNSEEN] = LANE_UNSEEN,   [WAIT_LOCK] = LANE_LOCKED,  [WAIT_KERNEL] = LANE_IN_KERNEL,
        [WAIT_OUTSIDE] = LANE_OUTSIDE, [WAIT_THREAD] = LANE_IDLES,
    };
    const struct sighting *sighting = player->sighting =
        moment->detail ? &sweep->history->sightings.items[moment->detail - 1] : NULL;
    player->owner = sighting && !moment->is_inferred ? sighting->owner : NULL;
    player->asleep_until = sweep->time + (UINT64_C(1) << moment->length);
    enum wait_kind kind = kind_of(wait_of(player));
    if (sighting && (kind == WAIT_LOCK || kind == WAIT_KERNEL))
        set_claim(sweep, player, CLAIM_LOCK, sighting->sleepers);
    else if (sighting && kind == WAIT_THREAD)
        player->last_awaited = moment->is_inferred ? player->last_awaited : sighting->wait->awaited;
    else if (player->is_worker)
        set_claim(sweep, player, CLAIM_OUTSIDE, 1);
    struct line *line = line_of(sweep, player);
    if (line) {
        player->place_in_line = line->players.count;
        vector_push(&line->players, player);
    }
    return states[kind];
}

static void note_on_cpu(struct sweep *sweep, struct player *player)
{
    if (sweep->last_on_cpu[0] != player) {
        sweep->last_on_cpu[1] = sweep->last_on_cpu[0];
        sweep->last_on_cpu[0] = player;
    }
}

static enum lane_state change(struct sweep *sweep, struct player *player,
                              const struct moment *moment)
{
    if (player->state == SCHEDULE_SLEEPS)
        wake(sweep, player);
    if (player->state == SCHEDULE_RUNS || moment->kind == SCHEDULE_RUNS)
        note_on_cpu(sweep, player);
    *(player->state == SCHEDULE_QUEUES ? &sweep->idle->denied : &player->owed) +=
        collect(sweep, player);
    set_claim(sweep, player, moment->kind == SCHEDULE_RUNS ? CLAIM_RUNNING : CLAIM_NONE, 1);
    player->state = moment->kind;
    player->since = sweep->time;
    switch (player->state) {
    case SCHEDULE_SLEEPS:
        return fall_asleep(sweep, player, moment);
    case SCHEDULE_RUNS:
        return LANE_WORKS;
    case SCHEDULE_QUEUES:
        set_claim(sweep, player, moment->detail ? CLAIM_STACKED : CLAIM_DISPLACED, 1);
        return LANE_QUEUES;
    default:
        return LANE_ABSENT;
    }
}

/*
 * A streak is known to last from its first sample to its last. Their weights say more: of a loop
 * that yields, only the little that runs outside the kernel may be sampled.
 */
static void note_spin(struct sweep *sweep, const struct player *player, const struct wait *spin,
                      double seconds)
{
    struct spun_for *spun = &sweep->spun_for;
    const struct tick *work = sweep->last_worked->tick;
    const struct meeting_key key = {work->trace, spin};
    map_insert(&spun->by_latest, struct meeting, &key)->seconds += seconds;
    spun->seconds += seconds;
    double went_on = player->spun_at ? seconds_between(player->spun_at, sweep->time) : 0;
    spun->streaks += !player->spun_at;
    spun->in_streaks += went_on;
    spin->awaited->pauses += !player->spun_at;
    spin->awaited->waited += went_on;
    if (sweep->last_worked == player || sweep->time - sweep->last_worked_time > CLOSE_NS)
        return;
    map_insert(&spun->by_close, struct meeting, &key)->seconds += seconds * work->seconds;
    spun->close_weight += seconds * work->seconds;
    spun->close_ticks++;
}

static void charge_spun_for(struct sweep *sweep)
{
    struct spun_for *spun = &sweep->spun_for;
    bool by_close = spun->in_streaks < LONG_STREAK_SECONDS * (double)spun->streaks &&
                    spun->close_ticks >= TELLING_CLOSE_TICKS;
    map_each (by_close ? &spun->by_close : &spun->by_latest, struct meeting, meeting)
        charge_code(sweep->idle, meeting->key.running, meeting->key.wait,
                    meeting->seconds * (by_close ? spun->seconds / spun->close_weight : 1));
    map_deinit(&spun->by_latest);
    map_deinit(&spun->by_close);
}

/* A thread that yields where others sleep on a lock is taken to hold it. Else NULL. */
static const struct wait *wait_held_up_by(struct sweep *sweep, const struct wait *spin)
{
    const struct player *waiter = trace_yields(spin->trace) ? next_in(&sweep->locked) : NULL;
    const struct wait *wait = waiter ? wait_of(waiter) : NULL;
    return wait && awaited_is_taken_in(wait->awaited, spin->trace) ? wait : NULL;
}

/* A thread that spins waits for the one that was last seen to work, wherever that is now. */
static void charge_spin(struct sweep *sweep, const struct player *player, const struct wait *spin,
                        double seconds)
{
    const struct player *other = sweep->last_worked;
    const struct trace *trace = other && other->tick ? other->tick->trace : NULL;
    bool sleeps_outside = other && kind_of(wait_of(other)) == WAIT_OUTSIDE;
    const struct wait *held = wait_held_up_by(sweep, spin);
    if (spin->kind == WAIT_LOCK) {
        struct awaited *lock = spin->awaited;
        tally_add(&lock->waiters, spin->trace, seconds);
        lock->spun += seconds;
        if (trace && (sweep->claims[CLAIM_RUNNING] <= 2 || awaited_is_taken_in(lock, trace)))
            tally_add(&lock->holders, sleeps_outside ? wait_of(other)->trace : trace, seconds);
    } else if (held) {
        tally_add(&held->awaited->waiters, held->trace, seconds);
        tally_add(&held->awaited->holders, spin->trace, seconds);
    } else if (other && other->state == SCHEDULE_QUEUES &&
               sweep->claims[CLAIM_RUNNING] < sweep->cpus) {
        sweep->idle->spun_on_denied += seconds;
    } else if (sleeps_outside) {
        charge_wait(sweep->idle, wait_of(other), seconds);
    } else if (trace) {
        note_spin(sweep, player, spin, seconds);
    } else {
        sweep->idle->unseen += seconds;
    }
}

static enum lane_state take_tick(struct sweep *sweep, struct player *player,
                                 const struct tick *tick)
{
    double owed = player->owed + collect(sweep, player);
    player->owed = 0;
    note_on_cpu(sweep, player);
    if (tick->spin) {
        sweep->idle->all += tick->seconds;
        charge_spin(sweep, player, tick->spin, owed + tick->seconds);
        player->spun_at = sweep->time;
        return LANE_SPINS;
    }
    const struct player *idler = next_in(&sweep->idling);
    charge_code(sweep->idle, tick->trace, idler ? wait_of(idler) : NULL, owed);
    note_holder(sweep, player, tick->trace, sweep->time, tick->seconds);
    player->tick = tick;
    player->spun_at = 0;
    sweep->last_worked = player;
    sweep->last_worked_time = sweep->time;
    return LANE_WORKS;
}

static void finish(struct sweep *sweep)
{
    advance(sweep, sweep->history->end);
    for (size_t i = 0; i < sweep->history->actors.count; i++) {
        struct player *player = &sweep->players[i];
        change(sweep, player, &(struct moment){.kind = SCHEDULE_ENDS});
        if (player->tick)
            charge_code(sweep->idle, player->tick->trace, NULL, player->owed);
        else
            sweep->idle->unseen += player->owed;
    }
    charge_wait(sweep->idle, sweep->last_input, sweep->standstill);
    charge_spun_for(sweep);
    lanes_finish(&sweep->idle->lanes);
}

static void cast(struct sweep *sweep)
{
    const struct history *history = sweep->history;
    for (size_t i = 0; i < history->actors.count; i++) {
        const struct actor *actor = &history->actors.items[i];
        double life = seconds_between(actor->born, actor->ended ?: history->end);
        bool is_worker = actor->ran > WORKER_SHARE * fmin(history->on_cpu / sweep->cpus, life);
        sweep->players[i] =
            (struct player){.actor = actor, .is_worker = is_worker, .claim = CLAIM_NONE};
        sweep->idle->workers += is_worker;
    }
}

void idle_init(struct idle *idle, struct history *history, size_t cpus)
{
    *idle = (struct idle){0};
    sleeps_infer(history);
    lanes_init(&idle->lanes, history);
    AUTO_FREE struct player *players = must_alloc(history->actors.count + 1, sizeof(*players));
    struct sweep sweep = {.idle = idle,
                          .history = history,
                          .cpus = (double)cpus,
                          .players = players,
                          .time = history->start};
    cast(&sweep);
    vector_each (&history->moments, moment) {
        struct player *player = &players[moment->actor];
        advance(&sweep, moment->time);
        enum lane_state state =
            moment->kind == MOMENT_TICK
                ? take_tick(&sweep, player, &history->ticks.items[moment->detail - 1])
                : change(&sweep, player, moment);
        lanes_set(&idle->lanes, moment->actor, moment->time, state);
    }
    finish(&sweep);
    vector_deinit(&sweep.locked.players);
    vector_deinit(&sweep.idling.players);
}

void idle_deinit(struct idle *idle)
{
    tally_deinit(&idle->lone);
    tally_deinit(&idle->outside);
    tally_deinit(&idle->kernel);
    tally_deinit(&idle->signals);
    map_deinit(&idle->met);
    lanes_deinit(&idle->lanes);
}
