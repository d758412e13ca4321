/* Small pieces of AArch64 code, interrupted by CPUs whose interrupts land in different places. */
#include "arch/aarch64/aarch64.h"
#include "source/timer/loops.h"
#include "source/timer/touches.h"
#include "unit.h"

#define LOAD_EXCLUSIVE 0xc85ffc01u  /* ldaxr x1, [x0] */
#define INCREMENT 0x91000421u       /* add x1, x1, #1 */
#define STORE_EXCLUSIVE 0xc802fc01u /* stlxr w2, x1, [x0] */
#define TRY_AGAIN 0x35ffffa2u       /* cbnz w2, .-12 */
#define ATOMIC_ADD 0xf8e10002u      /* ldaddal x1, x2, [x0] */
#define LOAD 0xf9400483u            /* ldr x3, [x4, #8] */
#define STORE 0xf90000c5u           /* str x5, [x6] */
#define BARRIER 0xd5033bbfu         /* dmb ish */
#define THREAD_POINTER 0xd53bd040u  /* mrs x0, tpidr_el0 */
#define PAGE 0xd0000010u            /* adrp x16, .+0x2000 */
#define LOAD_FROM_PAGE 0xf9401211u  /* ldr x17, [x16, #32] */
#define FOLLOW 0xf9401000u          /* ldr x0, [x0, #32] */
#define SCALABLE_LOAD 0xa5e14000u   /* ld1d {z0.d}, p0/z, [x0, x1, lsl #3] */
#define TEST_BIT 0x37180040u        /* tbnz w0, #3, .+8 */
#define NOP 0xd503201fu
#define RETURN 0xd65f03c0u

enum { CODE = 0x400ff0, THREAD = 0x70000, X0 = 0x1000, X4 = 0x4000, X6 = 0x6000 };

static const struct landings after = {LANDS_AFTER, LANDS_AFTER}, on = {LANDS_ON, LANDS_ON};

/* `next` counts the instructions before the interrupt. */
#define INTERRUPT(landings, next, ...)                                                             \
    interrupt(landings, next, (const uint32_t[]){__VA_ARGS__, RETURN},                             \
              sizeof((const uint32_t[]){__VA_ARGS__, RETURN}))

static struct timer_sample interrupt(struct landings landings, size_t next, const uint32_t *code,
                                     size_t size)
{
    CLEANUP(function_deinit) struct function function;
    function_init(&function, &arch_aarch64, (const uint8_t *)code, size);
    loops_mark(&function, &arch_aarch64);
    struct interrupt at = {
        .next = {&function.nodes.items[next], CODE},
        .landings = landings,
        .state =
            {.arch = &arch_aarch64,
             .known_registers = UINT32_MAX,
             .registers =
                 {[0] = X0, [4] = X4 | UINT64_C(0x2a) << 56, [6] = X6, [AARCH64_SP] = 0x90000}},
        .thread_pointer = THREAD,
    };
    struct timer_sample sample = {0};
    interrupt_find_touches(&at, &sample);
    return sample;
}

static void assert_charged(struct timer_sample sample, uint64_t address)
{
    assert_int_equal(sample.finding, TIMER_ACCESS);
    assert_int_equal(sample.touches[0].address, address);
}

TEST(the_charge_goes_where_this_cpu_waits)
{
    assert_charged(INTERRUPT(after, 1, LOAD, STORE), X4 + 8);
    assert_charged(INTERRUPT(on, 1, LOAD, STORE), X6);
    assert_int_equal(INTERRUPT(after, 1, NOP, LOAD).finding, TIMER_NO_ACCESS);
    assert_int_equal(INTERRUPT(on, 1, LOAD, NOP).finding, TIMER_NO_ACCESS);

    const struct landings either = {LANDS_ON_OR_AFTER, LANDS_ON_OR_AFTER};
    assert_charged(INTERRUPT(either, 1, NOP, LOAD), X4 + 8);
    assert_charged(INTERRUPT(either, 1, LOAD, NOP), X4 + 8);
}

TEST(a_cpu_may_finish_its_atomics_and_drop_its_loads)
{
    const struct landings mixed = {.plain = LANDS_ON, .atomic = LANDS_AFTER};
    assert_charged(INTERRUPT(mixed, 1, ATOMIC_ADD, LOAD), X0);
    assert_charged(INTERRUPT(mixed, 1, STORE, LOAD), X4 + 8);
    assert_int_equal(INTERRUPT(mixed, 1, LOAD, ATOMIC_ADD).finding, TIMER_NO_ACCESS);
}

TEST(imprecise_interrupts_prove_no_absence_of_accesses)
{
    struct timer_sample sample =
        INTERRUPT(((struct landings){.atomic = LANDS_ELSEWHERE}), 1, NOP, NOP);
    assert_int_equal(sample.finding, TIMER_UNDECODED);
    assert_int_equal(sample.cause, UNDECODED_LANDING);
}

TEST(an_imprecise_interrupt_keeps_its_access_and_casts_doubt_on_it)
{
    struct timer_sample sample =
        INTERRUPT(((struct landings){.atomic = LANDS_ELSEWHERE}), 1, LOAD, NOP);
    assert_charged(sample, X4 + 8);
    assert_int_equal(sample.cause, UNDECODED_LANDING);
}

TEST(a_landing_is_believed_only_if_most_interrupts_show_it)
{
    assert_int_equal(landing_judge((struct landing_counts){.on = 55, .after = 4, .elsewhere = 5}),
                     LANDS_ON);
    assert_int_equal(landing_judge((struct landing_counts){.on = 2, .after = 60}), LANDS_AFTER);
    assert_int_equal(landing_judge((struct landing_counts){.on = 30, .after = 30}),
                     LANDS_ON_OR_AFTER);
    assert_int_equal(landing_judge((struct landing_counts){.after = 34, .elsewhere = 30}),
                     LANDS_ELSEWHERE);
    assert_int_equal(landing_judge((struct landing_counts){.after = 5}), LANDS_ELSEWHERE);
}

TEST(an_exclusive_load_shows_the_atomic_store_that_follows)
{
    struct timer_sample sample =
        INTERRUPT(after, 1, LOAD_EXCLUSIVE, INCREMENT, STORE_EXCLUSIVE, TRY_AGAIN);
    assert_charged(sample, X0);
    assert_int_equal(sample.touch_count, 2);
    assert_true(sample.touches[1].address == X0 && sample.touches[1].writes &&
                sample.touches[1].atomic);
}

TEST(a_barrier_waits_for_the_stores_before_it)
{
    const struct timer_sample samples[] = {INTERRUPT(after, 2, STORE, BARRIER),
                                           INTERRUPT(on, 1, STORE, BARRIER)};
    for (size_t i = 0; i < ARRAY_LENGTH(samples); i++) {
        assert_true(samples[i].waits_for_stores);
        assert_true(samples[i].touches[0].address == X6 && samples[i].touches[0].awaited);
    }
}

TEST(a_lost_base_comes_from_the_thread_pointer)
{
    assert_charged(INTERRUPT(after, 2, THREAD_POINTER, FOLLOW), THREAD + 32);
}

TEST(scalable_vectors_are_not_decoded)
{
    struct timer_sample sample = INTERRUPT(after, 1, SCALABLE_LOAD);
    assert_int_equal(sample.finding, TIMER_NO_ADDRESS);
    assert_int_equal(sample.cause, UNDECODED_UNSUPPORTED);
}

TEST(a_plt_entry_gives_its_slot)
{
    const uint32_t entry[] = {PAGE, LOAD_FROM_PAGE};
    uint64_t slot;
    assert_true(arch_aarch64.plt_jump((const uint8_t *)entry, sizeof(entry), CODE, &slot));
    assert_int_equal(slot, 0x402020);
    assert_false(arch_aarch64.plt_jump((const uint8_t *)entry, sizeof(entry) - 1, CODE, &slot));
}

static void assert_reads(uint32_t word, const char *expected)
{
    AUTO_BUFFER struct buffer text = {0};
    assert_int_equal(
        aarch64_disassemble((const uint8_t *)&word, sizeof(word), CODE, SYNTAX_DEFAULT, &text),
        sizeof(word));
    if (strstr(text.data, "install libLLVM")) {
        buffer_deinit(&text);
        skip();
    }
    assert_string_equal(text.data, expected);
}

static void assert_parks(uint32_t word, struct parking expected)
{
    struct instruction instruction;
    assert_true(arch_aarch64.decode((const uint8_t *)&word, sizeof(word), 0, &instruction));
    assert_memory_equal(&instruction.parking, &expected, sizeof(expected));
}

TEST(moves_to_and_from_vector_registers_park_values)
{
    assert_parks(0x9e6600e3, (struct parking){8, 3, 7, true});  /* fmov x3, d7 */
    assert_parks(0x1e270067, (struct parking){4, 3, 7, false}); /* fmov s7, w3 */
    assert_parks(0x9e7800e3, (struct parking){0});              /* fcvtzs x3, d7 */
}

TEST(instructions_read_with_absolute_targets)
{
    assert_reads(ATOMIC_ADD, "ldaddal x1, x2, [x0]");
    assert_reads(LOAD_FROM_PAGE, "ldr x17, [x16, #0x20]");
    assert_reads(TRY_AGAIN, "cbnz w2, 0x400fe4");
    assert_reads(TEST_BIT, "tbnz w0, #0x3, 0x400ff8");
    assert_reads(PAGE, "adrp x16, 0x402000");
    assert_reads(0x02000000, ".inst 0x02000000");
}

RUN_TESTS(cmocka_unit_test(the_charge_goes_where_this_cpu_waits),
          cmocka_unit_test(a_cpu_may_finish_its_atomics_and_drop_its_loads),
          cmocka_unit_test(imprecise_interrupts_prove_no_absence_of_accesses),
          cmocka_unit_test(an_imprecise_interrupt_keeps_its_access_and_casts_doubt_on_it),
          cmocka_unit_test(a_landing_is_believed_only_if_most_interrupts_show_it),
          cmocka_unit_test(an_exclusive_load_shows_the_atomic_store_that_follows),
          cmocka_unit_test(a_barrier_waits_for_the_stores_before_it),
          cmocka_unit_test(a_lost_base_comes_from_the_thread_pointer),
          cmocka_unit_test(scalable_vectors_are_not_decoded),
          cmocka_unit_test(a_plt_entry_gives_its_slot),
          cmocka_unit_test(moves_to_and_from_vector_registers_park_values),
          cmocka_unit_test(instructions_read_with_absolute_targets))
