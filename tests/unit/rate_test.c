/* The timer source's rate, against a simulated kernel with two CPUs that run one thread each. */
#include "source/timer/rate.h"
#include "symbols/process/processes.h"
#include "unit.h"

#include <math.h>
#include <sys/mman.h>

/* A thread spends the first and the last of these nanoseconds in the kernel, unsampled. */
enum { IN_KERNEL = 15000 };

enum { CPUS = 2, CLOCKS = 3, SLOW = CLOCKS - 1, PID = 1, STEP = 5000, TABLE = 1 << 30 };

/* The line that a thread is at; `random` is a fresh random number. */
typedef uint64_t behaviour(unsigned cpu, uint64_t random);

struct kernel {
    struct sampling_control control;
    struct processes *processes;
    struct rate *rate;
    uint64_t periods[CLOCKS];
    unsigned on;
    uint64_t now, switch_cost;
    unsigned short random[3];

    behaviour *behave;
    uint64_t life; /* of the threads that start from now on */
    uint32_t last_tid;
    struct cpu {
        uint32_t tid;
        uint64_t started, ends, due[CLOCKS];
    } cpus[CPUS];

    VECTOR(struct record) records; /* that the recorder has yet to see */
    double samples, weight, bursts;
};

static void emit(struct kernel *kernel, uint32_t type, unsigned cpu, uint64_t period)
{
    vector_push(&kernel->records, {.type = type,
                                   .sample = {.pid = PID,
                                              .tid = kernel->cpus[cpu].tid,
                                              .cpu = cpu,
                                              .time = kernel->now,
                                              .period = period}});
}

/* Each new thread starts every clock with a full period. */
static void step_cpu(struct kernel *kernel, unsigned number)
{
    struct cpu *cpu = &kernel->cpus[number];
    if (kernel->now >= cpu->ends) {
        if (cpu->tid)
            emit(kernel, PERF_RECORD_EXIT, number, 0);
        cpu->tid = ++kernel->last_tid;
        cpu->started = kernel->now;
        cpu->ends = kernel->now + kernel->life;
        memcpy(cpu->due, kernel->periods, sizeof(cpu->due));
        emit(kernel, PERF_RECORD_SWITCH, number, 0);
        return;
    }
    for (unsigned clock = 0; clock < CLOCKS; clock++) {
        if (clock != SLOW && !(kernel->on >> clock & 1))
            continue;
        if (cpu->due[clock] <= STEP) {
            cpu->due[clock] += kernel->periods[clock];
            if (kernel->now > cpu->started + IN_KERNEL && kernel->now + IN_KERNEL <= cpu->ends)
                emit(kernel, PERF_RECORD_SAMPLE, number, kernel->periods[clock]);
        }
        cpu->due[clock] -= STEP;
    }
}

static void pass_time(struct kernel *kernel, uint64_t length)
{
    for (uint64_t end = kernel->now + length; kernel->now < end; kernel->now += STEP)
        for (unsigned cpu = 0; cpu < CPUS; cpu++)
            step_cpu(kernel, cpu);
}

static struct clock_switch switch_clock(struct sampling_control *control, size_t clock, bool on,
                                        uint64_t delay)
{
    struct kernel *kernel = CONTAINER_OF(control, struct kernel, control);
    pass_time(kernel, delay);
    kernel->on = (kernel->on & ~(1U << clock)) | (unsigned)on << clock;
    kernel->bursts += delay > 0;
    return (struct clock_switch){.time = kernel->now, .slack = STEP, .cost = kernel->switch_cost};
}

static void weigh(struct kernel *kernel, const struct record *record)
{
    struct timer_sample decoded = {.touch_count = kernel->behave != NULL};
    if (kernel->behave)
        decoded.touches[0].address =
            TABLE + 64 * kernel->behave(record->sample.cpu, (uint64_t)nrand48(kernel->random));
    struct thread *thread = processes_thread(kernel->processes, PID, (int32_t)record->sample.tid);
    kernel->weight += (double)rate_weigh(kernel->rate, record, thread, &decoded);
    kernel->samples++;
}

/* Runs for so many seconds, and counts anew. Threads that start or run meanwhile get this life. */
static void run(struct kernel *kernel, double seconds, uint64_t life)
{
    kernel->life = life;
    kernel->samples = kernel->weight = kernel->bursts = 0;
    for (unsigned cpu = 0; cpu < CPUS; cpu++)
        kernel->cpus[cpu].ends = MIN(kernel->cpus[cpu].ends, kernel->now + life);
    for (uint64_t end = kernel->now + (uint64_t)(seconds * 1e9); kernel->now < end;) {
        uint64_t deadline = rate_pace(kernel->rate, &kernel->control, kernel->now);
        pass_time(kernel, MIN(deadline - kernel->now, 10 * NS_PER_MS));
        vector_each (&kernel->records, record) {
            if (record->type == PERF_RECORD_SAMPLE)
                weigh(kernel, record);
            else
                rate_follow(kernel->rate, record);
        }
        kernel->records.count = 0;
    }
}

static void kernel_init(struct kernel *kernel, uint64_t highest_frequency)
{
    struct record_plan plan = {.launches = true, .highest_frequency = highest_frequency};
    const struct planned_event *event = vector_push(&plan.events, {0});
    *kernel = (struct kernel){.control.switch_clock = switch_clock,
                              .processes = processes_create(NULL),
                              .rate = rate_create(&plan),
                              .now = NS_PER_SECOND};
    memcpy(kernel->periods, plan.extra_periods.items, SLOW * sizeof(uint64_t));
    kernel->periods[SLOW] = NS_PER_SECOND / event->opened.sample_freq;
    kernel->on = plan.extras_on;
    vector_deinit(&plan.events);
    vector_deinit(&plan.extra_periods);
    processes_map(kernel->processes, &(struct mapping_event){.pid = PID,
                                                             .tid = PID,
                                                             .start = TABLE,
                                                             .length = TABLE,
                                                             .protection = PROT_READ | PROT_WRITE,
                                                             .path = "//anon"});
}

static void kernel_deinit(struct kernel *kernel)
{
    rate_destroy(kernel->rate);
    processes_destroy(kernel->processes);
    vector_deinit(&kernel->records);
}

#define FOREVER (1000 * NS_PER_SECOND)
#define KERNEL(name, highest_frequency)                                                            \
    CLEANUP(kernel_deinit) struct kernel name;                                                     \
    kernel_init(&(name), highest_frequency)

TEST(periods_add_up_to_the_time_of_threads_of_any_length)
{
    static const uint64_t lives[] = {100000,  120000,  150000,  300000,
                                     1000000, 3000000, 9000000, FOREVER};
    for (size_t i = 0; i < ARRAY_LENGTH(lives); i++) {
        KERNEL(kernel, 0);
        double busy = CPUS * (1 - 2.0 * IN_KERNEL / (double)lives[i]);
        run(&kernel, 0.3, lives[i]);
        assert_float_equal(kernel.weight / (busy * 0.3e9), 1, 0.2);
        run(&kernel, 1, FOREVER);
        run(&kernel, 4, lives[i]);
        assert_float_equal(kernel.weight / (busy * 4e9), 1, 0.05);
    }
}

TEST(a_long_run_has_a_low_rate_and_bursts_throughout)
{
    KERNEL(kernel, 0);
    run(&kernel, 1, FOREVER);
    run(&kernel, 2, FOREVER);
    assert_in_range(kernel.samples / CPUS / 2, 550, 750);
    assert_in_range(kernel.bursts, 6, 11);
    run(&kernel, 2, 50 * NS_PER_MS);
    assert_in_range(kernel.bursts, 32, 48);
}

TEST(bursts_that_are_dear_to_switch_are_rare)
{
    KERNEL(kernel, 0);
    kernel.switch_cost = 2 * NS_PER_MS;
    run(&kernel, 8, 50 * NS_PER_MS);
    assert_in_range(kernel.bursts, 5, 15);
}

TEST(a_clock_that_missed_its_switch_adds_no_time_and_is_switched_again)
{
    KERNEL(kernel, 0);
    run(&kernel, 1, FOREVER);
    kernel.on = ~0U;
    run(&kernel, 0.5, FOREVER);
    assert_float_equal(kernel.weight / (CPUS * 0.5e9), 1, 0.05);
    assert_in_range(kernel.samples / CPUS / 0.5, 550, 2000);
}

TEST(no_clock_reaches_the_limit_of_the_kernel)
{
    KERNEL(kernel, 2000);
    for (unsigned clock = 0; clock < CLOCKS; clock++)
        assert_true(kernel.periods[clock] > NS_PER_SECOND / 2000);
    run(&kernel, 2, FOREVER);
    assert_float_equal(kernel.weight / (CPUS * 2e9), 1, 0.05);
}

static uint64_t anywhere_in_a_million_lines(unsigned cpu, uint64_t random)
{
    (void)cpu;
    return random % (1 << 20);
}

static uint64_t in_its_own_half(unsigned cpu, uint64_t random)
{
    return random % (1 << 19) + cpu * (UINT64_C(1) << 19);
}

static uint64_t among_a_few_lines(unsigned cpu, uint64_t random)
{
    (void)cpu;
    return random % 64;
}

/* Samples a second and thread, in a phase that starts late in a run. */
static void assert_rate_in_phase(behaviour *behave, uint64_t least, uint64_t most)
{
    KERNEL(kernel, 0);
    run(&kernel, 1, FOREVER);
    kernel.behave = behave;
    run(&kernel, 0.5, FOREVER);
    run(&kernel, 2, FOREVER);
    assert_in_range(kernel.samples / CPUS / 2, least, most);
    run(&kernel, 2, FOREVER);
    run(&kernel, 1, FOREVER);
    assert_in_range(kernel.samples / CPUS, 550, 750);
}

TEST(the_rate_rises_for_a_while_where_sharing_may_be_spread)
{
    assert_rate_in_phase(anywhere_in_a_million_lines, 2500, 2850);
    assert_rate_in_phase(in_its_own_half, 550, 750);
    assert_rate_in_phase(among_a_few_lines, 550, 750);
}

RUN_TESTS(cmocka_unit_test(periods_add_up_to_the_time_of_threads_of_any_length),
          cmocka_unit_test(a_long_run_has_a_low_rate_and_bursts_throughout),
          cmocka_unit_test(bursts_that_are_dear_to_switch_are_rare),
          cmocka_unit_test(a_clock_that_missed_its_switch_adds_no_time_and_is_switched_again),
          cmocka_unit_test(no_clock_reaches_the_limit_of_the_kernel),
          cmocka_unit_test(the_rate_rises_for_a_while_where_sharing_may_be_spread))
