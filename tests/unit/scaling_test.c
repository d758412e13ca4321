/* The accounts of `perch scale` for 64 CPUs, on the generated records of made-up programs. */
#include "analysis/scaling/accounts.h"
#include "source/side_band.h"
#include "unit.h"

#include <math.h>
#include <sys/mman.h>

enum { CPUS = 64, PID = 1000, MOST_THREADS = 300 };

extern const char __executable_start[], etext[]; // NOLINT(bugprone-reserved-identifier)

/* The made-up programs run these, and wait for `guard`. */
#define CODE(name)                                                                                 \
    static __attribute__((noinline, used)) void name(void)                                         \
    {                                                                                              \
        static volatile int calls;                                                                 \
        calls++;                                                                                   \
    }
CODE(load_input)
CODE(solve_part)
CODE(post_entry)
CODE(read_block)
CODE(grow_table)
static volatile long guard = 1;

enum doing {
    ABSENT,
    WORKS,
    SPINS,
    YIELDS,
    YIELDS_UNSEEN,
    IN_KERNEL,
    QUEUES,
    LOCKED,
    IDLES,
    READS,
    SLEEPS_UNSEEN
};

struct act {
    enum doing doing;
    void (*code)(void);
    unsigned owner; /* of the lock */
};

/* What a thread does during one millisecond. */
typedef struct act script(unsigned thread, unsigned ms);

struct run {
    struct processes *processes;
    struct history history;
    struct rerun_times times;
    uint64_t now;
};

static void run_deinit(struct run *run)
{
    history_deinit(&run->history);
    processes_destroy(run->processes);
}

static void emit(struct run *run, unsigned thread, struct record record)
{
    record.sample = (struct sample){.pid = PID, .tid = PID + thread, .time = run->now};
    const struct replay_step step = {
        .record = &record, .seen.access.thread = side_band_apply(run->processes, &record)};
    history_observe(&run->history, &step);
}

static void emit_glimpse(struct run *run, unsigned thread, struct act act, struct glimpse glimpse)
{
    glimpse.pid = PID;
    glimpse.tid = PID + thread;
    glimpse.frames[glimpse.frame_count++] = (uint64_t)act.code;
    AUTO_BUFFER struct buffer payload = {0};
    glimpse_encode(&glimpse, &payload);
    emit(run, thread,
         record_of_extension(0, (struct extension){EXTENSION_GLIMPSE, GLIMPSE_VERSION,
                                                   (uint32_t)payload.length, payload.data}));
}

static void emit_sample(struct run *run, unsigned thread, struct act act)
{
    struct thread *known = processes_thread(run->processes, PID, (int32_t)(PID + thread));
    const struct record record = {.type = PERF_RECORD_SAMPLE, .sample.time = run->now};
    const struct replay_step step = {
        .record = &record,
        .is_sample = true,
        .seen = {.access = {.thread = known,
                            .space = known->space,
                            .ip = (uint64_t)act.code,
                            .weight = NS_PER_MS},
                 .spins = act.doing != WORKS,
                 .left_kernel = act.doing == YIELDS},
    };
    history_observe(&run->history, &step);
}

static bool is_on_cpu(struct act act)
{
    return act.doing >= WORKS && act.doing <= IN_KERNEL;
}

static void emit_change(struct run *run, unsigned thread, struct act before, struct act act)
{
    const struct record_task task = {PID, PID, PID + thread, PID};
    if (before.doing == act.doing)
        return;
    if (!before.doing && thread)
        emit(run, thread, (struct record){.type = PERF_RECORD_FORK, .task = task});
    if (!is_on_cpu(before))
        emit(run, thread, (struct record){.type = PERF_RECORD_SWITCH});
    if (!act.doing)
        emit(run, thread, (struct record){.type = PERF_RECORD_EXIT, .task = task});
    else if (!is_on_cpu(act))
        emit(run, thread,
             (struct record){.type = PERF_RECORD_SWITCH,
                             .context_switch = {true, act.doing == QUEUES}});
}

static void emit_observation(struct run *run, unsigned thread, struct act act)
{
    if (act.doing == WORKS || act.doing == SPINS || act.doing == YIELDS)
        emit_sample(run, thread, act);
    else if (act.doing == IN_KERNEL)
        emit_glimpse(run, thread, act,
                     (struct glimpse){.kind = GLIMPSE_IN_KERNEL, .value = NS_PER_MS});
    else if (act.doing == LOCKED)
        emit_glimpse(
            run, thread, act,
            (struct glimpse){.address = (uint64_t)&guard, .value = 2, .owner = PID + act.owner});
    else if (act.doing == IDLES)
        emit_glimpse(run, thread, act, (struct glimpse){.kind = GLIMPSE_FUTEX});
    else if (act.doing == READS)
        emit_glimpse(run, thread, act, (struct glimpse){.kind = GLIMPSE_IO});
    run->times.cpu_seconds += is_on_cpu(act) / 1e3;
    run->times.kernel_seconds += (act.doing == IN_KERNEL) / 1e3;
}

/* Plays the script until no thread is left. */
static void run_init(struct run *run, script *act_of)
{
    *run = (struct run){.processes = processes_create(&(struct symbol_options){0})};
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    processes_map(run->processes,
                  &(struct mapping_event){.pid = PID,
                                          .tid = PID,
                                          .start = (uint64_t)__executable_start,
                                          .length = (uint64_t)etext - (uint64_t)__executable_start,
                                          .protection = PROT_READ | PROT_EXEC,
                                          .path = program});
    struct act acts[MOST_THREADS] = {0};
    for (unsigned ms = 0, present = 1; present; ms++) {
        run->now = NS_PER_SECOND + ms * NS_PER_MS;
        run->times.seconds = ms / 1e3;
        present = 0;
        for (unsigned thread = 0; thread < MOST_THREADS; thread++) {
            struct act act = act_of(thread, ms);
            emit_change(run, thread, acts[thread], act);
            acts[thread] = act;
            present += act.doing != ABSENT;
        }
        run->now += NS_PER_MS / 2;
        for (unsigned thread = 0; thread < MOST_THREADS; thread++)
            emit_observation(run, thread, acts[thread]);
    }
    history_conclude(&run->history);
}

struct study {
    struct run parallel, control;
    struct run_pairs pairs;
    struct expense growth;
    struct contention contention;
    struct scaling scaling;
};

static void study_deinit(struct study *study)
{
    scaling_deinit(&study->scaling);
    run_deinit(&study->parallel);
    run_deinit(&study->control);
}

static void study_init(struct study *study, script *parallel, script *control)
{
    *study = (struct study){.pairs = {.most = 3, .count = 3}};
    run_init(&study->parallel, parallel);
    run_init(&study->control, control);
    for (size_t i = 0; i < study->pairs.count; i++) {
        study->pairs.parallel[i] = study->parallel.times;
        study->pairs.control[i] = study->control.times;
    }
}

#define STUDY(parallel, control)                                                                   \
    CLEANUP(study_deinit) struct study study;                                                      \
    study_init(&study, parallel, control)

static void settle(struct study *study)
{
    struct history *parallel = &study->parallel.history, *control = &study->control.history;
    struct budget budget = budget_of_pairs(&study->pairs, CPUS, parallel, control);
    budget.growth = study->growth;
    const struct findings findings = {.contention = &study->contention};
    accounts_settle(&study->scaling, &budget, &(struct evidence){parallel, control, &findings, 0});
    double shares = 0;
    vector_each (&study->scaling.causes, cause)
        shares += cause->share;
    assert_float_equal(shares, study->scaling.causes.count > 0, 1e-6);
}

static const struct cause *assert_cause(const struct study *study, size_t rank,
                                        enum cause_kind kind, const char *function, double seconds)
{
    assert_in_range(rank, 0, study->scaling.causes.count - 1);
    const struct cause *cause = &study->scaling.causes.items[rank];
    assert_int_equal(cause->kind, kind);
    assert_string_equal(cause->function ?: "", function);
    assert_float_equal(cause->seconds, seconds, 0.01 * seconds);
    return cause;
}

static struct act act_if(bool is_present, enum doing doing, void (*code)(void))
{
    return (struct act){.doing = is_present ? doing : ABSENT, .code = code};
}

/* 6.4 s of work, which 64 CPUs could do in 100 ms. */
static struct act one_solver(unsigned thread, unsigned ms)
{
    return act_if(!thread && ms < 6400, WORKS, solve_part);
}

static struct act four_phases(unsigned thread, unsigned ms)
{
    if (thread >= CPUS || ms < 100)
        return act_if(!thread, WORKS, load_input);
    if (ms < 250)
        return act_if(true, ms < 150 || thread % 2 ? WORKS : IDLES, solve_part);
    if (ms < 290)
        return act_if(true, READS, read_block);
    unsigned owner = (ms - 290) / 2;
    return (struct act){owner >= CPUS     ? ABSENT
                        : owner == thread ? WORKS
                                          : LOCKED,
                        post_entry, owner};
}

static struct act four_phases_alone(unsigned thread, unsigned ms)
{
    if (ms < 6500)
        return act_if(!thread, WORKS, ms < 100 ? load_input : solve_part);
    return ms < 6540 ? act_if(!thread, READS, read_block)
                     : act_if(!thread && ms < 6668, WORKS, post_entry);
}

TEST(each_phase_gets_the_cpus_that_it_leaves_idle)
{
    STUDY(four_phases, four_phases_alone);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 4);
    assert_float_equal(study.scaling.lost, 1 - 6.668 / (CPUS * 0.418), 1e-4);
    const struct cause *lock = assert_cause(&study, 0, CAUSE_LOCK, "post_entry", 63 * 0.128);
    assert_string_equal(lock->object, "guard");
    assert_string_equal(lock->holder.frames[0].symbol, "post_entry");
    assert_float_equal(lock->best_speedup, 6.668 / (0.418 - 0.126), 0.1);
    assert_cause(&study, 1, CAUSE_SERIAL, "load_input", 63 * 0.1);
    assert_cause(&study, 2, CAUSE_IMBALANCE, "solve_part", 32 * 0.1);
    assert_cause(&study, 3, CAUSE_WAITING, "read_block", 63 * 0.04);

    assert_int_equal(study.scaling.lanes.lanes.count, CPUS);
    const char *states = study.scaling.lanes.lanes.items[2].states;
    const char picked[] = {states[50], states[120], states[200], states[260], states[350], 0};
    assert_string_equal(picked, ".RIWL");
}

static struct act crowd_beside_solvers(unsigned thread, unsigned ms)
{
    static const enum doing sleeps[] = {IDLES, READS, LOCKED};
    return act_if(ms < 100, thread < CPUS ? WORKS : sleeps[thread % 3], solve_part);
}

TEST(waits_cost_nothing_while_every_cpu_works)
{
    STUDY(crowd_beside_solvers, one_solver);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 0);
    assert_int_equal(study.scaling.lanes.left_out, MOST_THREADS - MOST_LANES);
}

/* The task moves to another thread every 100 ms. Many more threads only listen. */
static struct act wandering_task(unsigned thread, unsigned ms)
{
    if (thread >= 8)
        return act_if(ms < 6400, READS, read_block);
    return act_if(ms < 6400, ms / 100 % 8 == thread ? WORKS : QUEUES, solve_part);
}

TEST(a_task_that_wanders_is_serial_and_listeners_claim_nothing)
{
    STUDY(wandering_task, one_solver);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 2);
    assert_cause(&study, 0, CAUSE_SERIAL, "solve_part", 56 * 6.4);
    assert_cause(&study, 1, CAUSE_OTHER, "", 7 * 6.4);
    assert_non_null(strstr(study.scaling.warnings.lines.items[0], "threads were ready"));
}

static struct act spinning_barrier(unsigned thread, unsigned ms)
{
    bool works = ms < 50 || thread % 2;
    return act_if(thread < CPUS && ms < 150, works ? WORKS : SPINS,
                  works ? solve_part : read_block);
}

TEST(spinning_at_a_barrier_is_imbalance)
{
    STUDY(spinning_barrier, one_solver);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 1);
    const struct cause *cause = assert_cause(&study, 0, CAUSE_IMBALANCE, "solve_part", 3.2);
    assert_string_equal(cause->waiters.frames[0].symbol, "read_block");
    assert_float_equal(cause->best_speedup, CPUS, 0.1);
}

/* The waiter is in the kernel nearly all the time, so that one of its samples stands for many. */
static struct act brief_turns(unsigned thread, unsigned ms)
{
    bool works = ms % 2 == thread;
    enum doing waits = ms % 21 ? YIELDS_UNSEEN : YIELDS;
    return act_if(thread < 2 && ms < 6400, works ? WORKS : waits, works ? solve_part : read_block);
}

TEST(brief_turns_are_a_lock_however_seldom_the_wait_is_sampled)
{
    STUDY(brief_turns, one_solver);
    settle(&study);
    const struct cause *cause = assert_cause(&study, 0, CAUSE_LOCK, "read_block", 63 * 6.4);
    assert_string_equal(cause->holder.frames[0].symbol, "solve_part");
}

static struct act slower_in_both_modes(unsigned thread, unsigned ms)
{
    return ms < 150 ? act_if(thread < CPUS, WORKS, solve_part)
                    : act_if(thread < CPUS && ms < 250, IN_KERNEL, grow_table);
}

TEST(more_cpu_time_goes_to_the_kernel_and_to_memory)
{
    STUDY(slower_in_both_modes, one_solver);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 2);
    assert_cause(&study, 0, CAUSE_KERNEL, "grow_table", 6.4);
    assert_cause(&study, 1, CAUSE_MEMORY, "solve_part", 3.2);
}

TEST(memory_is_not_blamed_unless_sharing_is_ruled_out)
{
    STUDY(slower_in_both_modes, one_solver);
    study.contention.status = CONTENTION_INCONCLUSIVE;
    settle(&study);
    assert_non_null(strstr(assert_cause(&study, 1, CAUSE_OTHER, "", 3.2)->detail, "`solve_part`"));
}

TEST(nor_if_one_pair_of_runs_disagrees)
{
    STUDY(slower_in_both_modes, one_solver);
    study.pairs.control[1].cpu_seconds = study.pairs.control[1].seconds = 9.7;
    settle(&study);
    assert_cause(&study, 1, CAUSE_OTHER, "", 3.2);
}

static struct act solvers_at_full_speed(unsigned thread, unsigned ms)
{
    return act_if(thread < CPUS && ms < 101, ms < 100 ? WORKS : IN_KERNEL, solve_part);
}

TEST(a_few_samples_do_not_explain_much_kernel_time)
{
    STUDY(solvers_at_full_speed, one_solver);
    for (size_t i = 0; i < study.pairs.count; i++)
        study.pairs.parallel[i] =
            (struct rerun_times){.seconds = 0.2, .cpu_seconds = 12.8, .kernel_seconds = 6.4};
    settle(&study);
    assert_cause(&study, 0, CAUSE_OTHER, "", 6.4 - 10 * 0.064);
}

TEST(memory_is_not_blamed_if_the_work_grows)
{
    STUDY(slower_in_both_modes, one_solver);
    study.growth.user = 1;
    settle(&study);
    assert_cause(&study, 1, CAUSE_OTHER, "", 3.2);
}

static struct act quick_solvers(unsigned thread, unsigned ms)
{
    return act_if(thread < CPUS && ms < 50, WORKS, solve_part);
}

TEST(a_control_that_is_slower_than_the_work_explains_is_recognised)
{
    STUDY(quick_solvers, one_solver);
    const struct history *parallel = &study.parallel.history, *control = &study.control.history;
    assert_true(budget_of_pairs(&study.pairs, CPUS, parallel, control).is_negative);
    study.pairs.parallel[1].seconds *= 3;
    assert_false(budget_of_pairs(&study.pairs, CPUS, parallel, control).is_negative);
}

static struct act unseen_sleeps(unsigned thread, unsigned ms)
{
    return act_if(thread < CPUS && ms < 300, ms / 50 % 5 ? SLEEPS_UNSEEN : WORKS, solve_part);
}

TEST(a_sleep_that_was_not_seen_is_not_guessed_at)
{
    STUDY(unseen_sleeps, one_solver);
    settle(&study);
    assert_int_equal(study.scaling.causes.count, 1);
    assert_cause(&study, 0, CAUSE_OTHER, "", 12.8);
}

TEST(runs_that_watch_a_clock_are_recognised)
{
    struct run_pairs pairs = {.most = 3, .count = 3};
    for (size_t i = 0; i < pairs.count; i++) {
        pairs.parallel[i] = (struct rerun_times){.seconds = 10.01, .cpu_seconds = 600};
        pairs.control[i] = (struct rerun_times){.seconds = 10.02, .cpu_seconds = 10};
    }
    assert_true(budget_has_fixed_time(&pairs));
    for (size_t i = 0; i < pairs.count; i++)
        pairs.parallel[i].cpu_seconds = 10;
    assert_false(budget_has_fixed_time(&pairs));

    /* A command that sleeps. */
    for (size_t i = 0; i < pairs.count; i++) {
        pairs.parallel[i].cpu_seconds = 0.002;
        pairs.control[i].cpu_seconds = 0.001;
    }
    assert_false(budget_has_fixed_time(&pairs));
}

RUN_TESTS(cmocka_unit_test(each_phase_gets_the_cpus_that_it_leaves_idle),
          cmocka_unit_test(waits_cost_nothing_while_every_cpu_works),
          cmocka_unit_test(a_task_that_wanders_is_serial_and_listeners_claim_nothing),
          cmocka_unit_test(spinning_at_a_barrier_is_imbalance),
          cmocka_unit_test(brief_turns_are_a_lock_however_seldom_the_wait_is_sampled),
          cmocka_unit_test(more_cpu_time_goes_to_the_kernel_and_to_memory),
          cmocka_unit_test(memory_is_not_blamed_unless_sharing_is_ruled_out),
          cmocka_unit_test(nor_if_one_pair_of_runs_disagrees),
          cmocka_unit_test(a_few_samples_do_not_explain_much_kernel_time),
          cmocka_unit_test(memory_is_not_blamed_if_the_work_grows),
          cmocka_unit_test(a_control_that_is_slower_than_the_work_explains_is_recognised),
          cmocka_unit_test(a_sleep_that_was_not_seen_is_not_guessed_at),
          cmocka_unit_test(runs_that_watch_a_clock_are_recognised))
