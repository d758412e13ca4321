/* The whole decoder, on code that this test generates, and on series of samples that it makes up.
 */
#include "arch/x86/x86.h"
#include "base/clock.h"
#include "source/timer/decoder.h"
#include "unit.h"

#include <sys/mman.h>

enum { PAGE = 4096, ENTRY = 1024, DATA = 0x10000000, STACK = 0x20000000 };

struct rig {
    struct processes *processes;
    struct decoder *decoder;
    uint8_t *page;
    uint64_t code; /* the address of ENTRY in the page */
    uint64_t stack[4];
};

static void map(const struct rig *rig, uint64_t start, uint64_t length, uint32_t protection)
{
    processes_map(rig->processes, &(struct mapping_event){.pid = getpid(),
                                                          .tid = getpid(),
                                                          .start = start,
                                                          .length = length,
                                                          .protection = protection,
                                                          .path = "//anon"});
}

static struct rig rig_create(void)
{
    struct rig rig = {
        .processes = processes_create(NULL),
        .decoder = decoder_create(&arch_x86_64),
        .page = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
    };
    rig.code = (uintptr_t)rig.page + ENTRY;
    map(&rig, (uintptr_t)rig.page, PAGE, PROT_READ | PROT_WRITE | PROT_EXEC);
    map(&rig, DATA, 1 << 20, PROT_READ | PROT_WRITE);
    return rig;
}

static void rig_deinit(struct rig *rig)
{
    rig->decoder->destroy(rig->decoder);
    processes_destroy(rig->processes);
    munmap(rig->page, PAGE);
}

#define RIG CLEANUP(rig_deinit) struct rig rig = rig_create()

/* The assembler leaves the code as data, after its size. */
#define GENERATE(assembly)                                                                         \
    ({                                                                                             \
        const uint8_t *piece;                                                                      \
        __asm__(".pushsection .rodata; 7: .byte 9f - 8f; 8: " assembly                             \
                "; 9: .popsection; lea 7b(%%rip), %0"                                              \
                : "=r"(piece));                                                                    \
        memcpy(rig.page + ENTRY, piece + 1, piece[0]);                                             \
    })

/* A sample at an offset in the generated code. */
#define SAMPLE_AT(time, offset, ...)                                                               \
    decode(&rig, time, offset, (const uint64_t[MAX_REGISTERS]){[X86_RSP] = STACK, __VA_ARGS__})
#define SAMPLE(offset, ...) SAMPLE_AT(clock_now(), offset, __VA_ARGS__)

static struct timer_sample decode(struct rig *rig, uint64_t time, uint64_t offset,
                                  const uint64_t *registers)
{
    const struct arch *arch = &arch_x86_64;
    uint64_t sampled[MAX_REGISTERS] = {0};
    for (size_t i = 0; i < arch->register_count; i++)
        sampled[__builtin_popcountll(rig->decoder->registers &
                                     ((1u << arch->registers[i].perf_number) - 1))] = registers[i];
    struct sample sample = {
        .time = time,
        .ip = rig->code + offset,
        .register_abi = PERF_SAMPLE_REGS_ABI_64,
        .registers = {sampled, __builtin_popcountll(rig->decoder->registers)},
        .stack = cursor_over(rig->stack, sizeof(rig->stack)),
    };
    struct timer_sample decoded;
    rig->decoder->decode(rig->decoder, processes_thread(rig->processes, getpid(), getpid()),
                         &sample, &decoded);
    return decoded;
}

static void assert_found(struct timer_sample sample, enum timer_finding finding, uint64_t address)
{
    assert_int_equal(sample.finding, finding);
    assert_int_equal(sample.touches[0].address, address);
}

static void assert_undecoded(struct timer_sample sample, enum undecoded_cause cause)
{
    assert_int_equal(sample.finding, TIMER_UNDECODED);
    assert_int_equal(sample.cause, cause);
    assert_int_equal(sample.touch_count, 0);
}

TEST(code_with_no_loop_is_decoded)
{
    RIG;
    /* A card mark for a compressed pointer. */
    GENERATE("lea (%%r12,%%rdi,8), %%rax; shr $9, %%rax; movb $0, (%%rsi,%%rax); ret");
    assert_found(SAMPLE(12, [X86_RDI] = 0x1000, [X86_RAX] = 0x40, [X86_RSI] = DATA), TIMER_ACCESS,
                 DATA + 0x40);
}

TEST(code_that_changed_after_its_sample_is_refused)
{
    RIG;
    GENERATE("incq 8(%%rdi); ret");
    assert_found(SAMPLE(4, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 8);
    usleep(1);
    uint64_t before_change = clock_now();
    GENERATE("incq 72(%%rdi); ret");
    assert_undecoded(SAMPLE_AT(before_change, 4, [X86_RDI] = DATA), UNDECODED_CODE_CHANGED);
    assert_found(SAMPLE(4, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 72);
}

TEST(a_patched_constant_spoils_only_what_depends_on_it)
{
    RIG;
    GENERATE("mov $0x10000000, %%eax; mov (%%rax), %%eax; incq 8(%%rdi); ret");
    assert_found(SAMPLE(7, [X86_RAX] = 0), TIMER_ACCESS, DATA);
    usleep(1);
    uint64_t before_change = clock_now();
    GENERATE("mov $0x10000040, %%eax; mov (%%rax), %%eax; incq 8(%%rdi); ret");
    assert_found(SAMPLE_AT(before_change, 11, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 8);
    assert_int_not_equal(SAMPLE_AT(before_change, 7, [X86_RAX] = 0).finding, TIMER_ACCESS);
}

/* A JVM retires a compiled method with a jump over its first instruction. */
TEST(a_patched_entry_spoils_only_its_own_instructions)
{
    RIG;
    GENERATE(".fill 16, 1, 0x90; incq 8(%%rdi); incq 16(%%rdi); ret");
    assert_found(SAMPLE(20, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 8);
    usleep(1);
    uint64_t before_change = clock_now();
    GENERATE("jmp .+4000");
    assert_found(SAMPLE_AT(before_change, 20, [X86_RDI] = DATA), TIMER_STAND_IN, DATA + 8);
    assert_undecoded(SAMPLE_AT(before_change, 16, [X86_RDI] = DATA), UNDECODED_CODE_CHANGED);
    assert_undecoded(SAMPLE_AT(before_change, 8, [X86_RDI] = DATA), UNDECODED_CODE_CHANGED);
}

TEST(data_before_an_entry_hides_no_code)
{
    RIG;
    GENERATE(".fill 15, 1, 0x90; .byte 0xb8; incl 8(%%rdi); incq 16(%%rdi); ret");
    assert_found(SAMPLE(19, [X86_RDI] = DATA), TIMER_STAND_IN, DATA + 8);
    assert_int_equal(SAMPLE(16, [X86_RDI] = DATA).finding, TIMER_NO_ACCESS);
}

TEST(code_that_does_not_fit_the_sample_is_refused)
{
    RIG;
    GENERATE("incq 8(%%rdi); ret");
    assert_undecoded(SAMPLE(2, [X86_RDI] = DATA), UNDECODED_CODE_CHANGED);
}

TEST(code_that_is_gone_is_refused)
{
    RIG;
    GENERATE("incq 8(%%rdi); ret");
    assert_found(SAMPLE(4, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 8);
    usleep(1);
    mprotect(rig.page, PAGE, PROT_NONE);
    assert_undecoded(SAMPLE(4, [X86_RDI] = DATA), UNDECODED_CODE_CHANGED);
    assert_undecoded(SAMPLE(PAGE, [X86_RDI] = DATA), UNDECODED_CODE_UNREADABLE);
}

TEST(code_that_was_read_ahead_outlasts_its_process)
{
    RIG;
    GENERATE("incq 8(%%rdi); ret");
    uint64_t time = clock_now();
    rig.decoder->foresee(rig.decoder, processes_thread(rig.processes, getpid(), getpid()),
                         &(struct sample){.time = time, .ip = rig.code + 4});
    mprotect(rig.page, PAGE, PROT_NONE);
    assert_found(SAMPLE_AT(time, 4, [X86_RDI] = DATA), TIMER_ACCESS, DATA + 8);
}

TEST(only_a_table_of_constants_stands_in_for_its_elements)
{
    RIG;
    enum { TABLE = 0x30000000 };
    processes_map(rig.processes, &(struct mapping_event){.pid = getpid(),
                                                         .tid = getpid(),
                                                         .start = TABLE,
                                                         .length = PAGE,
                                                         .protection = PROT_READ,
                                                         .path = "/missing"});
    GENERATE("mov 16(%%rdi,%%rax,8), %%rax; ret");
    assert_found(SAMPLE(5, [X86_RDI] = TABLE), TIMER_STAND_IN, TABLE + 16);
    assert_int_equal(SAMPLE(5, [X86_RDI] = DATA).finding, TIMER_NO_ADDRESS);
}

TEST(the_return_address_leads_to_the_caller_and_back)
{
    RIG;
    GENERATE("mov %%rbx, %%rdi; call 1f; incq (%%rbp); ud2; 1: mov 8(%%rdi), %%rdi; ret");
    rig.stack[0] = rig.code + 8;
    struct timer_sample sample = SAMPLE(18, [X86_RBX] = DATA, [X86_RBP] = DATA + 64);
    assert_found(sample, TIMER_ACCESS, DATA + 8);
    assert_int_equal(sample.touches[1].address, DATA + 64);
}

TEST(a_steady_pointer_is_recalled_from_other_samples)
{
    RIG;
    GENERATE("mov -24(%%rsp), %%rax; mov 8(%%rax), %%rax; ret");
    assert_int_equal(SAMPLE(9, [X86_RAX] = 0).finding, TIMER_NO_ADDRESS);

    /* The samples lie a millisecond apart. Those at offset 5 catch the pointer in its register. */
    uint64_t time = clock_now();
    SAMPLE_AT(time += NS_PER_MS, 5, [X86_RAX] = DATA);
    assert_found(SAMPLE_AT(time += NS_PER_MS, 9, [X86_RAX] = 0), TIMER_STAND_IN, DATA + 8);
    for (int i = 0; i < 8; i++)
        SAMPLE_AT(time += NS_PER_MS, 5, [X86_RAX] = DATA);
    assert_found(SAMPLE_AT(time += NS_PER_MS, 9, [X86_RAX] = 0), TIMER_ACCESS, DATA + 8);

    /* Once it has changed, as many samples no longer make it steady. */
    for (int i = 0; i < 9; i++)
        SAMPLE_AT(time += NS_PER_MS, 5, [X86_RAX] = DATA + 64);
    assert_found(SAMPLE_AT(time += NS_PER_MS, 9, [X86_RAX] = 0), TIMER_STAND_IN, DATA + 72);
    assert_int_equal(SAMPLE_AT(time + NS_PER_SECOND, 9, [X86_RAX] = 0).finding, TIMER_NO_ADDRESS);
}

TEST(a_pointer_that_is_parked_in_a_vector_register_is_recalled)
{
    RIG;
    GENERATE("vmovq %%xmm3, %%rax; mov 8(%%rax), %%rax; movq %%xmm2, %%rdi; movq %%xmm3, %%rsi; "
             "ret");
    uint64_t time = clock_now();
    for (int i = 0; i < 8; i++)
        SAMPLE_AT(time += NS_PER_MS, 14, [X86_RDI] = DATA + 64);
    assert_int_equal(SAMPLE_AT(time += NS_PER_MS, 9, [X86_RAX] = 0).finding, TIMER_NO_ADDRESS);
    for (int i = 0; i < 8; i++)
        SAMPLE_AT(time += NS_PER_MS, 19, [X86_RDI] = DATA + 64, [X86_RSI] = DATA);
    assert_found(SAMPLE_AT(time + NS_PER_MS, 9, [X86_RAX] = 0), TIMER_ACCESS, DATA + 8);
}

TEST(a_global_pointer_is_read_from_the_process)
{
    RIG;
    static volatile uint64_t global = DATA;
    GENERATE("mov (%%rdi), %%rax; mov 8(%%rax), %%rax; ret");

    /* A reading after the sample tells only the kind of data. With one before it, it is sure. */
    assert_found(SAMPLE(7, [X86_RDI] = (uintptr_t)&global), TIMER_STAND_IN, DATA + 8);
    usleep(1);
    uint64_t between = clock_now();
    usleep(1);
    assert_found(SAMPLE_AT(between, 7, [X86_RDI] = (uintptr_t)&global), TIMER_ACCESS, DATA + 8);
}

TEST(a_way_that_is_never_seen_is_ruled_out)
{
    RIG;
    GENERATE("jmp 1f; cld; movq $1, (%%rdi); 1: ret");
    assert_int_equal(SAMPLE(10, [X86_RDI] = DATA).cause, UNDECODED_AMBIGUOUS);
    for (int i = 0; i < 16; i++)
        SAMPLE(3, [X86_RDI] = DATA);
    assert_found(SAMPLE(10, [X86_RDI] = DATA), TIMER_ACCESS, DATA);
    SAMPLE(0, [X86_RDI] = DATA);
    assert_int_equal(SAMPLE(10, [X86_RDI] = DATA).cause, UNDECODED_AMBIGUOUS);
}

RUN_TESTS(cmocka_unit_test(a_way_that_is_never_seen_is_ruled_out),
          cmocka_unit_test(code_with_no_loop_is_decoded),
          cmocka_unit_test(code_that_changed_after_its_sample_is_refused),
          cmocka_unit_test(a_patched_constant_spoils_only_what_depends_on_it),
          cmocka_unit_test(a_patched_entry_spoils_only_its_own_instructions),
          cmocka_unit_test(data_before_an_entry_hides_no_code),
          cmocka_unit_test(code_that_does_not_fit_the_sample_is_refused),
          cmocka_unit_test(code_that_is_gone_is_refused),
          cmocka_unit_test(code_that_was_read_ahead_outlasts_its_process),
          cmocka_unit_test(only_a_table_of_constants_stands_in_for_its_elements),
          cmocka_unit_test(the_return_address_leads_to_the_caller_and_back),
          cmocka_unit_test(a_steady_pointer_is_recalled_from_other_samples),
          cmocka_unit_test(a_pointer_that_is_parked_in_a_vector_register_is_recalled),
          cmocka_unit_test(a_global_pointer_is_read_from_the_process))
