/*
 * Sorts a word into its group of encodings, and decodes branches, system instructions and what
 * vector instructions do to the general registers. Within a group, a word that is not allocated may
 * pass for its neighbour: no running program has one.
 */
#include "arch/aarch64/encoding.h"

#include <endian.h>

static bool matches(uint32_t word, uint32_t mask, uint32_t pattern)
{
    return (word & mask) == pattern;
}

static void set_destination(struct instruction *instruction, enum flow flow, int64_t words)
{
    instruction->flow = flow;
    instruction->destination = instruction->offset + words * AARCH64_INSTRUCTION_BYTES;
}

static void set_link(struct instruction *instruction)
{
    instruction->operation = OP_MOVE;
    instruction->right = OPERAND_NEXT_IP;
    set_result(instruction, AARCH64_LR);
}

static void set_masking(struct instruction *instruction, uint8_t operand, uint64_t mask)
{
    instruction->operation = OP_AND;
    instruction->left = operand;
    instruction->right = OPERAND_IMMEDIATE;
    instruction->immediate = (int64_t)mask;
}

/* cbz, cbnz, tbz and tbnz */
static void decode_register_test(uint32_t word, struct instruction *instruction)
{
    bool tests_bit = bit(word, 25);
    unsigned position = bit(word, 31) << 5 | bits(word, 23, 19);
    set_destination(instruction, FLOW_BRANCHES, signed_bits(word, tests_bit ? 18 : 23, 5));
    set_masking(instruction, register_or_zero(word, RT),
                tests_bit ? UINT64_C(1) << position : UINT64_MAX);
    instruction->width = bit(word, 31) ? X_BYTES : W_BYTES;
    instruction->condition = bit(word, 24) ? AARCH64_UNEQUAL : AARCH64_EQUAL;
}

/* br, blr and ret, and their forms that check a signature. */
static void decode_register_branch(uint32_t word, struct instruction *instruction)
{
    enum { JUMP, CALL, RETURN };
    switch (bits(word, 23, 21)) {
    case JUMP:
        instruction->flow = FLOW_JUMPS_UNSEEN;
        break;
    case CALL:
        instruction->flow = FLOW_CALLS_UNSEEN;
        set_link(instruction);
        break;
    case RETURN:
        instruction->flow = FLOW_RETURNS;
        set_masking(instruction, bit(word, 11) ? AARCH64_LR : register_or_zero(word, RN),
                    AARCH64_ADDRESS_MASK);
        break;
    default:
        instruction->flow = FLOW_TRAPS;
    }
}

/* A CPU that does not sign pointers skips these hints, and what is said of them holds there too. */
static void decode_hint(unsigned number, struct instruction *instruction)
{
    enum {
        NOP = 0,
        YIELD = 1,
        WAIT_FOR_EVENT = 2,
        STRIP_LR = 7,
        ON_X17 = 8,
        SIGN_LR = 24,
        CHECK_LR = 28,
        CHECK_FEATURES = 40
    };
    instruction->padding = number == NOP;
    instruction->pauses = number == YIELD || number == WAIT_FOR_EVENT;
    if (number == STRIP_LR || (number >= SIGN_LR && number < CHECK_LR + 4)) {
        set_masking(instruction, AARCH64_LR, AARCH64_ADDRESS_MASK);
        set_result(instruction, AARCH64_LR);
        if (number >= SIGN_LR && number < CHECK_LR)
            instruction->operation = OP_SIGN;
    } else if (number >= ON_X17 && number < ON_X17 + 8) {
        set_result(instruction, 17);
    } else if (number == CHECK_FEATURES) {
        set_result(instruction, 16);
    }
}

static void decode_system(uint32_t word, struct instruction *instruction)
{
    enum { DSB = 4, DMB = 5, ISB = 6, ONLY_LOADS = 1, ZEROED_BYTES = 64 };
    uint8_t operand = register_or_zero(word, RT);
    if (matches(word, 0xfffff01f, 0xd503201f)) {
        decode_hint(bits(word, 11, 5), instruction);
    } else if (matches(word, 0xfffff01f, 0xd503301f)) {
        unsigned barrier = bits(word, 7, 5);
        instruction->fence = (barrier == DSB || barrier == DMB) && bits(word, 9, 8) != ONLY_LOADS;
        instruction->pauses = barrier == ISB; /* wait loops use it, since yield takes no time */
    } else if (matches(word, 0xffffffe0, 0xd53bd040)) { /* mrs from tpidr_el0 */
        instruction->operation = OP_LOAD_ADDRESS;
        instruction->memory->thread_local = true;
        set_result(instruction, operand);
    } else if (matches(word, 0xffffffe0, 0xd50b7420) && operand != OPERAND_ZERO) {
        /* dc zva. The CPU chooses the size, and the C library uses it only where it is this one. */
        instruction->memory[0] = memory_at(operand, 0);
        set_access(instruction, ZEROED_BYTES, false, true);
    } else {
        set_result(instruction, bit(word, 21) ? operand : OPERAND_NONE);
        instruction->changed_flags = AARCH64_ALL_FLAGS;
    }
}

static bool decode_branch_or_system(uint32_t word, struct instruction *instruction)
{
    if (matches(word, 0x7c000000, 0x14000000)) { /* b, bl */
        set_destination(instruction, bit(word, 31) ? FLOW_CALLS : FLOW_JUMPS,
                        signed_bits(word, 25, 0));
        if (bit(word, 31))
            set_link(instruction);
    } else if (matches(word, 0x7c000000, 0x34000000)) {
        decode_register_test(word, instruction);
    } else if (matches(word, 0xff000000, 0x54000000)) { /* b.cond */
        instruction->condition = bits(word, 3, 0);
        set_destination(instruction,
                        instruction->condition < AARCH64_ALWAYS ? FLOW_BRANCHES : FLOW_JUMPS,
                        signed_bits(word, 23, 5));
    } else if (matches(word, 0xffe0001f, 0xd4000001)) { /* svc */
        instruction->flow = FLOW_CALLS_UNSEEN;
        instruction->fence = instruction->calls_kernel = true;
        set_result(instruction, 0);
    } else if (matches(word, 0xff000000, 0xd4000000)) {
        instruction->flow = FLOW_TRAPS;
    } else if (matches(word, 0xffc00000, 0xd5000000)) {
        decode_system(word, instruction);
    } else if (matches(word, 0xfe000000, 0xd6000000)) {
        decode_register_branch(word, instruction);
    } else {
        return false;
    }
    return true;
}

static void decode_parking(uint32_t word, struct instruction *instruction)
{
    bool fetches = !bit(word, 16);
    uint8_t general = register_or_zero(word, fetches ? RD : RN);
    if (general < MAX_REGISTERS)
        instruction->parking = (struct parking){bit(word, 31) ? X_BYTES : W_BYTES, general,
                                                register_or_sp(word, fetches ? RN : RD), fetches};
}

static void decode_floating_point_or_simd(uint32_t word, struct instruction *instruction)
{
    enum { FROM_SIGNED = 2, FROM_UNSIGNED = 3, MOVE_FROM_GENERAL = 7 };
    unsigned opcode = bits(word, 18, 16);
    bool converts = matches(word, 0x5f20fc00, 0x1e200000) || matches(word, 0x5f200000, 0x1e000000);
    bool to_general =
        opcode != FROM_SIGNED && opcode != FROM_UNSIGNED && opcode != MOVE_FROM_GENERAL;
    if ((converts && to_general) || matches(word, 0xbfe0ec00, 0x0e002c00)) /* smov, umov */
        set_result(instruction, register_or_zero(word, RD));
    if (matches(word, 0xfffefc00, 0x9e660000) || matches(word, 0xfffefc00, 0x1e260000)) /* fmov */
        decode_parking(word, instruction);
    if (matches(word, 0x5f203c00, 0x1e202000) || /* fcmp */
        matches(word, 0x5f200c00, 0x1e200400) || /* fccmp */
        matches(word, 0xfffffc00, 0x1e7e0000))   /* fjcvtzs */
        instruction->changed_flags = AARCH64_ALL_FLAGS;
}

/* What SVE and SME access depends on predicates and on the vector length, which no sample has. */
static void decode_scalable(uint32_t word, bool accesses, bool stores,
                            struct instruction *instruction)
{
    if (accesses) {
        instruction->memory[0] = memory_at(OPERAND_OTHER, 0);
        set_access(instruction, 1, !stores, stores);
        return;
    }
    bool adds_length = matches(word, 0xffa0f000, 0x04205000); /* addvl, addpl */
    set_result(instruction, adds_length ? register_or_sp(word, RD) : register_or_zero(word, RD));
    instruction->changed_flags = AARCH64_ALL_FLAGS;
}

static bool decode_word(uint32_t word, struct instruction *instruction)
{
    unsigned group = bits(word, 28, 25), top = bits(word, 31, 29);
    if (matches(group, 0xe, 0xa))
        return decode_branch_or_system(word, instruction);
    if (matches(group, 0xe, 0x8))
        aarch64_decode_immediate_arithmetic(word, instruction);
    else if (matches(group, 0x7, 0x5))
        aarch64_decode_register_arithmetic(word, instruction);
    else if (matches(group, 0x5, 0x4))
        aarch64_decode_load_or_store(word, instruction);
    else if (matches(group, 0x7, 0x7))
        decode_floating_point_or_simd(word, instruction);
    else if (group == 2) /* SVE */
        decode_scalable(word, bit(word, 31), top == 7, instruction);
    else if (group == 0 && bit(word, 31)) /* SME */
        decode_scalable(word, top == 7, bit(word, 21), instruction);
    else if (!bits(word, 31, 16)) /* udf */
        instruction->flow = FLOW_TRAPS;
    else
        return false;
    return true;
}

bool aarch64_decode(const uint8_t *code, size_t size, uint32_t offset,
                    struct instruction *instruction)
{
    uint32_t word;
    if (offset > size || size - offset < sizeof(word))
        return false;
    memcpy(&word, code + offset, sizeof(word));
    *instruction = (struct instruction){
        .offset = offset,
        .length = sizeof(word),
        .destination = offset + (int64_t)sizeof(word),
        .result = OPERAND_NONE,
        .high = OPERAND_NONE,
        .left = OPERAND_OTHER,
        .right = OPERAND_OTHER,
        .addend = OPERAND_NONE,
        .paired = OPERAND_NONE,
        .width = X_BYTES,
        .right_width = X_BYTES,
        .memory[0] = memory_at(OPERAND_NONE, 0),
        .counter = OPERAND_NONE,
    };
    return decode_word(le32toh(word), instruction);
}
