#include "symbols/unwind_rules.h"

#include "symbols/code.h"
#include "symbols/dwarf/units.h"
#include "symbols/process/binary_address.h"

#include <dwarf.h>

struct cached_frame {
    uint64_t key; /* an offset in the file */
    const struct unwind_rules *rules;
};

/* Go has its rules in .debug_frame. */
static Dwarf_Frame *read_frame(struct binary_address place, bool *is_from_eh_frame)
{
    struct binary *binary = place.binary;
    if (binary_lacks(binary, PART_FRAMES))
        binary->frame_information = dwarf_getcfi_elf(elf_file_for_unwinding(binary->file));
    Dwarf_Frame *frame = NULL;
    *is_from_eh_frame = dwarf_cfi_addrframe(binary->frame_information, place.address, &frame) == 0;
    if (!frame && (binary->dwarf || binary_has_debug_frame(binary)) &&
        binary_read_units(binary, DWARF_FOR_NAMES))
        dwarf_cfi_addrframe(dwarf_getcfi(binary->dwarf), place.address, &frame);
    return frame;
}

/* False unless the register is left alone, or saved at an offset from the CFA. */
static bool add_saved(struct unwind_rules *rules, Dwarf_Frame *frame, unsigned number)
{
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, room, &operations, &count) != 0)
        return false;
    if (count == 0) {
        /* libdw tells an undefined register from an unchanged one by the pointer. */
        rules->is_outermost |= operations && number == rules->arch->return_address;
        return true;
    }
    bool has_offset = count == 2 && operations[1].atom == DW_OP_plus_uconst;
    int64_t offset = has_offset ? (int64_t)operations[1].number : 0;
    rules->saved[rules->saved_count++] = (struct saved_register){number, (int32_t)offset};
    return operations[0].atom == DW_OP_call_frame_cfa && (count == 1 || has_offset) &&
           offset == (int32_t)offset;
}

static bool simplify(struct unwind_rules *rules, Dwarf_Frame *frame)
{
    const struct arch *arch = rules->arch;
    bool is_simple = add_saved(rules, frame, arch->return_address) && !rules->is_signal_frame;
    for (uint32_t kept = arch->callee_saved; kept; kept &= kept - 1)
        is_simple &= add_saved(rules, frame, __builtin_ctz(kept));
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) != 0 || count != 1 ||
        operations->atom != DW_OP_bregx || operations->number >= arch->register_count)
        return false;
    rules->base_register = (uint32_t)operations->number;
    rules->base_offset = (int64_t)operations->number2;
    return is_simple;
}

/* A register whose rule cannot be read becomes 0. */
static struct unwind_expression copy_rule(struct arena *arena, Dwarf_Frame *frame, unsigned number)
{
    static const Dwarf_Op unknown[] = {{.atom = DW_OP_lit0}, {.atom = DW_OP_stack_value}};
    Dwarf_Op room[3], *operations;
    size_t count;
    if (dwarf_frame_register(frame, (int)number, room, &operations, &count) != 0)
        return (struct unwind_expression){unknown, ARRAY_LENGTH(unknown)};
    if (!count)
        return (struct unwind_expression){0};
    return (struct unwind_expression){arena_copy(arena, operations, count * sizeof(*operations)),
                                      count};
}

static const struct full_rules *copy_rules(struct arena *arena, Dwarf_Frame *frame,
                                           const struct arch *arch)
{
    struct full_rules *full =
        arena_alloc(arena, sizeof(*full) + arch->register_count * sizeof(*full->registers));
    Dwarf_Op *operations;
    size_t count;
    if (dwarf_frame_cfa(frame, &operations, &count) == 0 && count)
        full->canonical_address = (struct unwind_expression){
            arena_copy(arena, operations, count * sizeof(*operations)), count};
    full->return_address = copy_rule(arena, frame, arch->return_address);
    for (unsigned i = 0; i < arch->register_count; i++)
        full->registers[i] = copy_rule(arena, frame, i);
    return full;
}

static const struct unwind_rules *read_rules(const struct mapping *code, uint64_t address)
{
    const struct arch *arch = code_arch(code);
    struct binary_address place = binary_address_of(code, address);
    bool is_from_eh_frame;
    AUTO_FREE Dwarf_Frame *frame =
        place.binary && arch->register_count ? read_frame(place, &is_from_eh_frame) : NULL;
    if (!frame)
        return NULL;
    size_t most_saved = (size_t)__builtin_popcount(arch->callee_saved) + 1;
    struct unwind_rules *rules =
        arena_alloc(&place.binary->all->arena, sizeof(*rules) + most_saved * sizeof(*rules->saved));
    *rules = (struct unwind_rules){.arch = arch, .restores_registers = is_from_eh_frame};
    dwarf_frame_info(frame, NULL, NULL, &rules->is_signal_frame);
    if (!simplify(rules, frame))
        rules->full = copy_rules(&place.binary->all->arena, frame, arch);
    return rules;
}

const struct unwind_rules *unwind_rules_at(const struct mapping *code, uint64_t address)
{
    if (!code || !code->binary ||
        (code->binary->kind != BINARY_FILE && code->binary->kind != BINARY_VDSO))
        return NULL;
    struct map *frames = &code->binary->frames;
    const uint64_t offset = mapping_file_offset(code, address);
    size_t known = frames->count;
    struct cached_frame *cached = map_insert(frames, struct cached_frame, &offset);
    if (frames->count > known)
        cached->rules = read_rules(code, address);
    return cached->rules;
}
