/* Small pieces of code, interrupted at the label 1. */
#include "arch/x86/x86.h"
#include "source/timer/arguments.h"
#include "source/timer/loops.h"
#include "source/timer/touches.h"
#include "unit.h"

#define REGISTERS(...) ((const uint64_t[MAX_REGISTERS]){__VA_ARGS__})

enum {
    ZERO_FLAG = 0x40,
    LESS_FLAGS = 0x85,
    THREAD_POINTER = 0x7000,
    STACK = 0x9000,
    CODE = 0x400000
};

/* What every sample has on its stack. */
static const uint64_t stack[] = {0x1000, 0x2000, 0x3000, 0x4000};

/* The assembler leaves the code as data, after its size and the offset of the label. */
#define PIECE(assembly)                                                                            \
    ({                                                                                             \
        const uint8_t *piece;                                                                      \
        __asm__(".pushsection .rodata; 7: .byte 9f - 8f, 1f - 8f; 8: " assembly                    \
                "; 9: .popsection; lea 7b(%%rip), %0"                                              \
                : "=r"(piece));                                                                    \
        piece;                                                                                     \
    })

#define INTERRUPT(assembly, flags, ...) interrupt(PIECE(assembly), flags, REGISTERS(__VA_ARGS__))

static void decode(struct function *function, const uint8_t *piece)
{
    function_init(function, &arch_x86_64, piece + 2, piece[0]);
    loops_mark(function, &arch_x86_64);
    arguments_mark(function, &arch_x86_64);
}

static struct timer_sample interrupt_at(struct function *function, uint8_t offset, uint16_t flags,
                                        const uint64_t *registers)
{
    struct interrupt at = {
        .next = {function_find(function, offset), CODE},
        .state = {.arch = &arch_x86_64,
                  .known_registers = X86_ALL_REGISTERS,
                  .flags = {flags, UINT16_MAX}},
        .thread_pointer = THREAD_POINTER,
        .stack = cursor_over(stack, sizeof(stack)),
    };
    memcpy(at.state.registers, registers, sizeof(at.state.registers));
    struct timer_sample sample = {0};
    interrupt_find_touches(&at, &sample);
    return sample;
}

static struct timer_sample interrupt(const uint8_t *piece, uint16_t flags,
                                     const uint64_t *registers)
{
    CLEANUP(function_deinit) struct function function;
    decode(&function, piece);
    return interrupt_at(&function, piece[1], flags, registers);
}

static void assert_charged(struct timer_sample sample, uint64_t address, unsigned size)
{
    assert_int_equal(sample.finding, TIMER_ACCESS);
    assert_int_equal(sample.touches[0].address, address);
    assert_int_equal(sample.touches[0].size, size);
}

TEST(the_instruction_before_is_charged)
{
    struct timer_sample sample =
        INTERRUPT("lock addl $1, 8(%%rdi,%%rsi,4); 1: mov (%%rdx), %%rax; ret",
                  0, [X86_RDI] = 0x1000, [X86_RSI] = 3, [X86_RDX] = 0x2000);
    assert_charged(sample, 0x1014, 4);
    assert_true(sample.touches[0].reads && sample.touches[0].writes && sample.touches[0].atomic);
    assert_int_equal(sample.touch_count, 2);
    assert_int_equal(sample.touches[1].address, 0x2000);
    assert_false(sample.touches[1].writes);
}

TEST(an_address_that_is_only_computed_is_no_access)
{
    assert_int_equal(INTERRUPT("lea 8(%%rdi), %%rax; 1: ret", 0, 0).finding, TIMER_NO_ACCESS);
    assert_int_equal(INTERRUPT("nopl 8(%%rdi); 1: ret", 0, 0).finding, TIMER_NO_ACCESS);
    assert_int_equal(INTERRUPT("prefetcht0 (%%rdi); 1: ret", 0, 0).finding, TIMER_NO_ACCESS);
}

TEST(an_overwritten_base_is_recomputed_or_given_up)
{
    assert_charged(INTERRUPT("lea 16(%%rdi), %%rax; mov (%%rax), %%rax; 1: ret",
                             0, [X86_RDI] = 0x1000, [X86_RAX] = 0x5555),
                   0x1010, 8);
    struct timer_sample lost = INTERRUPT("mov (%%rax), %%rax; 1: ret", 0, [X86_RAX] = 0x5555);
    assert_int_equal(lost.finding, TIMER_NO_ADDRESS);
    assert_int_equal(lost.touch_count, 1);
}

TEST(the_flags_tell_which_way_led_here)
{
#define TWO_WAYS "cmpb $0, (%%rdi); je 1f; incw (%%rsi); 1: ret"
    assert_charged(INTERRUPT(TWO_WAYS, 0, [X86_RDI] = 0x1000, [X86_RSI] = 0x2000), 0x2000, 2);

    /* With the flag set, either may have come last. */
    assert_int_equal(INTERRUPT(TWO_WAYS, ZERO_FLAG, [X86_RDI] = 0x1000).finding, TIMER_UNDECODED);
}

TEST(a_comparison_and_its_branch_are_one)
{
    assert_charged(INTERRUPT("cmpl $0, (%%rdi); je 2f; 1: nop; 2: ret", 0, [X86_RDI] = 0x1000),
                   0x1000, 4);
}

TEST(a_thread_local_address_counts_from_the_thread_pointer)
{
    assert_charged(INTERRUPT("incq %%fs:-16; 1: ret", 0, 0), THREAD_POINTER - 16, 8);
}

TEST(a_repeated_store_is_interrupted_in_its_middle)
{
    assert_charged(INTERRUPT("nop; 1: rep stosb; ret", 0, [X86_RDI] = 0x1000, [X86_RCX] = 9),
                   0x1000, 1);
    assert_int_equal(INTERRUPT("nop; 1: rep stosb; ret", 0, [X86_RDI] = 0x1000).touch_count, 0);
}

TEST(an_atomic_waits_for_the_stores_since_the_last_one)
{
    struct timer_sample sample = INTERRUPT(
        "movq $1, (%%rdx); lock incq (%%rcx); movq $1, (%%rsi); lock incq (%%rdi); 1: ret",
        0, [X86_RDI] = 0x1000, [X86_RSI] = 0x2000, [X86_RCX] = 0x3000, [X86_RDX] = 0x4000);
    assert_charged(sample, 0x1000, 8);
    assert_int_equal(sample.touch_count, 4);
    for (size_t i = 0; i < sample.touch_count; i++)
        assert_int_equal(sample.touches[i].awaited, sample.touches[i].address == 0x2000);
}

TEST(a_loop_is_not_followed_past_its_end)
{
    struct timer_sample sample =
        INTERRUPT("2: movq $0, (%%rdi); 1: add $8, %%rdi; cmp %%rsi, %%rdi; jne 2b; ret",
                  0, [X86_RDI] = 0x1038, [X86_RSI] = 0x1040);
    assert_charged(sample, 0x1038, 8);
    for (size_t i = 0; i < sample.touch_count; i++)
        assert_true(sample.touches[i].address < 0x1040);
}

static const struct touch *touch_at(const struct timer_sample *sample, uint64_t address)
{
    for (size_t i = 0; i < sample->touch_count; i++)
        if (sample->touches[i].address == address)
            return &sample->touches[i];
    return NULL;
}

TEST(a_base_is_found_in_its_slot_of_the_stack)
{
    assert_charged(
        INTERRUPT("mov 8(%%rsp), %%rax; mov 16(%%rax), %%rax; 1: ret", 0, [X86_RSP] = STACK),
        0x2010, 8);

    /* The sample shows the slot as it was after this store. */
    struct timer_sample overwritten =
        INTERRUPT("mov 8(%%rsp), %%rax; mov %%rdx, 8(%%rsp); mov 16(%%rax), %%rax; 1: ret",
                  0, [X86_RSP] = STACK, [X86_RDX] = 0x2000);
    assert_int_equal(overwritten.finding, TIMER_NO_ADDRESS);
}

TEST(a_slot_below_the_stack_pointer_holds_its_argument)
{
#define LEAF(between)                                                                              \
    "push %%rbp; mov %%rsp, %%rbp; mov %%rdi, -24(%%rbp); 2: mov -24(%%rbp), %%rax;"               \
    "mov 8(%%rax), %%rax; 1:" between "; test %%eax, %%eax; jne 2b; pop %%rbp; ret"
#define IN_LEAF [X86_RSP] = STACK, [X86_RBP] = STACK, [X86_RDI] = 0x1000
    assert_charged(INTERRUPT(LEAF("nop"), 0, IN_LEAF), 0x1008, 8);
    assert_int_not_equal(INTERRUPT(LEAF("addq $8, -24(%%rbp)"), 0, IN_LEAF).finding, TIMER_ACCESS);
    assert_int_not_equal(INTERRUPT(LEAF("inc %%rdi"), 0, IN_LEAF).finding, TIMER_ACCESS);
}

TEST(padding_before_a_loop_hides_nothing)
{
    assert_charged(
        INTERRUPT("nop; nop; 1: inc %%rbx; mov (%%rsp), %%rax; cmp 8(%%rax), %%rbx; jl 1b; ret",
                  LESS_FLAGS, [X86_RSP] = STACK, [X86_RAX] = 0x1000, [X86_RBX] = 5),
        0x1008, 8);
}

TEST(the_registers_tell_a_loop_from_its_entry)
{
#define COUNTED_LOOP                                                                               \
    "xor %%ecx, %%ecx; mov (%%rsi), %%rdx; 1: inc %%rcx; cmp (%%rdi), %%rcx; jl 1b; ret"
    assert_charged(INTERRUPT(COUNTED_LOOP, LESS_FLAGS, [X86_RDI] = 0x1000, [X86_RCX] = 3), 0x1000,
                   8);
    assert_charged(INTERRUPT(COUNTED_LOOP, ZERO_FLAG | 4, [X86_RSI] = 0x2000), 0x2000, 8);
}

TEST(ways_that_agree_leave_no_doubt)
{
    assert_charged(INTERRUPT("cmpl $0, (%%rdi); je 1f; cmpl $1, (%%rdi); 1: ret",
                             ZERO_FLAG, [X86_RDI] = 0x1000),
                   0x1000, 4);
    assert_int_equal(
        INTERRUPT("test %%al, %%al; je 1f; sub %%cl, %%dl; 1: ret", ZERO_FLAG | 4, 0).finding,
        TIMER_NO_ACCESS);
}

/* The count of a shared_ptr goes up atomically only if the program has threads. */
TEST(a_way_that_ends_in_a_jump_can_agree_too)
{
#define COUNT_UP(plain)                                                                            \
    INTERRUPT("cmpb $0, (%%rsi); je 2f; addl $1, " plain "; jmp 1f; 2: lock addl $1, 8(%%rax);"    \
              "1: ret",                                                                            \
              0, [X86_RAX] = 0x1000, [X86_RSI] = 0x2000)
    struct timer_sample sample = COUNT_UP("8(%%rax)");
    assert_charged(sample, 0x1008, 4);
    assert_true(sample.touches[0].atomic);
    assert_int_equal(COUNT_UP("64(%%rax)").finding, TIMER_UNDECODED);
}

TEST(ways_that_end_at_one_line_have_its_first_load_as_their_stand_in)
{
#define TWO_TESTS(offset)                                                                          \
    INTERRUPT("cmpb $1, 8(%%rdi); jne 1f; cmpb $2, " offset "(%%rdi); jne 1f; ret; 1: ret",        \
              0, [X86_RDI] = 0x1000)
    struct timer_sample sample = TWO_TESTS("0");
    assert_int_equal(sample.finding, TIMER_STAND_IN);
    assert_int_equal(sample.touches[0].address, 0x1008);
    assert_int_equal(TWO_TESTS("64").finding, TIMER_UNDECODED);
}

TEST(the_cases_of_an_interpreter_share_the_line_of_their_operation)
{
#define TWO_CASES(offset)                                                                          \
    INTERRUPT("cmpb $0, (%%rdi); je 2f; movzbl " offset                                            \
              "(%%rdi), %%ecx; add %%rdx, %%rcx; jmp 1f; "                                         \
              "2: mov 8(%%rdi), %%rcx; 1: ret",                                                    \
              ZERO_FLAG | 4, [X86_RDI] = 0x1000)
    struct timer_sample sample = TWO_CASES("4");
    assert_int_equal(sample.finding, TIMER_STAND_IN);
    assert_int_equal(sample.touches[0].address, 0x1008);
    assert_int_equal(TWO_CASES("64").finding, TIMER_UNDECODED);
}

TEST(a_jump_through_a_register_is_a_way_in)
{
    assert_int_equal(INTERRUPT("jmp *%%rax; incl (%%rdi); 1: ret", 0, [X86_RAX] = CODE + 4).finding,
                     TIMER_NO_ACCESS);
    assert_charged(
        INTERRUPT("jmp *%%rax; incl (%%rdi); 1: ret", 0, [X86_RAX] = CODE + 2, [X86_RDI] = 0x1000),
        0x1000, 4);
}

TEST(a_list_walk_has_the_next_node_as_its_stand_in)
{
    struct timer_sample walk = INTERRUPT(
        "2: mov 8(%%rdi), %%rdi; 1: test %%rdi, %%rdi; jne 2b; ret", 0, [X86_RDI] = 0x1000);
    assert_int_equal(walk.finding, TIMER_STAND_IN);
    assert_int_equal(walk.touches[0].address, 0x1008);
    assert_int_equal(walk.touches[0].base_value, 0x1000);

    /* A search may end at the next node, so no other touch claims the stand-in's address. */
    struct timer_sample search = INTERRUPT(
        "2: mov 8(%%rdi), %%rdi; 1: cmp %%rsi, (%%rdi); jne 2b; ret", 0, [X86_RDI] = 0x1000);
    assert_int_equal(search.finding, TIMER_STAND_IN);
    assert_int_equal(search.touches[0].address, 0x1008);
    assert_int_equal(search.touch_count, 2);
    assert_int_equal(search.touches[1].address, 0x1000);
}

TEST(an_access_with_no_address_keeps_its_base_and_its_cause)
{
    struct timer_sample lost = INTERRUPT("mov 24(%%rdi), %%rdi; 1: ret", 0, [X86_RDI] = 0x1000);
    assert_int_equal(lost.cause, UNDECODED_REGISTER_LOST);
    assert_int_equal(lost.touches[0].base_register, X86_RDI);
    assert_int_equal(lost.touches[0].address, 24);
    assert_int_equal(INTERRUPT("incl %%gs:8; 1: ret", 0, 0).cause, UNDECODED_UNSUPPORTED);
    assert_int_equal(INTERRUPT(TWO_WAYS, ZERO_FLAG, [X86_RDI] = 0x1000).cause, UNDECODED_AMBIGUOUS);
}

TEST(a_string_instruction_is_charged_where_it_was)
{
    assert_charged(INTERRUPT("stosl; 1: ret", 0, [X86_RDI] = 0x1004), 0x1000, 4);
    assert_charged(INTERRUPT("rep stosq; 1: ret", 0, [X86_RDI] = 0x1008), 0x1000, 8);
}

TEST(fences_wait_for_stores)
{
    assert_true(INTERRUPT("mfence; 1: ret", 0, 0).waits_for_stores);
    assert_true(INTERRUPT("rdtscp; 1: ret", 0, 0).waits_for_stores);
    assert_true(INTERRUPT("syscall; 1: ret", 0, 0).waits_for_stores);
    assert_true(INTERRUPT("lock xadd %%rax, (%%rax); 1: ret", 0, 0).waits_for_stores);
    assert_false(INTERRUPT("incl (%%rax); 1: ret", 0, 0).waits_for_stores);
}

TEST(a_loop_is_followed_through_its_arithmetic)
{
    uint64_t seed = 12345;
    struct timer_sample sample =
        INTERRUPT("1: imul $1000003, %%rsi, %%rsi; ror $7, %%rsi; mov %%rsi, %%rax; shr $3, %%rax;"
                  "xor %%edx, %%edx; div %%rcx; incq (%%rdi,%%rdx,8); incq (%%rbx); jmp 1b",
                  0, [X86_RSI] = seed, [X86_RDI] = 0x100000, [X86_RCX] = 9973, [X86_RBX] = 0x2000);
    for (int turn = 0; turn < 4; turn++) {
        seed *= 1000003;
        seed = seed >> 7 | seed << 57;
        const struct touch *touch = touch_at(&sample, 0x100000 + (seed >> 3) % 9973 * 8);
        assert_non_null(touch);
        assert_false(touch->repeated);
    }
    assert_true(touch_at(&sample, 0x2000)->repeated);
}

/* A task of an async runtime keeps its variables in memory. */
TEST(a_pointer_that_is_only_loaded_again_keeps_its_address)
{
#define RELOADING(slot)                                                                            \
    INTERRUPT("2: mov 8(%%rdi), %%rcx; mov %%rsi, " slot "(%%rdi); lock incq (%%rcx);"             \
              "1: dec %%eax; jne 2b; ret",                                                         \
              0, [X86_RDI] = 0x1000, [X86_RCX] = 0x2000, [X86_RAX] = 1)
    assert_true(RELOADING("16").touches[0].repeated);
    assert_false(RELOADING("8").touches[0].repeated);
}

TEST(an_atomic_that_was_seen_to_run_outweighs_a_jump)
{
    const uint8_t *code =
        PIECE("test %%al, %%al; je 2f; xor %%eax, %%eax; jmp 1f; 2: lock incq (%%rdi); 1: ret");
    const uint64_t *registers = REGISTERS([X86_RDI] = 0x1000);
    const uint16_t zero = ZERO_FLAG | 4;
    CLEANUP(function_deinit) struct function function;
    decode(&function, code);
    assert_int_equal(interrupt_at(&function, code[1], zero, registers).finding, TIMER_UNDECODED);
    interrupt_at(&function, 0, 0, registers);
    assert_charged(interrupt_at(&function, code[1], zero, registers), 0x1000, 8);
}

/* Another thread, or this one with an earlier task, has often stalled on the way with the jump. */
TEST(counts_do_not_choose_between_writes_to_one_line)
{
    const uint8_t *code = PIECE("jne 2f; lock xadd %%rax, (%%rdx); jmp 1f;"
                                "2: lock xadd %%rax, (%%rcx); 1: ret");
    const uint64_t *registers = REGISTERS([X86_RDX] = 0x1000, [X86_RCX] = 0x1008);
    CLEANUP(function_deinit) struct function function;
    decode(&function, code);
    for (int i = 0; i < 100; i++)
        assert_charged(interrupt_at(&function, 7, 0, registers), 0x1000, 8);
    struct timer_sample sample = interrupt_at(&function, code[1], 0, registers);
    assert_int_equal(sample.finding, TIMER_STAND_IN);
    assert_int_equal(sample.touch_count, 1);
    assert_int_equal(sample.touches[0].address, 0x1008);
}

RUN_TESTS(cmocka_unit_test(counts_do_not_choose_between_writes_to_one_line),
          cmocka_unit_test(an_atomic_that_was_seen_to_run_outweighs_a_jump),
          cmocka_unit_test(a_pointer_that_is_only_loaded_again_keeps_its_address),
          cmocka_unit_test(the_instruction_before_is_charged),
          cmocka_unit_test(an_address_that_is_only_computed_is_no_access),
          cmocka_unit_test(an_overwritten_base_is_recomputed_or_given_up),
          cmocka_unit_test(the_flags_tell_which_way_led_here),
          cmocka_unit_test(a_comparison_and_its_branch_are_one),
          cmocka_unit_test(a_thread_local_address_counts_from_the_thread_pointer),
          cmocka_unit_test(a_repeated_store_is_interrupted_in_its_middle),
          cmocka_unit_test(an_atomic_waits_for_the_stores_since_the_last_one),
          cmocka_unit_test(a_loop_is_not_followed_past_its_end),
          cmocka_unit_test(a_base_is_found_in_its_slot_of_the_stack),
          cmocka_unit_test(a_slot_below_the_stack_pointer_holds_its_argument),
          cmocka_unit_test(padding_before_a_loop_hides_nothing),
          cmocka_unit_test(the_registers_tell_a_loop_from_its_entry),
          cmocka_unit_test(ways_that_agree_leave_no_doubt),
          cmocka_unit_test(a_way_that_ends_in_a_jump_can_agree_too),
          cmocka_unit_test(ways_that_end_at_one_line_have_its_first_load_as_their_stand_in),
          cmocka_unit_test(the_cases_of_an_interpreter_share_the_line_of_their_operation),
          cmocka_unit_test(a_jump_through_a_register_is_a_way_in),
          cmocka_unit_test(a_list_walk_has_the_next_node_as_its_stand_in),
          cmocka_unit_test(an_access_with_no_address_keeps_its_base_and_its_cause),
          cmocka_unit_test(a_string_instruction_is_charged_where_it_was),
          cmocka_unit_test(fences_wait_for_stores),
          cmocka_unit_test(a_loop_is_followed_through_its_arithmetic))
