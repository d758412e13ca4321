#include "replay/sample_stacks.h"

#include "source/stored_stack.h"
#include "symbols/source.h"

void sample_stacks_deinit(struct sample_stacks *stacks)
{
    vector_deinit(&stacks->unwound);
}

static void find_caller(struct access *access)
{
    if (access->in_kernel || !source_is_library(access->code, access->ip))
        return;
    /* After the marker and the ip come the return addresses. */
    for (size_t i = 2; i < access->stack.count; i++) {
        uint64_t address = words_at(access->stack, i);
        const struct mapping *code = address_space_find(access->space, address - 1);
        if (code && !source_is_library(code, address - 1)) {
            access->caller = address;
            access->caller_code = code;
            return;
        }
    }
}

static struct words unwind(struct sample_stacks *stacks, const struct record *record,
                           struct address_space *space)
{
    const struct sample *sample = &record->sample;
    struct words stack =
        stack_dump_unwind(arch_of_kernel(stacks->header->arch), space, record, &stacks->unwound);
    if (stack.data == sample->callchain.data && cursor_left(&sample->stack) &&
        !stacks->has_skipped_dumps) {
        stacks->has_skipped_dumps = true;
        notes_add(stacks->notes, "skipped the stack dumps of --call-graph dwarf that come from a "
                                 "32-bit process or an unknown instruction set");
    }
    return stack;
}

void sample_stacks_find(struct sample_stacks *stacks, const struct record *record,
                        const struct source *source, struct observation *seen)
{
    struct access *access = &seen->access;
    if (record->event->attr.sample_type & PERF_SAMPLE_STACK_USER)
        access->stack = unwind(stacks, record, access->space);
    else if (source->has_accesses)
        access->stack = stored_stack_of(&record->sample);
    for (size_t i = 0; i < seen->nearby_count; i++)
        seen->nearby[i].stack = access->stack;

    /* A chain of frame pointers skips the caller of a library that keeps none. */
    if (stack_was_unwound(access) && source->has_accesses && !source->timed)
        find_caller(access);
}
