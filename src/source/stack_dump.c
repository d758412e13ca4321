#include "source/stack_dump.h"

enum { PREFETCHED_STACK = 1024, PREFETCH_STEP = 64 };

uint64_t stack_dump_registers(const struct arch *arch)
{
    uint64_t mask = UINT64_C(1) << arch->perf_ip;
    for (unsigned i = 0; i < arch->register_count; i++)
        mask |= UINT64_C(1) << arch->registers[i].perf_number;
    return mask;
}

void stack_dump_request(struct perf_event_attr *attr, uint32_t bytes)
{
    attr->sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    attr->sample_regs_user |= stack_dump_registers(arch_native());
    attr->sample_stack_user = attr->sample_stack_user ?: bytes;
}

/* A sample holds the registers that were asked for, in the order of their perf numbers. */
static void spread_registers(uint64_t mask, struct words sampled, uint64_t by_number[static 64])
{
    for (size_t i = 0; mask && i < sampled.count; i++, mask &= mask - 1)
        by_number[__builtin_ctzll(mask)] = words_at(sampled, i);
}

bool stack_dump_read(const struct arch *arch, const struct perf_event_attr *attr,
                     const struct sample *sample, struct stack_sample *dump)
{
    if (!arch->register_count || sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    uint64_t by_number[64] = {0};
    spread_registers(attr->sample_regs_user, sample->registers, by_number);
    *dump = (struct stack_sample){.arch = arch,
                                  .frame.ip = by_number[arch->perf_ip],
                                  .stack = sample->stack.at,
                                  .stack_size = cursor_left(&sample->stack)};
    for (unsigned i = 0; i < arch->register_count; i++)
        dump->frame.registers[i] = by_number[arch->registers[i].perf_number];
    return dump->frame.ip;
}

/* With recursion an address comes more than once, and then it does not tell where chains meet. */
static void continue_chain(address_vector *unwound, struct words chain, size_t user_start)
{
    size_t meeting = 0, matches = 0;
    for (size_t i = user_start; i < chain.count; i++) {
        if (words_at(chain, i) == unwound->items[unwound->count - 1]) {
            meeting = i;
            matches++;
        }
    }
    for (size_t i = meeting + 1; matches == 1 && i < chain.count; i++)
        vector_push(unwound, words_at(chain, i));
}

struct words stack_dump_unwind(const struct arch *arch, struct address_space *space,
                               const struct record *record, address_vector *storage)
{
    const struct words chain = record->sample.callchain;
    struct stack_sample dump;
    if (!stack_dump_read(arch, &record->event->attr, &record->sample, &dump))
        return chain;
    /* Unwinding meets its cache misses one by one. The next sample most likely follows this one. */
    uintptr_t next = (uintptr_t)dump.stack + record->event->attr.sample_stack_user;
    for (size_t at = 0; dump.stack_size && at < PREFETCHED_STACK; at += PREFETCH_STEP)
        __builtin_prefetch((const void *)(next + at), 0, 2);
    storage->count = 0;
    size_t at = 0;
    for (; at < chain.count && words_at(chain, at) != (uint64_t)PERF_CONTEXT_USER; at++)
        vector_push(storage, words_at(chain, at));
    vector_push(storage, (uint64_t)PERF_CONTEXT_USER);
    if (!unwind_stack(space, &dump, storage))
        continue_chain(storage, chain, at);
    return (struct words){storage->items, storage->count};
}
