#include "heap/ration.h"

#include "heap/span.h"

#include <errno.h>
#include <string.h>

enum {
    NS_PER_BLOCK = 1000,   /* of CPU time that earns one. Noting its life takes 5 to 50 ns. */
    OVERLOAD_DISCOUNT = 8, /* time in an overload earns so many times less */
    MOST_SAVED = 1 << 21,  /* blocks, which is also what a process starts with */
    BATCH = 1 << 12,       /* of those first blocks, that a thread takes at once */
    LEAST_RENEWAL = 512,   /* blocks that a thread must have earned */
    JUDGED_ONE_IN = 61,    /* a prime, so that each call in a loop has its turn */
    OVERLOAD_TICKS = 128,  /* after which every call is noted again */
    YOUNG_NS = 100000000,  /* perch looks a sample up about this much later */
};

struct ration ration;

static atomic_uint first_batches_taken;

static uint64_t earn(struct ration_account *account)
{
    struct timespec time = {0};
    int saved_errno = errno;
    syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &time);
    errno = saved_errno;
    uint64_t before = account->cpu_time;
    uint64_t now = (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
    account->cpu_time = now;
    uint64_t price = account->saw_overload ? OVERLOAD_DISCOUNT * NS_PER_BLOCK : NS_PER_BLOCK;
    account->saw_overload = false;
    /* Otherwise the account has changed hands. */
    return now > before ? (now - before) / price : BATCH;
}

static uint64_t income_of(struct ration_account *account)
{
    if (first_batches_taken >= MOST_SAVED / BATCH)
        return earn(account);
    first_batches_taken++;
    return BATCH;
}

/* Earnings wait for the end of an overload. Noting some of a loop's blocks costs nearly as much as
 * noting all, since the CPU cannot predict which. */
bool ration_renew(const uintptr_t *stack, uint16_t tick)
{
    struct ration_account *account = ration_account_of(stack);
    account->blocks = JUDGED_ONE_IN - 1;
    if (ration_is_overloaded(tick)) {
        account->saw_overload = true;
        return false;
    }
    uint64_t blocks = income_of(account);
    if (blocks >= LEAST_RENEWAL) {
        account->blocks = blocks < MOST_SAVED ? (int64_t)blocks : MOST_SAVED;
        return true;
    }
    memset(ration.skipped_calls, 0, sizeof(ration.skipped_calls));
    /* So no block is revived across one that was skipped. */
    ration.overloaded_until = (tick + OVERLOAD_TICKS) & ~(REVIVAL_TICKS - 1);
    return false;
}

void ration_judge(uint64_t call, union shadow_entry replaced, union shadow_entry entry)
{
    uint64_t age = (uint16_t)(entry.born - replaced.born) * tick_length_ns(entry.born);
    if (!replaced.word || replaced.site != entry.site || age > YOUNG_NS)
        return;
    span_report(GAP_OVERLOAD);
    *ration_slot(call) = call;
}
