/*
 * Bounds the tracker's cost by rationing the blocks that it notes. A thread earns them with its CPU
 * time. One that has used up its ration overloads the tracker, which then skips the blocks of its
 * busiest calls for a while, provided that those die too young to be named with any certainty.
 *
 * `stack` is the stack pointer of the allocator's caller.
 */
#pragma once

#include "heap/layout.h"
#include "heap/system.h"

enum { RATION_ACCOUNT_BITS = 10, RATION_CALL_BITS = 12 };

/* A thread's is chosen by where its stack is. */
struct ration_account {
    _Alignas(64) int64_t blocks; /* that it may yet note */
    uint64_t cpu_time;           /* up to which it has earned */
    bool saw_overload;           /* since then */
};

/* Threads race for all of this. At worst a few more blocks are noted or skipped. */
struct ration {
    _Alignas(128) uint32_t overloaded_until; /* a tick */
    _Alignas(128) uint64_t skipped_calls[1 << RATION_CALL_BITS];
    struct ration_account accounts[1 << RATION_ACCOUNT_BITS];
};

extern HIDDEN struct ration ration;

HOT bool ration_is_overloaded(uint16_t tick)
{
    return UNLIKELY(tick < ration.overloaded_until);
}

/*
 * Tells calls apart without following their stacks. A library allocates for many sites, but seldom
 * the same size at the same depth. Threads agree in the low bits of that depth.
 */
HOT uint64_t ration_call(uintptr_t return_address, const uintptr_t *stack, size_t size)
{
    uint64_t size_class = size < 256 ? size : 256 + (uint64_t)__builtin_clzl(size);
    return (return_address ^ size_class << 43 ^ (uintptr_t)stack << 52) *
           UINT64_C(0x9e3779b97f4a7c15);
}

HOT uint64_t *ration_slot(uint64_t call)
{
    return &ration.skipped_calls[call >> (64 - RATION_CALL_BITS)];
}

HOT bool ration_skips(uint16_t tick, uintptr_t return_address, const uintptr_t *stack, size_t size)
{
    if (!ration_is_overloaded(tick))
        return false;
    uint64_t call = ration_call(return_address, stack, size);
    return *ration_slot(call) == call;
}

HOT struct ration_account *ration_account_of(const uintptr_t *stack)
{
    return &ration.accounts[(uint32_t)((uintptr_t)stack >> 16) * 0x9e3779b1 >>
                            (32 - RATION_ACCOUNT_BITS)];
}

/* Pays for one block. False if the account must be renewed. */
HOT bool ration_spend(const uintptr_t *stack)
{
    return !UNLIKELY(--ration_account_of(stack)->blocks < 0);
}

/* Returns false if the thread has not earned it, and so overloads the tracker. */
bool ration_renew(const uintptr_t *stack, uint16_t tick);

/* In an overload, decides about a call by its block's entry and the one that this has replaced. */
void ration_judge(uint64_t call, union shadow_entry replaced, union shadow_entry entry);
