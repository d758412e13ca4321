/*
 * All that perch knows about an instruction set. A new one is a folder here and a row in arch.c.
 *
 * A row may be partial. Without registers, its stacks are not unwound. Without `decode`, it has no
 * timer source. Registers have their DWARF numbers throughout.
 */
#pragma once

#include "arch/instruction.h"
#include "base/buffer.h"

/* No row's red zone is larger. */
enum { MAX_RED_ZONE = 128 };

enum answer { ANSWER_NO, ANSWER_YES, ANSWER_MAYBE };

/* The operands and the result of an instruction's arithmetic. */
struct calculation {
    uint64_t left, right, result;
    uint64_t high; /* the second result of a multiplication or a division */
};

/* Condition flags, in the bits that the arch gives them. */
struct flags {
    uint16_t values;
    uint16_t known;
};

/* The default is what objdump writes. An instruction set with one syntax ignores the choice. */
enum assembly_syntax { SYNTAX_DEFAULT, SYNTAX_INTEL };

struct arch_register {
    const char *name;
    uint8_t perf_number; /* its bit in attr.sample_regs_user */
};

struct arch {
    const char *name;
    const char *kernel_name; /* as in `uname -m`, and in a recording */
    uint16_t elf_machine;

    const struct arch_register *registers; /* the general ones */
    uint8_t register_count;
    uint8_t stack_pointer;
    uint8_t frame_pointer;
    uint8_t first_argument;      /* of a call */
    const uint8_t *go_registers; /* in which Go passes arguments and results, in order */
    uint8_t go_register_count;
    uint8_t return_address; /* its column in call frame information */
    uint32_t callee_saved;  /* a bit for each register */
    uint8_t perf_flags;     /* the perf number of the register with the flags; 0 if there is none */
    uint8_t perf_ip;        /* that of the instruction pointer */
    uint32_t red_zone;      /* the bytes below the stack pointer that a function may use */
    uint64_t signature_bits; /* of a return address; they are no part of the address */
    uint64_t tag_bits;       /* of a pointer to data; likewise */

    /*
     * Whether the program's thread-local variables end at the thread pointer, and glibc's thread
     * descriptor starts there with its own address (variant II in the ELF rules for TLS). Otherwise
     * the descriptor ends there, and the variables follow a control block (variant I).
     */
    bool thread_locals_below;
    uint32_t thread_block_bytes; /* of that control block; 0 if the layout is unknown */
    uint32_t robust_list_offset; /* of the list that glibc registers, in the descriptor */

    struct {
        uint32_t copy, jump_slot, global_data, indirect, thread_module;
    } relocations;

    /* Whether the jump of a PLT entry starts at `code`, which lies at `address`, and its GOT slot.
     */
    bool (*plt_jump)(const uint8_t *code, size_t size, uint64_t address, uint64_t *slot);

    /* Decodes the instruction at `offset` of `size` bytes of code. False if there is none. */
    bool (*decode)(const uint8_t *code, size_t size, uint32_t offset,
                   struct instruction *instruction);
    uint8_t instruction_alignment;
    enum answer (*condition_holds)(uint8_t condition, struct flags flags);

    /* The flags that follow from an instruction's calculation. */
    struct flags (*flags_after)(const struct instruction *instruction,
                                const struct calculation *calculation);
    bool fuses_branches;     /* a comparison and the branch after it retire as one instruction */
    bool has_atomic_helpers; /* compilers call a small function for each atomic operation */
    bool is_experimental;    /* nobody has measured how often the timer source is right on it */

    /* A watchpoint stops a thread after the access, and does not make an atomic one fail. */
    bool watches_afterwards;

    /*
     * Appends the instruction at the start of `code`, which lies at `address`: its mnemonic, a
     * space and its operands. Returns its length, or 0 if there is none. May be NULL.
     */
    size_t (*disassemble)(const uint8_t *code, size_t size, uint64_t address,
                          enum assembly_syntax syntax, struct buffer *text);
};

extern const struct arch arch_x86_64, arch_aarch64;

/* The row for an ELF header's e_machine. An unknown machine has an empty one. */
__attribute__((returns_nonnull)) const struct arch *arch_of_machine(unsigned elf_machine);

/* Likewise for a kernel's name, which may be NULL. */
__attribute__((returns_nonnull)) const struct arch *arch_of_kernel(const char *name);

/* The row of the machine that perch was built for. */
__attribute__((returns_nonnull)) const struct arch *arch_native(void);

/* Why arch_native() has no `decode`, as a sentence for the user. NULL if it has. */
#if HAVE_ZYDIS || defined(__aarch64__)
#define ARCH_DECODER_OBSTACLE NULL
#else
#define ARCH_DECODER_OBSTACLE                                                                      \
    "this perch has no timer source, which needs AArch64, or x86-64 and Zydis"
#endif

static inline uint32_t arch_all_registers(const struct arch *arch)
{
    return (uint32_t)((UINT64_C(1) << arch->register_count) - 1);
}
