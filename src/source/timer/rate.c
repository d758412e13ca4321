#include "source/timer/rate.h"

#include "source/cpu_times.h"
#include "source/timer/spread.h"

#include <math.h>

/* The extra clocks come first, in the plan's order. */
enum clock { MEDIUM, FAST, SLOW, CLOCK_COUNT };

/*
 * In hertz. They are primes, to keep out of step with each other and with the program's own timers.
 * In a virtual machine a sample costs 18 to 35 us to take and decode. To slow a program that fills
 * every CPU by no more than 5%, all clocks together may average some 1,400.
 */
static const uint64_t frequencies[CLOCK_COUNT] = {[SLOW] = 499, [MEDIUM] = 1601, [FAST] = 15991};

enum {
    FAST_START_SAMPLES = 600,    /* a command may be over in a moment */
    MEDIUM_START_SAMPLES = 2500, /* enough to judge a line by */
    SPREAD_SAMPLES = 20000,      /* enough for pairs on one line, among a million lines */

    PAUSE_PER_BURST = 24, /* so bursts take 4% of the time */
    PAUSE_PER_COST = 200, /* and switching the clock takes at most 0.5% of a CPU */

    /* After so many turns with no medium clock and no thread that ended, most bursts are left out.
     */
    TURNS_UNTIL_QUIET = 6,
    QUIET_TURNS_PER_BURST = 5,

    /* Beyond so many periods of life, the part of a period that a thread ends in hardly matters. */
    LAPS = 16,
};

#define BURST_LENGTH (2 * NS_PER_MS)

/* A time in which a clock ran, or in which the extra clocks of one CPU had no room. */
struct span {
    uint64_t from, to;
    uint64_t slack; /* by which either end may be off for some threads */
    double pause;   /* of a burst: the pause before it, as a multiple of its own length */
    uint32_t cpu;
};

typedef VECTOR(struct span) span_vector;

/* The first period of the lives of threads that have ended, or the second, and so on. */
struct lap {
    double ran;
    double unsampled; /* the part of that in threads that ended before the lap's tick */
};

struct rate {
    uint64_t periods[CLOCK_COUNT];
    span_vector runs[SLOW]; /* of each extra clock: the latest, and any that samples may yet hit */
    span_vector overflows;
    bool in_doubt[SLOW]; /* some threads may have missed the clock's latest switch */
    bool threads_start;  /* some did since the latest burst */
    uint64_t next_burst;
    uint64_t quiet_turns;
    uint64_t paused_since; /* as far as new threads have gone unsampled */
    unsigned short random[3];
    bool crowded; /* perch gets a CPU too seldom to keep up with the extra clocks */

    uint64_t samples;
    uint64_t spread_samples;
    struct spread spread;

    struct cpu_times times;
    struct lap laps[LAPS]; /* of the steady clock */
    struct lap fast_laps;  /* all the first laps of the fast clock in one */
    uint64_t laps_faded;   /* the start of the burst at which they last did */
};

struct rate *rate_create(struct record_plan *plan)
{
    struct rate *rate = must_alloc(1, sizeof(*rate));
    /* The kernel throttles a clock that reaches its limit. Distinct periods tell the clocks apart.
     */
    uint64_t highest = plan->highest_frequency * 3 / 4 ?: UINT64_MAX;
    for (enum clock clock = 0; clock < CLOCK_COUNT; clock++)
        rate->periods[clock] = frequencies[clock] <= highest ? NS_PER_SECOND / frequencies[clock]
                                                             : NS_PER_SECOND / highest + clock;
    for (enum clock clock = 0; clock < SLOW; clock++) {
        vector_push(&plan->extra_periods, rate->periods[clock]);
        bool on = clock == MEDIUM || plan->launches;
        plan->extras_on |= (unsigned)on << clock;
        vector_push(&rate->runs[clock], {.to = on ? UINT64_MAX : 0});
    }
    struct planned_event *event = &plan->events.items[0];
    event->opened.sample_freq = MIN(frequencies[SLOW], highest);
    event->stored.freq = false;
    event->stored.sample_period = rate->periods[FAST];
    return rate;
}

void rate_destroy(struct rate *rate)
{
    if (!rate)
        return;
    for (enum clock clock = 0; clock < SLOW; clock++)
        vector_deinit(&rate->runs[clock]);
    vector_deinit(&rate->overflows);
    spread_deinit(&rate->spread);
    cpu_times_deinit(&rate->times);
    free(rate);
}

static struct span *latest_run(const struct rate *rate, enum clock clock)
{
    return &rate->runs[clock].items[rate->runs[clock].count - 1];
}

static bool is_on(const struct rate *rate, enum clock clock)
{
    return latest_run(rate, clock)->to == UINT64_MAX;
}

/* Returns what it cost. */
static uint64_t turn(struct rate *rate, struct sampling_control *control, enum clock clock, bool on,
                     uint64_t delay)
{
    struct clock_switch done = control->switch_clock(control, clock, on, delay);
    if (on)
        vector_push(&rate->runs[clock], {.from = done.time, .to = UINT64_MAX});
    struct span *run = latest_run(rate, clock);
    run->to = on ? run->to : done.time;
    run->slack = MAX(run->slack, done.slack);
    return done.cost;
}

/*
 * A thread that starts while a clock is being switched may inherit the old state, and hand it on.
 * Switching once more reaches it. Returns what that cost.
 */
static uint64_t turn_again(struct rate *rate, struct sampling_control *control, enum clock clock)
{
    rate->in_doubt[clock] = false;
    return control->switch_clock(control, clock, is_on(rate, clock), 0).cost;
}

/* A burst that perch ended late, or that was dear to start and end, earns a longer pause. */
static void plan_burst(struct rate *rate, uint64_t now, uint64_t length, uint64_t cost)
{
    double pause = (double)MAX(length * PAUSE_PER_BURST, cost * PAUSE_PER_COST);
    rate->paused_since = now;
    rate->next_burst = now + (uint64_t)(pause * (0.5 + erand48(rate->random)));
}

static void burst(struct rate *rate, struct sampling_control *control)
{
    uint64_t cost = turn(rate, control, FAST, true, 0);
    cost += turn(rate, control, FAST, false, BURST_LENGTH);
    if (rate->threads_start)
        cost += turn_again(rate, control, FAST);
    rate->threads_start = false;
    struct span *run = latest_run(rate, FAST);
    run->pause = (double)(run->from - rate->paused_since) / (double)(run->to - run->from);
    plan_burst(rate, run->to, run->to - run->from, cost);
}

uint64_t rate_pace(struct rate *rate, struct sampling_control *control, uint64_t now)
{
    if (!rate->next_burst) {
        if (!is_on(rate, FAST))
            latest_run(rate, FAST)->to = now;
        else if (rate->samples >= FAST_START_SAMPLES || rate->crowded)
            turn(rate, control, FAST, false, 0);
        else
            return UINT64_MAX;
        plan_burst(rate, latest_run(rate, FAST)->to, BURST_LENGTH, 0);
    }
    bool medium = rate->samples < MEDIUM_START_SAMPLES ||
                  (rate->spread.is_wide && rate->spread_samples < SPREAD_SAMPLES);
    for (enum clock clock = 0; clock < SLOW; clock++)
        if (rate->in_doubt[clock])
            turn_again(rate, control, clock);
    if (medium != is_on(rate, MEDIUM)) {
        turn(rate, control, MEDIUM, medium, 0);
        rate->in_doubt[MEDIUM] = true;
    }
    if (now < rate->next_burst)
        return rate->next_burst;
    rate->quiet_turns = medium ? 0 : rate->quiet_turns + 1;
    if (rate->quiet_turns < TURNS_UNTIL_QUIET || rate->quiet_turns % QUIET_TURNS_PER_BURST == 0)
        burst(rate, control);
    else
        plan_burst(rate, now, BURST_LENGTH, 0);
    return rate->next_burst;
}

void rate_overflow(struct rate *rate, uint32_t cpu, uint64_t from, uint64_t to)
{
    vector_push(&rate->overflows, {.from = from, .to = to, .cpu = cpu});
    rate->crowded = true;
}

/* Records come in time order, so the spans that ended before one are done with. */
static void forget_before(span_vector *spans, uint64_t time, size_t kept)
{
    size_t past = 0;
    while (past + kept < spans->count && spans->items[past].to < time &&
           time - spans->items[past].to > spans->items[past].slack)
        past++;
    spans->count -= past;
    if (past)
        memmove(spans->items, spans->items + past, spans->count * sizeof(*spans->items));
}

/* Whether the clock's samples reached the recording at the time and place of this record. */
static bool was_running(struct rate *rate, enum clock clock, const struct sample *sample)
{
    if (clock == SLOW)
        return true;
    forget_before(&rate->overflows, sample->time, 0);
    vector_each (&rate->overflows, overflow)
        if (overflow->cpu == sample->cpu && overflow->from < sample->time)
            return false;
    forget_before(&rate->runs[clock], sample->time, 1);
    const struct span *run = rate->runs[clock].items;
    return run->from <= sample->time && sample->time <= run->to;
}

/* Whether the sample's own clock should have been off, and was on only in a thread that missed
 * that. */
static bool is_stray(struct rate *rate, enum clock clock, const struct sample *sample)
{
    if (clock == SLOW)
        return false;
    forget_before(&rate->runs[clock], sample->time, 1);
    const struct span *run = rate->runs[clock].items;
    return sample->time + run->slack < run->from ||
           (sample->time > run->to && sample->time - run->to > run->slack);
}

/* The period of the fastest clock that runs between bursts. */
static uint64_t steady_period(struct rate *rate, const struct sample *sample)
{
    return rate->periods[was_running(rate, MEDIUM, sample) ? MEDIUM : SLOW];
}

static void add_fast_laps(struct rate *rate, uint64_t life)
{
    uint64_t period = rate->periods[FAST];
    if (life >= LAPS * period) {
        rate->fast_laps.ran += (double)(LAPS * period);
    } else if (life >= period) {
        rate->fast_laps.ran += (double)life - KERNEL_PART_OF_LIFE_NS;
        rate->fast_laps.unsampled += (double)(life % period) - KERNEL_PART_OF_LIFE_NS;
    }
}

void rate_follow(struct rate *rate, const struct record *record)
{
    rate->threads_start |= record->type == PERF_RECORD_FORK;
    cpu_times_observe(&rate->times, record);
    vector_each (&rate->times.ended, time) {
        rate->quiet_turns = 0;
        add_fast_laps(rate, time->ran);
        uint64_t period = steady_period(rate, &record->sample);
        uint64_t last = time->ran / period;
        for (uint64_t lap = 0; lap < MIN(last, LAPS); lap++)
            rate->laps[lap].ran += (double)period;
        if (last < LAPS) {
            rate->laps[last].ran += (double)(time->ran % period);
            rate->laps[last].unsampled += cpu_time_unsampled(time, period);
        }
    }
}

/*
 * No steady clock samples the end of a thread's life, from its last tick on; for a short thread
 * that is all of it. So a burst's sample also stands for such time in the pause before the burst.
 * How much of that there is at the thread's age is learnt from the threads that ended lately.
 */
static double burst_factor(struct rate *rate, const struct sample *sample, uint64_t age)
{
    const struct span *run = rate->runs[FAST].items;
    if (run->from != rate->laps_faded) {
        rate->laps_faded = run->from;
        for (struct lap *lap = rate->laps; lap < rate->laps + LAPS; lap++)
            *lap = (struct lap){lap->ran / 2, lap->unsampled / 2};
        rate->fast_laps = (struct lap){rate->fast_laps.ran / 2, rate->fast_laps.unsampled / 2};
    }
    uint64_t index = age / steady_period(rate, sample);
    const struct lap *lap = &rate->laps[MIN(index, LAPS - 1)];
    double factor = 1;
    if (index < LAPS && lap->unsampled > 0)
        factor += run->pause * lap->unsampled / lap->ran;

    /* The fast clock too misses the end of a life, which matters in the very shortest. */
    const struct lap *fast = &rate->fast_laps;
    if (age < LAPS * rate->periods[FAST] && fast->ran > fmax(fast->unsampled, 0))
        factor *= fast->ran / (fast->ran - fast->unsampled);
    return factor;
}

static enum clock clock_of(const struct rate *rate, const struct sample *sample)
{
    enum clock clock = 0;
    while (clock < SLOW && sample->period != rate->periods[clock])
        clock++;
    return clock;
}

uint64_t rate_weigh(struct rate *rate, const struct record *record, const struct thread *thread,
                    const struct timer_sample *decoded)
{
    const struct sample *sample = &record->sample;
    enum clock own = clock_of(rate, sample);
    struct cpu_time *time = cpu_times_observe(&rate->times, record);
    if (is_stray(rate, own, sample)) {
        rate->in_doubt[own] |= sample->time > latest_run(rate, own)->to;
        return 0;
    }
    time->ticks += own != FAST;
    rate->samples++;
    if (rate->spread_samples < SPREAD_SAMPLES) {
        rate->spread_samples += rate->spread.is_wide;
        spread_add(&rate->spread, thread, decoded, rate->times.running > 1);
    }

    /* The clocks share the time between them. One counts from its first tick in the thread. */
    double frequency = 0;
    for (enum clock clock = 0; clock < CLOCK_COUNT; clock++)
        if (clock == own || (was_running(rate, clock, sample) &&
                             (clock == FAST || time->ran >= rate->periods[clock])))
            frequency += 1 / (double)rate->periods[clock];
    bool in_burst = was_running(rate, FAST, sample);
    return (uint64_t)llround((in_burst ? burst_factor(rate, sample, time->ran) : 1) / frequency);
}
