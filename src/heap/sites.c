#include "heap/sites.h"

#include "heap/library_code.h"
#include "heap/span.h"

#include <errno.h>
#include <stddef.h>
#include <unwind.h>

/*
 * A frame that uses alloca may be smaller next time, and a place remembered in it may then lie
 * beyond the stack. Every stack has more than this above its first frame.
 */
enum { MAX_REMEMBERED_FRAME = 2048 / sizeof(uintptr_t) };

enum { MAX_UNWINDS_IN_VAIN = 256 };

/*
 * Each frame of a known stack takes some 10 ns to follow. A thread may follow one beyond the first
 * few for each so many nanoseconds of a tick. Its further blocks with deep stacks get no site.
 */
enum { NS_PER_DEEP_FRAME = 100 };

/* A thread's is chosen by where its stack is. */
static struct budget {
    _Alignas(64) _Atomic uint64_t frames; /* followed in this tick */
    _Atomic uint16_t tick;
} budgets[61];

struct frame {
    uintptr_t return_address;
    uint32_t caller_at;
};

struct stack_walk {
    const uintptr_t *stack;
    const uintptr_t *latest; /* the stack pointer of the latest frame */
    struct frame frames[SITE_MAX_DEPTH];
    unsigned depth;
};

/* A child that starts with no sites goes on counting. */
static _Atomic uint32_t site_count;
static atomic_bool is_full;

static uint32_t place_of(const struct stack_walk *walk, uintptr_t address, const uintptr_t *end)
{
    if ((size_t)(end - walk->latest) > MAX_REMEMBERED_FRAME ||
        (size_t)(end - walk->stack) > (size_t)MAX_REMEMBERED_FRAME * SITE_MAX_DEPTH)
        return 0;
    while (end > walk->latest && site_call(end[-1], 0) != site_call(address, 0))
        end--;
    return end > walk->latest ? (uint32_t)(end - walk->stack) : 0;
}

static _Unwind_Reason_Code visit(struct _Unwind_Context *context, void *data)
{
    struct stack_walk *walk = data;
    uintptr_t address = _Unwind_GetIP(context);
    if (!address)
        return _URC_END_OF_STACK;
    if (!walk->depth && address != walk->frames[0].return_address)
        return _URC_NO_REASON;

    /* In this callback, the CFA is the callee's, and so this frame's stack pointer. */
    const uintptr_t *pointer = (const uintptr_t *)_Unwind_GetCFA(context);
    if (walk->depth)
        walk->frames[walk->depth - 1].caller_at = place_of(walk, address, pointer);
    walk->frames[walk->depth++].return_address = address;
    walk->latest = pointer;
    return walk->depth < SITE_MAX_DEPTH &&
                   is_library_code(address - 1, _Unwind_GetRegionStart(context))
               ? _URC_NO_REASON
               : _URC_END_OF_STACK;
}

static union site_value add_site(const struct frame *frame, uint16_t callee, bool is_last)
{
    union site_value added = {
        .unwinds_left = is_last ? 0 : MAX_UNWINDS_IN_VAIN,
        .site = (uint16_t)(site_count + 1),
        .caller_at = frame->caller_at,
    };
    struct chunk *chunk = NULL;
    if (site_count == SITE_LAST)
        span_report(GAP_SITES_FULL);
    else
        chunk = tracker_add_chunk(chunk_key_of_site(++site_count));
    if (chunk)
        chunk->calls[added.site % CHUNK_WORDS] = site_call(frame->return_address, callee);
    is_full = !chunk || !tracker_put_site(site_key(frame->return_address, callee), added.word);
    return is_full ? (union site_value){0} : added;
}

static uint16_t add_stack(const struct stack_walk *walk)
{
    union site_value value = {0};
    for (unsigned i = 0; i < walk->depth; i++) {
        const struct frame *frame = &walk->frames[i];
        bool is_last = i + 1 == walk->depth;
        uint64_t key = site_key(frame->return_address, value.site);
        value.word = table_get(tracker.sites, key) ?: add_site(frame, value.site, is_last).word;
        if (!value.unwinds_left)
            break;
        if (!value.caller_at || value.caller_at != frame->caller_at) {
            value.unwinds_left--;
            tracker_put_site(key, value.word);
        }
    }
    return value.site;
}

__attribute__((noinline)) static uint16_t unwind(uintptr_t return_address, const uintptr_t *stack)
{
    if (is_full)
        return 0;
    int saved_errno = errno;
    struct stack_walk walk = {.stack = stack, .frames[0].return_address = return_address};
    _Unwind_Backtrace(visit, &walk);
    walk.depth += !walk.depth;
    lock_take(&tracker.lock);
    uint16_t site = add_stack(&walk);
    lock_release(&tracker.lock);
    errno = saved_errno;
    return site;
}

uint16_t site_find_slowly(uintptr_t return_address, const uintptr_t *stack, union site_value last)
{
    if (!last.unwinds_left)
        return unwind(return_address, stack);
    struct budget *budget = &budgets[((uintptr_t)stack >> 16) % LENGTH(budgets)];
    uint16_t tick = tracker.now->born;
    uint64_t frames = budget->tick == tick ? budget->frames : 0;
    if (frames * NS_PER_DEEP_FRAME > tick_length_ns(tick)) {
        /* Only once in a tick, since all threads read it. */
        if ((uint16_t)tracker.throttled != tick || !tracker.throttled)
            tracker.throttled = site_in_this_tick(return_address);
        span_report(GAP_DEEP_STACKS);
        return 0;
    }
    for (; last.unwinds_left; frames++)
        last.word = table_get(tracker.sites, site_caller_key(last, stack));
    atomic_store_explicit(&budget->frames, frames, memory_order_relaxed);
    atomic_store_explicit(&budget->tick, tick, memory_order_relaxed);
    return last.site ?: unwind(return_address, stack);
}
