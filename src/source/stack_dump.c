#include "source/stack_dump.h"

enum { SAMPLES_AHEAD = 2, PREFETCHED_HEAD = 320, CACHE_LINE = 64 };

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

/* Only those in the mask are set: to clear the rest would take longer than to read these. */
struct sampled_registers {
    uint64_t mask, by_number[64];
};

/* A sample holds the registers that were asked for, in the order of their perf numbers. */
static void spread_registers(uint64_t mask, struct words sampled, struct sampled_registers *all)
{
    all->mask = mask;
    for (size_t i = 0; mask && i < sampled.count; i++, mask &= mask - 1)
        all->by_number[__builtin_ctzll(mask)] = words_at(sampled, i);
    all->mask &= ~mask;
}

static uint64_t value_of(const struct sampled_registers *all, unsigned number)
{
    return all->mask >> number & 1 ? all->by_number[number] : 0;
}

bool stack_dump_read(const struct arch *arch, const struct perf_event_attr *attr,
                     const struct sample *sample, struct stack_sample *dump)
{
    if (!arch->register_count || sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
        return false;
    static const struct stack_sample empty; /* a copy is quicker than `rep stos` */
    struct sampled_registers sampled;
    spread_registers(attr->sample_regs_user, sample->registers, &sampled);
    *dump = empty;
    dump->arch = arch;
    dump->stack = sample->stack.at;
    dump->stack_size = cursor_left(&sample->stack);
    dump->frame.ip = value_of(&sampled, arch->perf_ip);
    for (unsigned i = 0; i < arch->register_count; i++)
        dump->frame.registers[i] = value_of(&sampled, arch->registers[i].perf_number);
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

/* The samples that follow this one in memory most likely have its size, and a stack like its. */
static void prefetch_later_sample(const struct record *record, struct stack_sample *dump)
{
    if (!record->bytes)
        return;
    dump->lookahead = SAMPLES_AHEAD * (size_t)record->size;
    uintptr_t later = (uintptr_t)record->bytes + dump->lookahead - CACHE_LINE / 2;
    for (size_t at = 0; at <= PREFETCHED_HEAD; at += CACHE_LINE)
        __builtin_prefetch((const void *)(later + at));
}

struct words stack_dump_unwind(const struct arch *arch, struct address_space *space,
                               const struct record *record, address_vector *storage)
{
    const struct words chain = record->sample.callchain;
    struct stack_sample dump;
    if (!stack_dump_read(arch, &record->event->attr, &record->sample, &dump))
        return chain;
    prefetch_later_sample(record, &dump);
    storage->count = 0;
    size_t at = 0;
    for (; at < chain.count && words_at(chain, at) != (uint64_t)PERF_CONTEXT_USER; at++)
        vector_push(storage, words_at(chain, at));
    vector_push(storage, (uint64_t)PERF_CONTEXT_USER);
    if (!unwind_stack(space, &dump, storage))
        continue_chain(storage, chain, at);
    return (struct words){storage->items, storage->count};
}
