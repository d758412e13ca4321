/* Turns a kernel's sample into an interrupt for touches.c, and adds who called the sampled code. */
#include "source/timer/decoder.h"

#include "base/clock.h"
#include "source/stack_dump.h"
#include "source/timer/live.h"
#include "source/timer/spin.h"
#include "source/timer/touches.h"
#include "symbols/source.h"
#include "symbols/unwind.h"

enum { THREAD_POINTER_TRIES = 4 };

/* A thread that is sampled faster than this is in a burst, which the recorder must keep up with. */
#define HURRIED_PERIOD (NS_PER_MS / 2)

struct known_thread {
    const struct thread *key;
    const struct address_space *space;
    uint64_t pointer;
    unsigned tries;
    uint64_t tried_at;
    uint64_t sampled_at;
};

struct caching_decoder {
    struct decoder decoder;
    const struct arch *arch;
    struct code_cache code;
    struct recall *recall;
    struct map threads;
};

static struct known_thread *find_thread(struct caching_decoder *decoder,
                                        const struct thread *thread, uint64_t time)
{
    struct known_thread *known = map_insert(&decoder->threads, struct known_thread, &thread);
    if (known->space != thread->space)
        *known = (struct known_thread){.key = thread, .space = thread->space};
    /* A process that is starting has none yet. Samples of one batch would all see the same. */
    if (!known->pointer && known->tries < THREAD_POINTER_TRIES && time >= known->tried_at &&
        live_may_find_thread_pointer(decoder->arch, thread)) {
        known->tries++;
        known->tried_at = clock_now();
        known->pointer = live_thread_pointer(decoder->arch, thread);
    }
    return known;
}

/* A sample holds the registers that were asked for, in the order of their perf numbers. */
static uint64_t sampled_register(const struct decoder *decoder, const struct sample *sample,
                                 unsigned perf_number)
{
    return words_at(sample->registers,
                    __builtin_popcountll(decoder->registers & ((UINT64_C(1) << perf_number) - 1)));
}

static struct cpu_state state_of(const struct caching_decoder *decoder, const struct sample *sample)
{
    const struct arch *arch = decoder->arch;
    struct cpu_state state = {
        .arch = arch,
        .known_registers = arch_all_registers(arch),
    };
    if (arch->perf_flags)
        state.flags = (struct flags){sampled_register(&decoder->decoder, sample, arch->perf_flags),
                                     UINT16_MAX};
    for (unsigned i = 0; i < arch->register_count; i++)
        state.registers[i] =
            sampled_register(&decoder->decoder, sample, arch->registers[i].perf_number);
    return state;
}

static struct stack_sample stack_of(const struct sample *sample, const struct cpu_state *state)
{
    struct stack_sample stack = {.arch = state->arch,
                                 .frame.ip = sample->ip,
                                 .stack = sample->stack.at,
                                 .stack_size = cursor_left(&sample->stack)};
    memcpy(stack.frame.registers, state->registers, sizeof(state->registers));
    return stack;
}

/* A lock is mostly taken in a function of its own, and waits there for its caller's stores. */
static void add_caller_stores(const struct interrupt *interrupt, const struct stack_sample *stack,
                              struct timer_sample *decoded)
{
    const struct thread *thread = interrupt->query.thread;
    const struct mapping *callee = address_space_find(thread->space, stack->frame.ip);
    struct frame_registers caller;
    if (!unwind_to_caller(callee, stack, &caller) ||
        (decoded->caller ? caller.ip != decoded->caller
                         : address_space_find(thread->space, caller.ip) != callee))
        return;

    const struct arch *arch = stack->arch;
    struct found_code found =
        code_cache_find(interrupt->code, thread, caller.ip, interrupt->query.time);
    struct interrupt call = {
        .next = found.position,
        .extent = found.extent,
        .state = {.arch = arch,
                  .known_registers = arch->callee_saved | register_bit(arch->stack_pointer)},
        .thread_pointer = interrupt->thread_pointer,
        .stack = interrupt->stack,
    };
    if (!call.next.node || !call.next.node->follows ||
        !instruction_calls(&call.next.node[-1].instruction))
        return;
    call.next.node--;
    memcpy(call.state.registers, caller.registers, sizeof(call.state.registers));
    cursor_bytes(&call.stack, caller.registers[arch->stack_pointer] - decoded->stack_pointer);
    interrupt_add_awaited_stores(&call, decoded);
}

static bool is_within_reach(uint64_t ip, uint64_t origin)
{
    return (int64_t)(ip - origin) == (int32_t)(ip - origin);
}

/* Marks the touches that the user's code made around a library's. Those too far away to be stored
 * go. */
static void place_touches(struct address_space *space, uint64_t sampled_ip,
                          struct timer_sample *decoded)
{
    size_t kept = timer_sample_charges(decoded);
    uint64_t ip = kept ? decoded->touches[0].ip : sampled_ip;
    /* The user's lambda may be inlined into a library's function, and be sampled just after. */
    if (decoded->caller && !source_is_library(address_space_find(space, ip), ip))
        decoded->caller = 0;
    for (size_t i = kept; i < decoded->touch_count; i++) {
        struct touch touch = decoded->touches[i];
        touch.in_caller =
            decoded->caller && !source_is_library(address_space_find(space, touch.ip), touch.ip);
        if (is_within_reach(touch.ip, touch.in_caller ? decoded->caller : ip))
            decoded->touches[kept++] = touch;
    }
    decoded->touch_count = kept;
}

static void decode(struct decoder *base, struct thread *thread, const struct sample *sample,
                   struct timer_sample *decoded)
{
    struct caching_decoder *decoder = CONTAINER_OF(base, struct caching_decoder, decoder);
    *decoded = (struct timer_sample){.finding = TIMER_UNDECODED, .cause = UNDECODED_UNSUPPORTED};
    if (sample->register_abi != PERF_SAMPLE_REGS_ABI_64 ||
        sample->registers.count != (size_t)__builtin_popcountll(base->registers))
        return;

    struct interrupt interrupt = {
        .landings = base->landings,
        .state = state_of(decoder, sample),
        .stack = sample->stack,
        .query = {decoder->recall, thread, sample->time},
        .code = &decoder->code,
    };
    decoded->stack_pointer = interrupt.state.registers[decoder->arch->stack_pointer];
    thread_saw_stack_pointer(thread, decoded->stack_pointer);
    struct known_thread *known = find_thread(decoder, thread, sample->time);
    decoded->thread_pointer = interrupt.thread_pointer =
        known->pointer ?: thread_pointer_of(thread);
    interrupt.hurried = sample->time - known->sampled_at < HURRIED_PERIOD;
    known->sampled_at = sample->time;

    code_cache_trim(&decoder->code);
    decoder->code.saves_time = base->is_behind;
    struct found_code found = code_cache_find(&decoder->code, thread, sample->ip, sample->time);
    decoded->cause = found.cause;
    if (!found.position.node)
        return;
    interrupt.next = found.position;
    interrupt.extent = found.extent;
    decoded->spins = interrupt_spins(&interrupt);
    decoded->left_kernel = interrupt_follows_system_call(&interrupt);
    const struct node *charged = interrupt_find_touches(&interrupt, decoded);
    if (!decoded->touch_count && !decoded->waits_for_stores && decoded->finding != TIMER_UNDECODED)
        return;

    struct stack_sample stack = stack_of(sample, &interrupt.state);
    decoded->caller = unwind_to_user_code(thread->space, &stack);
    if (found.extent == CODE_FUNCTION && charged && charged->first_fence)
        add_caller_stores(&interrupt, &stack, decoded);
    place_touches(thread->space, sample->ip, decoded);
}

static void foresee(struct decoder *base, const struct thread *thread, const struct sample *sample)
{
    struct caching_decoder *decoder = CONTAINER_OF(base, struct caching_decoder, decoder);
    code_cache_read_ahead(&decoder->code, thread, sample->ip, sample->time);
}

static void destroy(struct decoder *base)
{
    struct caching_decoder *decoder = CONTAINER_OF(base, struct caching_decoder, decoder);
    code_cache_deinit(&decoder->code);
    recall_destroy(decoder->recall);
    map_deinit(&decoder->threads);
    free(decoder);
}

struct decoder *decoder_create(const struct arch *arch)
{
    if (!arch->decode)
        return NULL;
    uint64_t registers =
        stack_dump_registers(arch) | (arch->perf_flags ? UINT64_C(1) << arch->perf_flags : 0);
    struct caching_decoder *decoder = must_alloc(1, sizeof(*decoder));
    decoder->decoder = (struct decoder){
        .registers = registers, .decode = decode, .foresee = foresee, .destroy = destroy};
    decoder->arch = decoder->code.arch = arch;
    decoder->recall = recall_create();
    return &decoder->decoder;
}
