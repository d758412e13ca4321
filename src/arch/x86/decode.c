/* Turns what Zydis says about an instruction into the neutral form. */
#include "arch/x86/x86.h"

#include <Zydis/Zydis.h>

static const uint8_t operations[ZYDIS_MNEMONIC_MAX_VALUE + 1] = {
    [ZYDIS_MNEMONIC_MOV] = OP_MOVE,
    [ZYDIS_MNEMONIC_MOVZX] = OP_MOVE,
    [ZYDIS_MNEMONIC_MOVSX] = OP_MOVE_SIGNED,
    [ZYDIS_MNEMONIC_MOVSXD] = OP_MOVE_SIGNED,
    [ZYDIS_MNEMONIC_CDQE] = OP_MOVE_SIGNED,
    [ZYDIS_MNEMONIC_LEA] = OP_LOAD_ADDRESS,
    [ZYDIS_MNEMONIC_ADD] = OP_ADD,
    [ZYDIS_MNEMONIC_INC] = OP_ADD,
    [ZYDIS_MNEMONIC_SUB] = OP_SUBTRACT,
    [ZYDIS_MNEMONIC_DEC] = OP_SUBTRACT,
    [ZYDIS_MNEMONIC_CMP] = OP_SUBTRACT,
    [ZYDIS_MNEMONIC_NEG] = OP_SUBTRACT,
    [ZYDIS_MNEMONIC_AND] = OP_AND,
    [ZYDIS_MNEMONIC_TEST] = OP_AND,
    [ZYDIS_MNEMONIC_OR] = OP_OR,
    [ZYDIS_MNEMONIC_XOR] = OP_XOR,
    [ZYDIS_MNEMONIC_NOT] = OP_XOR,
    [ZYDIS_MNEMONIC_SHL] = OP_SHIFT_LEFT,
    [ZYDIS_MNEMONIC_SHLX] = OP_SHIFT_LEFT,
    [ZYDIS_MNEMONIC_SHR] = OP_SHIFT_RIGHT,
    [ZYDIS_MNEMONIC_SHRX] = OP_SHIFT_RIGHT,
    [ZYDIS_MNEMONIC_SAR] = OP_SHIFT_RIGHT_SIGNED,
    [ZYDIS_MNEMONIC_SARX] = OP_SHIFT_RIGHT_SIGNED,
    [ZYDIS_MNEMONIC_CDQ] = OP_SHIFT_RIGHT_SIGNED,
    [ZYDIS_MNEMONIC_CQO] = OP_SHIFT_RIGHT_SIGNED,
    [ZYDIS_MNEMONIC_ROL] = OP_ROTATE_LEFT,
    [ZYDIS_MNEMONIC_ROR] = OP_ROTATE_RIGHT,
    [ZYDIS_MNEMONIC_RORX] = OP_ROTATE_RIGHT,
    [ZYDIS_MNEMONIC_MUL] = OP_MULTIPLY,
    [ZYDIS_MNEMONIC_MULX] = OP_MULTIPLY,
    [ZYDIS_MNEMONIC_IMUL] = OP_MULTIPLY_SIGNED,
    [ZYDIS_MNEMONIC_DIV] = OP_DIVIDE,
    [ZYDIS_MNEMONIC_IDIV] = OP_DIVIDE_SIGNED,
};

/* The general register that `part` belongs to. */
static uint8_t whole_register(ZydisRegister part)
{
    static const uint8_t renumbered[] = {X86_RAX, X86_RCX, X86_RDX, X86_RBX,
                                         X86_RSP, X86_RBP, X86_RSI, X86_RDI};
    if (part == ZYDIS_REGISTER_NONE)
        return OPERAND_NONE;
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    if (whole < ZYDIS_REGISTER_RAX || whole > ZYDIS_REGISTER_R15)
        return OPERAND_OTHER;
    uint8_t number = whole - ZYDIS_REGISTER_RAX;
    return number < ARRAY_LENGTH(renumbered) ? renumbered[number] : number;
}

static struct memory_operand memory_of(const ZydisDecodedInstruction *decoded,
                                       const ZydisDecodedOperand *operand, uint32_t offset)
{
    struct memory_operand memory = {
        .displacement = operand->mem.disp.value,
        .base = whole_register(operand->mem.base),
        .index = whole_register(operand->mem.index),
        .scale = operand->mem.scale,
        .size = MIN(operand->size / 8, UINT8_MAX),
        .thread_local = operand->mem.segment == ZYDIS_REGISTER_FS,
        .reads = operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ,
        .writes = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE,
        .update = OPERAND_NONE,
    };
    /* The ABI keeps the direction flag clear, so a string is walked upward. */
    if (decoded->meta.category == ZYDIS_CATEGORY_STRINGOP) {
        memory.update = memory.base;
        memory.update_by = memory.size;
    }
    if (operand->mem.base == ZYDIS_REGISTER_RIP) {
        memory.base = OPERAND_NONE;
        memory.relative = true;
        memory.displacement += offset + decoded->length;
    }
    if (operand->mem.segment == ZYDIS_REGISTER_GS || decoded->address_width != 64)
        memory.base = OPERAND_OTHER;
    return memory;
}

/* Besides atomics, these let nothing go on before what came earlier is complete. */
static bool is_fence(ZydisMnemonic mnemonic)
{
    switch (mnemonic) {
    case ZYDIS_MNEMONIC_MFENCE:
    case ZYDIS_MNEMONIC_SFENCE:
    case ZYDIS_MNEMONIC_LFENCE:
    case ZYDIS_MNEMONIC_RDTSCP:
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_SERIALIZE:
    case ZYDIS_MNEMONIC_SYSCALL:
        return true;
    default:
        return false;
    }
}

static void describe_effects(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    bool only_hints = instruction->padding || decoded->meta.category == ZYDIS_CATEGORY_PREFETCH;
    for (const ZydisDecodedOperand *operand = operands; operand < operands + decoded->operand_count;
         operand++) {
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE)
            instruction->changed_registers |= register_bit(whole_register(operand->reg.value));

        if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || only_hints ||
            instruction->access_count == ARRAY_LENGTH(instruction->memory) ||
            (operand->visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN &&
             operand->mem.segment == ZYDIS_REGISTER_SS))
            continue;
        struct memory_operand memory = memory_of(decoded, operand, instruction->offset);
        instruction->memory[instruction->access_count] = memory;
        instruction->access_count += memory.reads || memory.writes;
    }
    instruction->memory_count = instruction->access_count;
    const ZydisAccessedFlags *flags = decoded->cpu_flags;
    if (flags)
        instruction->changed_flags =
            flags->modified | flags->set_0 | flags->set_1 | flags->undefined;

    instruction->atomic = decoded->attributes & ZYDIS_ATTRIB_HAS_LOCK ||
                          (decoded->mnemonic == ZYDIS_MNEMONIC_XCHG && instruction->access_count);
    instruction->fence = instruction->atomic || is_fence(decoded->mnemonic);
    if (decoded->meta.category != ZYDIS_CATEGORY_STRINGOP)
        return;
    instruction->repeats = decoded->attributes &
                           (ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE);
    for (size_t i = 0; i < instruction->access_count; i++)
        instruction->changed_registers |= register_bit(instruction->memory[i].update);
}

static uint8_t source_of(const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
        return OPERAND_IMMEDIATE;
    if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY)
        return OPERAND_MEMORY;
    bool high_byte =
        operand->reg.value >= ZYDIS_REGISTER_AH && operand->reg.value <= ZYDIS_REGISTER_BH;
    return high_byte ? OPERAND_OTHER : whole_register(operand->reg.value);
}

/* A result of under 4 bytes leaves the rest of its register as it was, and is not followed. */
static uint8_t result_of(const ZydisDecodedOperand *operand)
{
    bool is_whole = source_of(operand) < MAX_REGISTERS && operand->size >= 32 &&
                    operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
    return is_whole ? source_of(operand) : OPERAND_NONE;
}

/* Most instructions name their result first, and then one or both of their sides. */
static void describe_operands(const ZydisDecodedOperand *operands, size_t count,
                              struct instruction *instruction)
{
    const ZydisDecodedOperand *right = &operands[count - 1];
    instruction->width = operands[0].size / 8;
    instruction->right_width = right->size / 8;
    instruction->result = result_of(&operands[0]);
    instruction->left = source_of(&operands[count == 3]);
    instruction->right = count == 1 ? OPERAND_IMMEDIATE : source_of(right);
    instruction->immediate = right->type == ZYDIS_OPERAND_TYPE_IMMEDIATE ? right->imm.value.s : 1;
}

/* With one operand, multiplications and divisions work on rdx and rax. */
static void describe_wide_arithmetic(struct instruction *instruction)
{
    bool is_whole = instruction->width >= sizeof(uint32_t);
    instruction->right = instruction->left;
    instruction->left = is_whole ? X86_RAX : OPERAND_OTHER;
    instruction->result = is_whole ? X86_RAX : OPERAND_NONE;
    instruction->high = is_whole ? X86_RDX : OPERAND_NONE;
}

static void describe_arithmetic(const ZydisDecodedInstruction *decoded,
                                const ZydisDecodedOperand *operands,
                                struct instruction *instruction)
{
    bool selects = decoded->meta.category == ZYDIS_CATEGORY_CMOV;
    instruction->operation = selects ? OP_SELECT : operations[decoded->mnemonic];
    if (instruction->operation == OP_OPAQUE)
        return;
    size_t count = decoded->operand_count_visible ?: 2;
    describe_operands(operands, count, instruction);
    if (selects) {
        instruction->condition = decoded->opcode & 0x0f;
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_NOT) {
        instruction->immediate = -1;
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_NEG) {
        instruction->operation = instruction->access_count ? OP_OPAQUE : OP_SUBTRACT;
        instruction->right = instruction->left;
        instruction->left = OPERAND_IMMEDIATE;
        instruction->immediate = 0;
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_CDQ || decoded->mnemonic == ZYDIS_MNEMONIC_CQO) {
        instruction->left = X86_RAX;
        instruction->right = OPERAND_IMMEDIATE;
        instruction->immediate = 8 * instruction->width - 1;
    } else if (decoded->mnemonic == ZYDIS_MNEMONIC_MULX) {
        instruction->high = instruction->result;
        instruction->result = result_of(&operands[1]);
        instruction->left = X86_RDX;
    } else if (count == 1 && instruction->operation >= OP_MULTIPLY) {
        describe_wide_arithmetic(instruction);
    }
}

static void describe_parking(const ZydisDecodedInstruction *decoded,
                             const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    ZydisMnemonic mnemonic = decoded->mnemonic;
    if (mnemonic != ZYDIS_MNEMONIC_MOVD && mnemonic != ZYDIS_MNEMONIC_MOVQ &&
        mnemonic != ZYDIS_MNEMONIC_VMOVD && mnemonic != ZYDIS_MNEMONIC_VMOVQ)
        return;
    bool fetches = source_of(&operands[0]) < MAX_REGISTERS;
    const ZydisDecodedOperand *general = &operands[!fetches], *vector = &operands[fetches];
    if (source_of(general) < MAX_REGISTERS)
        instruction->parking = (struct parking){general->size / 8, source_of(general),
                                                ZydisRegisterGetId(vector->reg.value), fetches};
}

/* A move between `operand` and the word on the stack that `base` points to or just above. */
static void describe_stack_move(struct instruction *instruction, uint8_t base, bool pushes,
                                uint8_t operand)
{
    enum { WORD = sizeof(uint64_t) };
    if (instruction->memory_count == ARRAY_LENGTH(instruction->memory))
        return;
    instruction->memory[instruction->memory_count++] = (struct memory_operand){
        .displacement = pushes ? -WORD : 0,
        .base = base,
        .index = OPERAND_NONE,
        .size = WORD,
        .reads = !pushes,
        .writes = pushes,
        .update = X86_RSP,
        .update_by = pushes ? 0 : WORD,
    };
    if (instruction->access_count)
        return;
    instruction->operation = OP_MOVE;
    instruction->width = instruction->right_width = WORD;
    instruction->left = pushes ? OPERAND_MEMORY : OPERAND_OTHER;
    instruction->right = pushes ? operand : OPERAND_MEMORY;
    instruction->result = !pushes && operand < MAX_REGISTERS ? operand : OPERAND_NONE;
}

static void describe_stack(const ZydisDecodedInstruction *decoded,
                           const ZydisDecodedOperand *operands, struct instruction *instruction)
{
    ZydisMnemonic mnemonic = decoded->mnemonic;
    if (decoded->operand_width != 64 || decoded->meta.branch_type == ZYDIS_BRANCH_TYPE_FAR)
        return;
    if (mnemonic == ZYDIS_MNEMONIC_PUSH || mnemonic == ZYDIS_MNEMONIC_POP) {
        if (operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE)
            instruction->immediate = operands[0].imm.value.s;
        describe_stack_move(instruction, X86_RSP, mnemonic == ZYDIS_MNEMONIC_PUSH,
                            source_of(operands));
    } else if (mnemonic == ZYDIS_MNEMONIC_CALL) {
        describe_stack_move(instruction, X86_RSP, true, OPERAND_NEXT_IP);
    } else if (mnemonic == ZYDIS_MNEMONIC_RET && !decoded->operand_count_visible) {
        describe_stack_move(instruction, X86_RSP, false, OPERAND_NONE);
    } else if (mnemonic == ZYDIS_MNEMONIC_LEAVE) {
        describe_stack_move(instruction, X86_RBP, false, X86_RBP);
    }
}

static enum flow flow_of(const ZydisDecodedInstruction *decoded)
{
    switch (decoded->meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return decoded->raw.imm[0].is_relative ? FLOW_BRANCHES : FLOW_GOES_ON;
    case ZYDIS_CATEGORY_UNCOND_BR:
        return decoded->raw.imm[0].is_relative ? FLOW_JUMPS : FLOW_JUMPS_UNSEEN;
    case ZYDIS_CATEGORY_CALL:
        return decoded->raw.imm[0].is_relative ? FLOW_CALLS : FLOW_CALLS_UNSEEN;
    case ZYDIS_CATEGORY_SYSCALL:
        return FLOW_CALLS_UNSEEN;
    case ZYDIS_CATEGORY_RET:
        return FLOW_RETURNS;
    case ZYDIS_CATEGORY_INTERRUPT:
        return FLOW_TRAPS;
    default:
        return decoded->mnemonic == ZYDIS_MNEMONIC_UD2 || decoded->mnemonic == ZYDIS_MNEMONIC_HLT
                   ? FLOW_TRAPS
                   : FLOW_GOES_ON;
    }
}

static void describe_flow(const ZydisDecodedInstruction *decoded, struct instruction *instruction)
{
    instruction->flow = flow_of(decoded);
    instruction->destination = instruction->offset + decoded->length;
    if (decoded->raw.imm[0].is_relative)
        instruction->destination += decoded->raw.imm[0].value.s;

    /* The opcodes of jcc are 7x and 0f 8x, where x is the condition. */
    uint8_t row = decoded->opcode_map == ZYDIS_OPCODE_MAP_0F ? 0x80 : 0x70;
    instruction->condition =
        (decoded->opcode & 0xf0) == row ? decoded->opcode & 0x0f : X86_CONDITION_OTHER;
}

bool x86_decode(const uint8_t *code, size_t size, uint32_t offset, struct instruction *instruction)
{
    ZydisDecoder decoder;
    ZydisDecodedInstruction decoded;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    if (offset >= size || ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, code + offset, size - offset,
                                                             &decoded, operands)))
        return false;

    *instruction = (struct instruction){
        .offset = offset,
        .length = decoded.length,
        .result = OPERAND_NONE,
        .high = OPERAND_NONE,
        .left = OPERAND_OTHER,
        .right = OPERAND_OTHER,
        .addend = OPERAND_NONE,
        .paired = OPERAND_NONE,
        .counter = X86_RCX,
        .padding = decoded.mnemonic == ZYDIS_MNEMONIC_NOP,
        .pauses = decoded.mnemonic == ZYDIS_MNEMONIC_PAUSE,
        .gives_truth = decoded.meta.category == ZYDIS_CATEGORY_SETCC,
        .calls_kernel = decoded.meta.category == ZYDIS_CATEGORY_SYSCALL,
    };
    describe_effects(&decoded, operands, instruction);
    describe_flow(&decoded, instruction);
    describe_arithmetic(&decoded, operands, instruction);
    describe_parking(&decoded, operands, instruction);
    describe_stack(&decoded, operands, instruction);
    return true;
}
