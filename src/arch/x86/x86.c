#include "arch/x86/x86.h"

#include "base/cursor.h"

#include <elf.h>

/* The perf numbers are those of the kernel's asm/perf_regs.h, which only x86 machines have. */
static const struct arch_register registers[] = {
    [X86_RAX] = {"rax", 0},  [X86_RBX] = {"rbx", 1},  [X86_RCX] = {"rcx", 2},
    [X86_RDX] = {"rdx", 3},  [X86_RSI] = {"rsi", 4},  [X86_RDI] = {"rdi", 5},
    [X86_RBP] = {"rbp", 6},  [X86_RSP] = {"rsp", 7},  [X86_R8] = {"r8", 16},
    [X86_R9] = {"r9", 17},   [X86_R10] = {"r10", 18}, [X86_R11] = {"r11", 19},
    [X86_R12] = {"r12", 20}, [X86_R13] = {"r13", 21}, [X86_R14] = {"r14", 22},
    [X86_R15] = {"r15", 23},
};

/* Each entry has one `jmp *slot(%rip)`, after whatever prefixes its linker puts first. */
static bool plt_jump(const uint8_t *code, size_t size, uint64_t address, uint64_t *slot)
{
    struct cursor jump = cursor_over(code, size);
    uint8_t opcode = cursor_u8(&jump), operand_form = cursor_u8(&jump);
    if (opcode != 0xff || operand_form != 0x25)
        return false;
    int32_t displacement = (int32_t)cursor_u32(&jump);
    *slot = address + (jump.at - code) + displacement;
    return !jump.overrun;
}

static const uint8_t go_registers[] = {X86_RAX, X86_RBX, X86_RCX, X86_RDI, X86_RSI,
                                       X86_R8,  X86_R9,  X86_R10, X86_R11};

const struct arch arch_x86_64 = {
    .name = "x86-64",
    .kernel_name = "x86_64",
    .elf_machine = EM_X86_64,

    .registers = registers,
    .register_count = ARRAY_LENGTH(registers),
    .stack_pointer = X86_RSP,
    .frame_pointer = X86_RBP,
    .first_argument = X86_RDI,
    .go_registers = go_registers,
    .go_register_count = ARRAY_LENGTH(go_registers),
    .return_address = X86_RIP,
    .callee_saved = X86_CALLEE_SAVED,
    .perf_flags = 9,
    .perf_ip = 8,
    .red_zone = 128,

    .thread_locals_below = true,
    .robust_list_offset = 0x2e0,

    .relocations = {.copy = R_X86_64_COPY,
                    .thread_module = R_X86_64_DTPMOD64,
                    .jump_slot = R_X86_64_JUMP_SLOT,
                    .global_data = R_X86_64_GLOB_DAT,
                    .indirect = R_X86_64_IRELATIVE},
    .plt_jump = plt_jump,

#if HAVE_ZYDIS
    .decode = x86_decode,
    .disassemble = x86_disassemble,
#endif
    .instruction_alignment = 1,
    .condition_holds = x86_condition_holds,
    .flags_after = x86_flags_after,
    .fuses_branches = true,
    .watches_afterwards = true,
};
