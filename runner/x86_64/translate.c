#include "runner/x86_64/translate.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "base/memory.h"
#include "base/table.h"
#include "runner/x86_64/glue.h"

#include <Zydis/Zydis.h>
#include <sys/mman.h>

enum {
    CACHE_SIZE = 256 << 20,
    MARGIN = 1024,
    MAX_ACCESSES = 1 << 23,
    MAX_BRANCHES = 1 << 20,
    MAX_CALLEES = 1 << 20,
    JUMP_SIZE = 5
};

/* Operands relative to rip keep their 32 bits, so a cache lies near the code that it copies. It
 * starts with the addresses of the glue, and ends with those of the functions that it calls. */
struct cache {
    uint8_t *start, *next;
    uintptr_t *callees;
    struct table callee_offsets; /* by original */
};

enum slot { SLOT_ACCESS, SLOT_DISPATCH, SLOT_SYSTEM_CALL, SLOT_UNLESS_PRIVATE, SLOT_PLAIN };

struct branch {
    uint8_t *operand; /* its last four bytes */
    uintptr_t target;
};

struct instruction {
    uintptr_t pc;
    ZydisDecodedInstruction code;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static struct cache prebuilt, assembly;
static struct table offsets = {.limit = 1 << 23}; /* of each copied instruction in its cache */
static struct machine_access *accesses;           /* by number */
static uint32_t access_count;

static struct {
    struct cache *cache;
    struct machine_code library;
    bool has_wide_registers;
    struct branch *branches;
    size_t branch_count;
} job;

static void open_cache(struct cache *cache, uintptr_t near)
{
    const uintptr_t slots[SLOT_PLAIN] = {(uintptr_t)glue_access, (uintptr_t)glue_dispatch,
                                         (uintptr_t)glue_system_call,
                                         (uintptr_t)glue_unless_private};
    cache->start = mmap((void *)near, CACHE_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC,
                        MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cache->start == MAP_FAILED)
        fatal("cannot map executable memory: %m");
    cache->next =
        mempcpy(mempcpy(cache->start, slots, sizeof slots), glue_plain, sizeof glue_plain);
    cache->callees = (uintptr_t *)(cache->start + CACHE_SIZE);
    cache->callee_offsets.limit = 2 * MAX_CALLEES;
    if (!accesses) {
        accesses = memory_reserve(MAX_ACCESSES * sizeof *accesses);
        glue_use_accesses(accesses);
        job.branches = memory_reserve(MAX_BRANCHES * sizeof *job.branches);
    }
}

void translate_reserve(void)
{
    glue_start();
}

void translate_start(struct cpu *cpu, uintptr_t near, struct area module)
{
    open_cache(&assembly, align_up(module.end, CACHE_SIZE));
    open_cache(&prebuilt, near - CACHE_SIZE);
    cpu->translated =
        (struct area){(uintptr_t)prebuilt.start, (uintptr_t)prebuilt.start + CACHE_SIZE};
}

static void emit(const void *bytes, size_t size)
{
    job.cache->next = mempcpy(job.cache->next, bytes, size);
}

#define EMIT(bytes) emit(bytes, sizeof(bytes) - 1)

/* Points 32 bits at a target, from the end of their instruction. */
static void aim(uint8_t *operand, const uint8_t *end, uintptr_t target)
{
    int64_t distance = (int64_t)(target - (uintptr_t)end);
    if (distance != (int32_t)distance)
        fatal("the subject's libraries lie too far apart");
    memcpy(operand, &distance, sizeof(int32_t));
}

static void emit_distance(uintptr_t target)
{
    aim(job.cache->next, job.cache->next + sizeof(int32_t), target);
    job.cache->next += sizeof(int32_t);
}

static void emit_through_slot(bool calls, unsigned slot)
{
    emit(calls ? "\xff\x15" : "\xff\x25", 2); /* call or jmp *slot(%rip) */
    emit_distance((uintptr_t)job.cache->start + slot * sizeof(uintptr_t));
}

static void emit_branch_to(uintptr_t target)
{
    job.branches[job.branch_count++] = (struct branch){job.cache->next, target};
    job.cache->next += sizeof(int32_t);
}

static void emit_move(ZydisMnemonic mnemonic, ZydisRegister to, ZydisEncoderOperand from)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .mnemonic = mnemonic,
        .operand_count = 2,
        .operands = {{.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = to}, from}};
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, job.cache->next, &length)))
        fatal("cannot encode an instruction");
    job.cache->next += length;
}

static uintptr_t absolute(const struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    ZyanU64 address = 0;
    ZydisCalcAbsoluteAddress(&instruction->code, operand, instruction->pc, &address);
    return address;
}

static void emit_constant(ZydisRegister to, uintptr_t value)
{
    emit_move(ZYDIS_MNEMONIC_MOV, to,
              (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.u = value});
}

static void emit_address(ZydisRegister to, const struct instruction *instruction,
                         const ZydisDecodedOperand *operand)
{
    const ZydisDecodedOperandMem *memory = &operand->mem;
    if (memory->base == ZYDIS_REGISTER_RIP)
        emit_constant(to, absolute(instruction, operand));
    else
        emit_move(ZYDIS_MNEMONIC_LEA, to,
                  (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_MEMORY,
                                        .mem = {memory->base, memory->index, memory->scale,
                                                memory->disp.value, sizeof(uintptr_t)}});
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

static unsigned slot_for(const struct machine_access *access)
{
    if (access->kind > EVENT_WRITE)
        return SLOT_ACCESS;
    if (access->in_assembly || access->repeats || job.library.is_libc ||
        count_bits(access->size) != 1 || lowest_bit(access->size) >= GLUE_PLAIN_SIZES)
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
    uint8_t *hook = job.cache->next;
    EMIT("\x48\x8b\x0c\x24\x48\x89\x3c\x24"); /* mov (%rsp), %rcx; mov %rdi, (%rsp) */
    emit_push_of((struct machine_access){.pc = instruction->pc + 1, .kind = EVENT_YIELD});
    emit_through_slot(true, SLOT_ACCESS);
    EMIT("\x5f\x5f\x51"); /* pop %rdi twice; push %rcx */
    hook[-1] = (uint8_t)(job.cache->next - hook);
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
                                       job.cache == &assembly, modifies, 0, false});
    if (indexes_bits(instruction))
        emit_address_of_bit(instruction, operand);
    else
        emit_address(ZYDIS_REGISTER_RDI, instruction, operand);
    end_hook();
}

/* After a call comes a long nop, whose operand leads back to the original. */
static void emit_way_back(const struct instruction *instruction)
{
    EMIT("\x0f\x1f\x80");
    emit_distance(instruction->pc + instruction->code.length);
}

/* Returns the word through which a cache calls a function. It holds the original, which faults,
 * until there is a copy. */
static uintptr_t *callee_slot(struct cache *cache, uintptr_t original)
{
    uint32_t *offset = table_at(&cache->callee_offsets, original);
    if (!*offset) {
        *--cache->callees = original;
        *offset = (uint32_t)((uint8_t *)cache->callees - cache->start);
    }
    return (uintptr_t *)(cache->start + *offset);
}

static void emit_direct_call(const struct instruction *instruction)
{
    EMIT("\xff\x15"); /* call *slot(%rip) */
    emit_distance((uintptr_t)callee_slot(job.cache, absolute(instruction, instruction->operands)));
    emit_way_back(instruction);
}

static void emit_dispatch(const struct instruction *instruction, bool calls)
{
    const ZydisDecodedOperand *target = instruction->operands;
    const uintptr_t *saved = glue_rax_slot();
    EMIT("\x48\xa3"); /* movabs %rax, saved */
    emit(&saved, sizeof saved);
    if (target->type == ZYDIS_OPERAND_TYPE_REGISTER) {
        emit_move(ZYDIS_MNEMONIC_MOV, ZYDIS_REGISTER_RAX,
                  (ZydisEncoderOperand){.type = target->type, .reg.value = target->reg.value});
    } else {
        emit_address(ZYDIS_REGISTER_RAX, instruction, target);
        EMIT("\x48\x8b\x00"); /* mov (%rax), %rax */
    }
    emit_through_slot(calls, SLOT_DISPATCH);
    if (calls)
        emit_way_back(instruction);
}

uintptr_t translate_return_address(uintptr_t address)
{
    int32_t distance;
    if (memcmp((const void *)address, "\x0f\x1f\x80", 3) != 0)
        return address;
    memcpy(&distance, (const char *)address + 3, sizeof distance);
    return address + 3 + sizeof distance + (uintptr_t)(intptr_t)distance;
}

static void emit_system_call(const struct instruction *instruction)
{
    EMIT("\x48\x8d\x64\x24\x80"); /* lea -128(%rsp), %rsp */
    emit_push_of((struct machine_access){.pc = instruction->pc + instruction->code.length});
    emit_through_slot(true, SLOT_SYSTEM_CALL);
    EMIT("\x48\x8d\xa4\x24\x88\x00\x00\x00"); /* lea 136(%rsp), %rsp */
}

static void emit_conditional(const struct instruction *instruction)
{
    uint8_t opcode = instruction->code.opcode;
    if (opcode >= 0xe0) { /* jrcxz and loop have only a short form, which hops to a long jump */
        emit(&opcode, 1);
        EMIT("\x02\xeb\x05\xe9");
    } else {
        emit((uint8_t[]){0x0f, (uint8_t)(0x80 | (opcode & 0x0f))}, 2);
    }
    emit_branch_to(absolute(instruction, instruction->operands));
}

static void emit_copy(const struct instruction *instruction)
{
    uint8_t *copy = job.cache->next;
    emit((const void *)instruction->pc, instruction->code.length);
    for (const ZydisDecodedOperand *operand = instruction->operands;
         operand < instruction->operands + instruction->code.operand_count; operand++)
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY && operand->mem.base == ZYDIS_REGISTER_RIP)
            aim(copy + instruction->code.raw.disp.offset, job.cache->next,
                absolute(instruction, operand));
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

static bool is_direct(const struct instruction *instruction)
{
    return instruction->operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

static bool jumps_back(const struct instruction *instruction)
{
    ZydisInstructionCategory category = instruction->code.meta.category;
    return (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR) &&
           instruction->code.operand_count_visible && is_direct(instruction) &&
           absolute(instruction, instruction->operands) <= instruction->pc;
}

/* Returns whether the next instruction can follow. */
static bool translate_instruction(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->code.mnemonic;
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
    if (mnemonic == ZYDIS_MNEMONIC_CALL && is_direct(instruction)) {
        emit_direct_call(instruction);
    } else if (mnemonic == ZYDIS_MNEMONIC_JMP && is_direct(instruction)) {
        EMIT("\xe9");
        emit_branch_to(absolute(instruction, instruction->operands));
    } else if (mnemonic == ZYDIS_MNEMONIC_JMP || mnemonic == ZYDIS_MNEMONIC_CALL) {
        emit_dispatch(instruction, mnemonic == ZYDIS_MNEMONIC_CALL);
    } else if (instruction->code.meta.category == ZYDIS_CATEGORY_COND_BR &&
               mnemonic != ZYDIS_MNEMONIC_XBEGIN && mnemonic != ZYDIS_MNEMONIC_XEND) {
        emit_conditional(instruction);
    } else if (mnemonic == ZYDIS_MNEMONIC_SYSCALL) {
        emit_system_call(instruction);
    } else {
        emit_copy(instruction);
    }
    return mnemonic != ZYDIS_MNEMONIC_JMP && mnemonic != ZYDIS_MNEMONIC_RET &&
           mnemonic != ZYDIS_MNEMONIC_UD2;
}

static bool is_to_copy(uintptr_t pc)
{
    return pc >= job.library.code.start && pc < job.library.code.end;
}

/* Copies straight on from `pc`, until the flow leaves or meets what is copied already. */
static void translate_run(uintptr_t pc)
{
    struct instruction instruction;
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (; is_to_copy(pc) && !*table_at(&offsets, pc); pc += instruction.code.length) {
        if ((uint8_t *)job.cache->callees - job.cache->next < MARGIN ||
            job.cache->callee_offsets.count > MAX_CALLEES - MARGIN ||
            access_count > MAX_ACCESSES - MARGIN || job.branch_count > MAX_BRANCHES - MARGIN)
            fatal("the subject's libraries have too much code");
        *table_at(&offsets, pc) = (uint32_t)(job.cache->next - job.cache->start);
        instruction.pc = pc;
        if (ZYAN_FAILED(ZydisDecoderDecodeFull(&decoder, (const void *)pc,
                                               job.library.code.end - pc, &instruction.code,
                                               instruction.operands))) {
            EMIT("\x0f\x0b"); /* ud2 */
            return;
        }
        if (!translate_instruction(&instruction))
            return;
    }
    EMIT("\xe9");
    emit_branch_to(pc);
}

static uintptr_t copy_of(uintptr_t pc)
{
    if (!is_to_copy(pc))
        return pc;
    if (!*table_at(&offsets, pc))
        translate_run(pc);
    return (uintptr_t)job.cache->start + *table_at(&offsets, pc);
}

/* A compiler may keep a register of AVX across a call, so one use makes all hooks save them. In
 * libc only functions written in assembly use them. */
static void note_wide_registers(uint32_t first_access)
{
    if (!job.library.is_libc)
        glue_save_all_registers();
    while (first_access < access_count)
        accesses[first_access++].has_wide_registers = true;
}

/* All that direct jumps reach is copied at once. What a call reaches is copied when it is made. */
static uintptr_t translate(struct cache *cache, uintptr_t pc, struct machine_code library)
{
    uint32_t first_access = access_count;
    job.cache = cache;
    job.library = library;
    job.has_wide_registers = false;
    uintptr_t entry = copy_of(pc);
    while (job.branch_count) {
        struct branch branch = job.branches[--job.branch_count];
        aim(branch.operand, branch.operand + sizeof(int32_t), copy_of(branch.target));
    }
    if (job.has_wide_registers)
        note_wide_registers(first_access);
    return entry;
}

uintptr_t translate_prebuilt(uintptr_t pc, struct machine_code library)
{
    uintptr_t copy = translate(&prebuilt, pc, library);
    translate_replace(pc, copy);
    return copy;
}

void translate_replace(uintptr_t pc, uintptr_t replacement)
{
    glue_remember(pc, replacement);
    *callee_slot(&prebuilt, pc) = replacement;
}

void translate_assembly(struct area stretch, struct area module)
{
    uint8_t *padding = (uint8_t *)stretch.start;
    if (!assembly.start)
        open_cache(&assembly, align_up(module.end, CACHE_SIZE));
    stretch.start += JUMP_SIZE;
    uintptr_t copy =
        translate(&assembly, stretch.start, (struct machine_code){stretch, module, false});
    padding[0] = 0xe9;
    aim(padding + 1, padding + JUMP_SIZE, copy);
}

bool translate_calls_directly(uintptr_t end, uintptr_t target, struct area constants)
{
    int32_t distance;
    memcpy(&distance, (const char *)end - sizeof distance, sizeof distance);
    uintptr_t word = end + (uintptr_t)(intptr_t)distance;
    return memcmp((const char *)end - sizeof distance - 2, "\xff\x15", 2) == 0 &&
           word >= constants.start && word < constants.end && *(const uintptr_t *)word == target;
}

void translate_divert_call(uintptr_t end, uintptr_t copy)
{
    aim((uint8_t *)end - sizeof(int32_t), (const uint8_t *)end, (uintptr_t)assembly.next);
    assembly.next = mempcpy(assembly.next, &copy, sizeof copy);
}
