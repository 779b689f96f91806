#include "runner/x86_64/translate.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "base/memory.h"
#include "runner/x86_64/instrument.h"

enum { MAX_BRANCHES = 1 << 20, JUMP_SIZE = 5 };

struct branch {
    uint8_t *operand; /* its last four bytes */
    uintptr_t target;
};

static struct cache prebuilt, assembly;
static struct table offsets = {.limit = 1 << 23}; /* of each copied instruction in its cache */

static struct {
    struct cache *cache;
    struct machine_code library;
    struct branch *branches;
    size_t branch_count;
} job;

void translate_reserve(void)
{
    glue_start();
    job.branches = memory_reserve(MAX_BRANCHES * sizeof *job.branches);
}

void translate_start(struct cpu *cpu, uintptr_t near, struct area module)
{
    cache_open(&assembly, align_up(module.end, CACHE_SIZE));
    cache_open(&prebuilt, near - CACHE_SIZE);
    cpu->translated =
        (struct area){(uintptr_t)prebuilt.start, (uintptr_t)prebuilt.start + CACHE_SIZE};
}

static void emit_branch_to(uintptr_t target)
{
    job.branches[job.branch_count++] = (struct branch){job.cache->next, target};
    job.cache->next += sizeof(int32_t);
}

/* After a call comes a long nop, whose operand leads back to the original. */
static void emit_way_back(const struct instruction *instruction)
{
    EMIT("\x0f\x1f\x80");
    emit_distance(instruction->pc + instruction->code.length);
}

static void emit_direct_call(const struct instruction *instruction)
{
    EMIT("\xff\x15"); /* call *slot(%rip) */
    emit_distance((uintptr_t)cache_callee(job.cache, absolute(instruction, instruction->operands)));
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

static bool is_direct(const struct instruction *instruction)
{
    return instruction->operands->type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
}

/* Returns whether the next instruction can follow. */
static bool translate_instruction(const struct instruction *instruction)
{
    ZydisMnemonic mnemonic = instruction->code.mnemonic;
    instrument(instruction);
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
        instrument_system_call(instruction);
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
        if (cache_is_full(job.cache) || instrument_is_full() ||
            job.branch_count > MAX_BRANCHES - MARGIN)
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

/* All that direct jumps reach is copied at once. What a call reaches is copied when it is made. */
static uintptr_t translate(struct cache *cache, uintptr_t pc, struct machine_code library)
{
    job.cache = cache;
    job.library = library;
    emit_into(cache);
    instrument_begin(library);
    uintptr_t entry = copy_of(pc);
    while (job.branch_count) {
        struct branch branch = job.branches[--job.branch_count];
        aim(branch.operand, branch.operand + sizeof(int32_t), copy_of(branch.target));
    }
    instrument_end();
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
    *cache_callee(&prebuilt, pc) = replacement;
}

void translate_assembly(struct area stretch, struct area module)
{
    uint8_t *padding = (uint8_t *)stretch.start;
    if (!assembly.start)
        cache_open(&assembly, align_up(module.end, CACHE_SIZE));
    stretch.start += JUMP_SIZE;
    uintptr_t copy = translate(&assembly, stretch.start,
                               (struct machine_code){stretch, module, .is_assembly = true});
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
