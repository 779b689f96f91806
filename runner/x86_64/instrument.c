#include "runner/x86_64/instrument.h"

#include "base/bits.h"
#include "base/memory.h"

enum { MAX_ACCESSES = 1 << 23 };

static struct machine_access *accesses; /* by number */
static uint32_t access_count;

static struct {
    struct machine_code library;
    uint32_t first_access;
    bool has_wide_registers;
} job;

void instrument_begin(struct machine_code library)
{
    if (!accesses) {
        accesses = memory_reserve(MAX_ACCESSES * sizeof *accesses);
        glue_use_accesses(accesses);
    }
    job = (__typeof__(job)){library, access_count, false};
}

/* A compiler may keep a register of AVX across a call, so one use makes all hooks save them. In
 * libc only functions written in assembly use them. */
void instrument_end(void)
{
    if (job.has_wide_registers && !job.library.is_libc)
        glue_save_all_registers();
    for (uint32_t i = job.first_access; i < access_count; i++)
        accesses[i].has_wide_registers = job.has_wide_registers;
}

bool instrument_is_full(void)
{
    return access_count > MAX_ACCESSES - MARGIN;
}

static bool may_be_shared(const struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    ZydisInstructionCategory category = instruction->code.meta.category;
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY || operand->mem.type != ZYDIS_MEMOP_TYPE_MEM ||
        !operand->actions || category == ZYDIS_CATEGORY_WIDENOP || category == ZYDIS_CATEGORY_NOP ||
        category == ZYDIS_CATEGORY_PREFETCH || instruction->code.avx.mask.reg > ZYDIS_REGISTER_K0 ||
        instruction->code.address_width != 64 ||
        instruction->code.mnemonic == ZYDIS_MNEMONIC_LEAVE ||
        operand->mem.base == ZYDIS_REGISTER_RSP || operand->mem.segment == ZYDIS_REGISTER_FS ||
        operand->mem.segment == ZYDIS_REGISTER_GS ||
        (instruction->code.attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE)))
        return false;
    return operand->mem.base != ZYDIS_REGISTER_RIP ||
           absolute(instruction, operand) - job.library.variables.start <
               job.library.variables.end - job.library.variables.start;
}

/* With the number of the bit in a register, these reach beyond their memory operand. */
static bool indexes_bits(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->code.mnemonic;
    return (mnemonic == ZYDIS_MNEMONIC_BT || mnemonic == ZYDIS_MNEMONIC_BTS ||
            mnemonic == ZYDIS_MNEMONIC_BTR || mnemonic == ZYDIS_MNEMONIC_BTC) &&
           instruction->operands[1].type == ZYDIS_OPERAND_TYPE_REGISTER;
}

/* Puts the address of the word that holds the bit in rdi, and keeps all else. */
static void emit_address_of_bit(const struct instruction *instruction,
                                const ZydisDecodedOperand *operand)
{
    uint8_t number = (uint8_t)ZydisRegisterGetId(instruction->operands[1].reg.value);
    EMIT("\x9c\x50");                                              /* pushf; push %rax */
    emit((uint8_t[]){0x40 | number >> 3, 0x50 | (number & 7)}, 2); /* push the register */
    emit_address(ZYDIS_REGISTER_RDI, instruction, operand);
    EMIT("\x58"); /* pop %rax */
    if (operand->size == 16)
        EMIT("\x98"); /* cwtl */
    if (operand->size <= 32)
        EMIT("\x48\x98");                 /* cltq */
    EMIT("\x48\xc1\xf8\x03\x48\x83\xe0"); /* sar $3, %rax; and $-size, %rax */
    emit(&(int8_t){(int8_t) - (operand->size / 8)}, 1);
    EMIT("\x48\x01\xc7\x58\x9d"); /* add %rax, %rdi; pop %rax; popf */
}

static bool is_locked(const struct instruction *instruction)
{
    return (instruction->code.attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
           instruction->code.mnemonic == ZYDIS_MNEMONIC_XCHG;
}

static void emit_push_of(struct machine_access access)
{
    uint32_t offset = access_count * (uint32_t)sizeof access;
    accesses[access_count++] = access;
    EMIT("\x68"); /* push $offset */
    emit(&offset, sizeof offset);
}

/* What is emitted between these two puts the address in rdi. */
static void begin_hook(struct machine_access access)
{
    EMIT("\x48\x8d\x64\x24\x80\x57"); /* lea -128(%rsp), %rsp; push %rdi */
    emit_push_of(access);
}

/* Inline assembly may wait for a word on its own stack, as the node of a queue lock is. */
static unsigned slot_for(const struct machine_access *access)
{
    if (access->kind > EVENT_WRITE || access->in_assembly)
        return SLOT_ACCESS;
    if (access->repeats || job.library.is_libc || count_bits(access->size) != 1 ||
        lowest_bit(access->size) >= GLUE_PLAIN_SIZES)
        return SLOT_UNLESS_PRIVATE;
    return SLOT_PLAIN + access->kind * (unsigned)GLUE_PLAIN_SIZES + lowest_bit(access->size);
}

static void end_hook(void)
{
    emit_through_slot(true, slot_for(&accesses[access_count - 1]));
    EMIT("\x5f\x5f\x48\x8d\xa4\x24\x80\x00\x00\x00"); /* pop %rdi twice; lea 128(%rsp), %rsp */
}

static void emit_with_counter(const char opcode[4])
{
    uint32_t offset = glue_blocks_left();
    emit(opcode, 4);
    emit(&offset, sizeof offset);
}

/* A loop may touch no memory, so each backward jump counts as a block. This keeps the flags. */
static void emit_count_of_block(const struct instruction *instruction)
{
    EMIT("\x48\x8d\x64\x24\x80\x51");      /* lea -128(%rsp), %rsp; push %rcx */
    emit_with_counter("\x65\x8b\x0c\x25"); /* mov %gs:counter, %ecx */
    EMIT("\x8d\x49\xff");                  /* lea -1(%rcx), %ecx */
    emit_with_counter("\x65\x89\x0c\x25"); /* mov %ecx, %gs:counter */
    EMIT("\xe3\x02\xeb\x00");              /* jrcxz over a jmp, which skips the hook */
    uint8_t *hook = emit_position();
    EMIT("\x48\x8b\x0c\x24\x48\x89\x3c\x24"); /* mov (%rsp), %rcx; mov %rdi, (%rsp) */
    emit_push_of((struct machine_access){.pc = instruction->pc + 1, .kind = EVENT_YIELD});
    emit_through_slot(true, SLOT_ACCESS);
    EMIT("\x5f\x5f\x51"); /* pop %rdi twice; push %rcx */
    hook[-1] = (uint8_t)(emit_position() - hook);
    EMIT("\x59\x48\x8d\xa4\x24\x80\x00\x00\x00"); /* pop %rcx; lea 128(%rsp), %rsp */
}

/* Returns the flags of the fence that the instruction is, or 0. A locked instruction on private
 * memory is a common one. lfence and sfence mean to acquire and to release. */
static uint8_t fence_flags(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->code.mnemonic;
    bool full = mnemonic == ZYDIS_MNEMONIC_MFENCE || mnemonic == ZYDIS_MNEMONIC_CPUID;
    for (unsigned i = 0; is_locked(instruction) && i < instruction->code.operand_count; i++)
        full |= instruction->operands[i].type == ZYDIS_OPERAND_TYPE_MEMORY &&
                !may_be_shared(instruction, &instruction->operands[i]);
    return full                                ? EVENT_FULL_FENCE
           : mnemonic == ZYDIS_MNEMONIC_LFENCE ? EVENT_ACQUIRES
           : mnemonic == ZYDIS_MNEMONIC_SFENCE ? EVENT_RELEASES
                                               : 0;
}

static void emit_hook(const struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    bool atomic = is_locked(instruction);
    bool modifies = !atomic && (operand->actions & ZYDIS_OPERAND_ACTION_MASK_READ) &&
                    (operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) &&
                    operand->size / 8 <= MAX_MODIFIED_SIZE;
    begin_hook((struct machine_access){instruction->pc + 1, (uint16_t)(operand->size / 8),
                                       atomic ? EVENT_UPDATE
                                       : operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE
                                           ? EVENT_WRITE
                                           : EVENT_READ,
                                       (instruction->code.attributes & ZYDIS_ATTRIB_HAS_REP) != 0,
                                       job.library.is_assembly, modifies, 0, false});
    if (indexes_bits(instruction))
        emit_address_of_bit(instruction, operand);
    else
        emit_address(ZYDIS_REGISTER_RDI, instruction, operand);
    end_hook();
}

void instrument_system_call(const struct instruction *instruction)
{
    EMIT("\x48\x8d\x64\x24\x80"); /* lea -128(%rsp), %rsp */
    emit_push_of((struct machine_access){.pc = instruction->pc + instruction->code.length});
    emit_through_slot(true, SLOT_SYSTEM_CALL);
    EMIT("\x48\x8d\xa4\x24\x88\x00\x00\x00"); /* lea 136(%rsp), %rsp */
}

/* An instruction of AVX on general registers, such as those of BMI, has none. */
static bool has_wide_register(const struct instruction *instruction)
{
    for (unsigned i = 0; i < instruction->code.operand_count; i++) {
        const ZydisDecodedOperand *operand = &instruction->operands[i];
        if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER &&
            instruction->code.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY &&
            (ZydisRegisterGetClass(operand->reg.value) > ZYDIS_REGCLASS_GPR64 &&
             ZydisRegisterGetClass(operand->reg.value) != ZYDIS_REGCLASS_FLAGS))
            return true;
    }
    return false;
}

static bool jumps_back(const struct instruction *instruction)
{
    ZydisInstructionCategory category = instruction->code.meta.category;
    return (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) &&
           instruction->code.operand_count_visible &&
           instruction->operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
           absolute(instruction, instruction->operands) <= instruction->pc;
}

void instrument(const struct instruction *instruction)
{
    job.has_wide_registers |= has_wide_register(instruction);
    if (jumps_back(instruction))
        emit_count_of_block(instruction);
    for (unsigned i = instruction->code.operand_count; i-- > 0;)
        if (may_be_shared(instruction, &instruction->operands[i]))
            emit_hook(instruction, &instruction->operands[i]);
    if (fence_flags(instruction)) {
        begin_hook((struct machine_access){
            .pc = instruction->pc + 1, .kind = EVENT_FENCE, .fence = fence_flags(instruction)});
        end_hook();
    }
}
