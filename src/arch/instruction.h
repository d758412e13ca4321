/*
 * The neutral form of an instruction: what finding its memory accesses takes, in terms that fit any
 * instruction set. Each `struct arch` decodes to this form, and nothing else reads machine code.
 */
#pragma once

#include "base/util.h"

/* An operand is a general register, by its DWARF number, or one of the values after those. */
enum {
    MAX_REGISTERS = 32,
    OPERAND_NONE = MAX_REGISTERS,
    OPERAND_IMMEDIATE,
    OPERAND_ZERO,
    OPERAND_MEMORY,
    OPERAND_NEXT_IP, /* the address of the instruction after this one */
    OPERAND_OTHER,   /* something that is not followed, such as a vector register */
};

/* The arithmetic that is followed. Any other instruction makes what it writes unknown. */
enum operation {
    OP_OPAQUE,
    OP_MOVE,
    OP_MOVE_SIGNED,
    OP_LOAD_ADDRESS,
    OP_ADD,
    OP_SUBTRACT,
    OP_AND,
    OP_OR,
    OP_XOR,
    OP_SHIFT_LEFT,
    OP_SHIFT_RIGHT,
    OP_SHIFT_RIGHT_SIGNED,
    OP_ROTATE_LEFT,
    OP_ROTATE_RIGHT,
    OP_MULTIPLY, /* the upper half of the product goes to `high`, if there is one */
    OP_MULTIPLY_SIGNED,
    OP_DIVIDE, /* `high` holds the upper half of the dividend, and takes the remainder */
    OP_DIVIDE_SIGNED,
    OP_SELECT,            /* the right side if the condition holds, and else the left */
    OP_MULTIPLY_ADD,      /* the product is added to `addend` */
    OP_MULTIPLY_SUBTRACT, /* or taken from it */
    OP_INSERT,            /* the right side replaces the bits of the left to which it is shifted */
    OP_SIGN, /* the left side gets an unknown signature in the bits that the right lacks */
};

enum widening { WIDEN_NONE, WIDEN_ZERO, WIDEN_SIGN };

/* What is done to the right side before the operation, in this order. Zeroed, it does nothing. */
struct adjustment {
    uint8_t widening; /* from `right_width`; a multiplication widens both sides */
    uint8_t shift;    /* an operation, or OP_OPAQUE for none */
    uint8_t count;
    bool inverts;
    bool increments;
};

enum flow {
    FLOW_GOES_ON,
    FLOW_BRANCHES, /* on a condition */
    FLOW_JUMPS,
    FLOW_JUMPS_UNSEEN, /* through a pointer */
    FLOW_CALLS,        /* `destination` */
    FLOW_CALLS_UNSEEN, /* calls through a pointer, or enters the kernel */
    FLOW_RETURNS,      /* to the address that its calculation gives */
    FLOW_TRAPS,
};

/* The bit of an operand in a set of registers; 0 if it is no register. */
static inline uint32_t register_bit(unsigned operand)
{
    return operand < MAX_REGISTERS ? UINT32_C(1) << operand : 0;
}

enum { RELATIVE_PAGE = 4096 };

struct memory_operand {
    int64_t displacement;
    uint8_t base; /* a register, OPERAND_NONE or OPERAND_OTHER; the same for the index */
    uint8_t index;
    uint8_t index_widening; /* from its low 4 bytes */
    uint8_t scale;
    uint8_t size;
    bool relative;     /* to the start of the code */
    bool of_page;      /* that address is then rounded down to a multiple of RELATIVE_PAGE */
    bool thread_local; /* relative to the thread pointer */
    bool reads;
    bool writes;

    /* The register that is left at the address plus `update_by`, as by a push; or OPERAND_NONE. */
    uint8_t update;
    int16_t update_by;
};

/* A move between a general register and a vector register, where compilers park spare values. */
struct parking {
    uint8_t size; /* 0 for any other instruction */
    uint8_t general;
    uint8_t vector; /* its number among the vector registers */
    bool fetches;   /* into the general register */
};

struct instruction {
    uint32_t offset; /* from the start of the code */
    uint8_t length;

    uint8_t flow;
    uint8_t condition;   /* only its arch knows what the number means */
    int64_t destination; /* of a branch, jump or call, from the start of the code */

    /*
     * result = left OPERATION right, where a move has only a right side. A branch with an operation
     * tests the flags that this would give, and leaves the real ones alone.
     */
    uint8_t operation;
    uint8_t result; /* a register, or OPERAND_NONE */
    uint8_t high;   /* likewise */
    uint8_t left;   /* as OPERAND_MEMORY, it takes the result if memory[0] is written */
    uint8_t right;
    uint8_t width; /* in bytes */
    uint8_t right_width;
    uint8_t addend;
    struct adjustment adjustment;
    int64_t immediate;

    /* A move of a pair does the same for this operand and the second half of memory[0]. */
    uint8_t paired; /* OPERAND_NONE for any other instruction */

    struct parking parking;

    uint32_t changed_registers; /* a bit for each; for a call, without what the callee changes */
    uint16_t changed_flags;     /* in the bits that its arch gives them */

    /* What pushes, pops, calls and returns do to the stack comes last, and counts as no access. */
    struct memory_operand memory[2];
    uint8_t memory_count; /* 0 where memory[0] only computes an address */
    uint8_t access_count;
    bool atomic;
    bool fence; /* waits for earlier stores, as every atomic does */
    bool repeats;
    uint8_t counter; /* the register that holds how many repetitions are left */
    bool padding;
    bool gives_truth;  /* it leaves 0 or 1 in the low byte of the register that it changes */
    bool pauses;       /* tells the CPU that its loop only waits */
    bool calls_kernel; /* a system call */
};

static inline bool instruction_calls(const struct instruction *instruction)
{
    return instruction->flow == FLOW_CALLS || instruction->flow == FLOW_CALLS_UNSEEN;
}

static inline bool instruction_adjusts(const struct instruction *instruction)
{
    const struct adjustment *adjustment = &instruction->adjustment;
    return adjustment->widening || adjustment->shift || adjustment->inverts ||
           adjustment->increments;
}

/* The bytes of memory[0] that one register is moved from or to. */
static inline unsigned instruction_moved_size(const struct instruction *instruction)
{
    return instruction->memory->size >> (instruction->paired != OPERAND_NONE);
}

/* The part of an address that no register gives, for code that starts at `code`. */
static inline uint64_t memory_fixed_part(const struct memory_operand *memory, uint64_t code)
{
    uint64_t address = (uint64_t)memory->displacement + (memory->relative ? code : 0);
    return memory->of_page ? address - address % RELATIVE_PAGE : address;
}

/* The registers that an address is made from. */
static inline uint32_t memory_registers(const struct memory_operand *memory)
{
    return register_bit(memory->base) | register_bit(memory->index);
}

/* The low `width` bytes of a value. */
static inline uint64_t value_truncated(uint64_t value, unsigned width)
{
    return width && width < sizeof(value) ? value & ((UINT64_C(1) << 8 * width) - 1) : value;
}

static inline bool value_is_negative(uint64_t value, unsigned width)
{
    return value_truncated(value, width) > value_truncated(UINT64_MAX, width) / 2;
}

/* The low `width` bytes of a value, as a signed number. */
static inline int64_t value_signed(uint64_t value, unsigned width)
{
    uint64_t mask = value_truncated(UINT64_MAX, width);
    return (int64_t)(value_is_negative(value, width) ? value | ~mask : value & mask);
}
