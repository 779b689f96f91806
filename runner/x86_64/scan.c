#include "runner/x86_64/scan.h"

#include <Zydis/Zydis.h>
#include <stdbool.h>
#include <string.h>

enum { REGISTERS = 16, MAX_CASES = 1024, MAX_CASE_DISTANCE = 1 << 15 };

struct scan {
    ZydisDecoder decoder;
    struct area code, statics;
    uintptr_t registers[REGISTERS];
    uint64_t subtracted[REGISTERS]; /* the constant last taken from each, to test a range */
    uintptr_t table; /* the constant that the last instruction has added, as a switch does */
    uintptr_t pc;
    ZydisDecodedInstruction instruction;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

static bool decode(struct scan *scan, uintptr_t pc)
{
    scan->pc = pc;
    return pc >= scan->code.start && pc < scan->code.end &&
           ZYAN_SUCCESS(ZydisDecoderDecodeFull(&scan->decoder, (const void *)pc,
                                               scan->code.end - pc, &scan->instruction,
                                               scan->operands));
}

/* Returns the number of the general register that this is or is a part of, or -1. */
static int number_of(ZydisRegister part)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, part);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? ZydisRegisterGetId(whole) : -1;
}

static uintptr_t value_in(const struct scan *scan, ZydisRegister part)
{
    return number_of(part) < 0 ? 0 : scan->registers[number_of(part)];
}

/* This and the next return 0 for what is not known. */
static uintptr_t address_of(const struct scan *scan, const ZydisDecodedOperand *operand)
{
    ZyanU64 address;
    if (ZYAN_SUCCESS(ZydisCalcAbsoluteAddress(&scan->instruction, operand, scan->pc, &address)))
        return address;
    uintptr_t base = operand->type == ZYDIS_OPERAND_TYPE_MEMORY && !operand->mem.index
                         ? value_in(scan, operand->mem.base)
                         : 0;
    return base ? base + (uintptr_t)operand->mem.disp.value : 0;
}

static uintptr_t value_of(const struct scan *scan, const ZydisDecodedOperand *operand)
{
    if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER)
        return value_in(scan, operand->reg.value);
    uintptr_t address = address_of(scan, operand), value = 0;
    if (operand->type != ZYDIS_OPERAND_TYPE_MEMORY)
        return address;
    if (address && address >= scan->statics.start && address <= scan->statics.end - sizeof value)
        memcpy(&value, (const void *)address, sizeof value);
    return value;
}

static uint64_t subtracted_by(const struct scan *scan)
{
    const ZydisDecodedOperand *source = &scan->operands[1];
    if (scan->instruction.mnemonic == ZYDIS_MNEMONIC_LEA)
        return source->mem.base != ZYDIS_REGISTER_RIP && source->mem.disp.value < 0
                   ? (uint64_t)-source->mem.disp.value
                   : 0;
    return scan->instruction.mnemonic == ZYDIS_MNEMONIC_SUB &&
                   source->type == ZYDIS_OPERAND_TYPE_IMMEDIATE &&
                   scan->operands->reg.value != ZYDIS_REGISTER_RSP
               ? source->imm.value.u
               : 0;
}

/* Follows what is loaded from statics, since many libraries lock through a table of functions. It
 * ignores branches, which seldom change the register that leads to such a table. */
static void follow_registers(struct scan *scan)
{
    ZydisMnemonic mnemonic = scan->instruction.mnemonic;
    uintptr_t value = mnemonic == ZYDIS_MNEMONIC_LEA   ? address_of(scan, &scan->operands[1])
                      : mnemonic == ZYDIS_MNEMONIC_MOV ? value_of(scan, &scan->operands[1])
                                                       : 0;
    scan->table = mnemonic == ZYDIS_MNEMONIC_ADD ? value_of(scan, &scan->operands[1]) : 0;
    for (const ZydisDecodedOperand *operand = scan->operands;
         operand < scan->operands + scan->instruction.operand_count; operand++) {
        if (operand->type != ZYDIS_OPERAND_TYPE_REGISTER || number_of(operand->reg.value) < 0 ||
            !(operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) || mnemonic == ZYDIS_MNEMONIC_POP)
            continue;
        scan->registers[number_of(operand->reg.value)] = value;
        scan->subtracted[number_of(operand->reg.value)] = subtracted_by(scan);
    }
    if (mnemonic == ZYDIS_MNEMONIC_CALL)
        scan->registers[number_of(ZYDIS_REGISTER_RAX)] = 0;
}

static uintptr_t past_plt(struct scan scan, uintptr_t target)
{
    bool decoded = decode(&scan, target);
    if (decoded && scan.instruction.mnemonic == ZYDIS_MNEMONIC_ENDBR64)
        decoded = decode(&scan, target + scan.instruction.length);
    bool is_entry = decoded && scan.instruction.mnemonic == ZYDIS_MNEMONIC_JMP &&
                    scan.operands->type == ZYDIS_OPERAND_TYPE_MEMORY &&
                    scan.operands->mem.base == ZYDIS_REGISTER_RIP && value_of(&scan, scan.operands);
    return is_entry ? value_of(&scan, scan.operands) : target;
}

/* Returns false for an instruction of no interest. A locked one on the stack is a fence. */
static bool classify(const struct scan *scan, struct scanned *scanned)
{
    const ZydisDecodedInstruction *instruction = &scan->instruction;
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CALL) {
        *scanned = (struct scanned){SCANNED_CALL, scan->pc + instruction->length,
                                    .target = past_plt(*scan, value_of(scan, scan->operands))};
        return scanned->target;
    }
    if (instruction->mnemonic == ZYDIS_MNEMONIC_CMP) {
        if (scan->operands->type != ZYDIS_OPERAND_TYPE_REGISTER ||
            scan->operands[1].type != ZYDIS_OPERAND_TYPE_IMMEDIATE)
            return false;
        uint64_t constant = scan->operands[1].imm.value.u,
                 start = scan->subtracted[number_of(scan->operands->reg.value)];
        *scanned = (struct scanned){SCANNED_COMPARISON, scan->pc + 1,
                                    .least = start ? start : constant, .most = start + constant};
        return true;
    }
    ZydisInstructionCategory category = instruction->meta.category;
    if (category == ZYDIS_CATEGORY_COND_BR || category == ZYDIS_CATEGORY_UNCOND_BR ||
        category == ZYDIS_CATEGORY_RET) {
        *scanned =
            (struct scanned){category == ZYDIS_CATEGORY_COND_BR ? SCANNED_BRANCH : SCANNED_JUMP,
                             scan->pc + instruction->length,
                             .target = category == ZYDIS_CATEGORY_RET
                                           ? 0
                                           : past_plt(*scan, value_of(scan, scan->operands))};
        return true;
    }
    bool locked = (instruction->attributes & ZYDIS_ATTRIB_HAS_LOCK) ||
                  (instruction->mnemonic == ZYDIS_MNEMONIC_XCHG &&
                   scan->operands->type == ZYDIS_OPERAND_TYPE_MEMORY);
    bool updates = locked && scan->operands->mem.base != ZYDIS_REGISTER_RSP;
    *scanned =
        (struct scanned){updates ? SCANNED_UPDATE : SCANNED_FENCE, scan->pc + 1, .target = 0};
    return locked || instruction->mnemonic == ZYDIS_MNEMONIC_MFENCE;
}

/* In position-independent code, the table of a switch has offsets from its own start. It lies with
 * the constants, between the code and the statics, and nothing marks its end. */
static void list_cases(const struct scan *scan, struct scanned jump,
                       void (*found)(void *context, const struct scanned *scanned), void *context)
{
    const int32_t *entries = (const int32_t *)scan->table;
    if (scan->table < scan->code.end || scan->table >= scan->statics.start ||
        scan->table % sizeof *entries)
        return;
    for (size_t i = 0; i < MAX_CASES; i++) {
        jump.target = scan->table + (uintptr_t)(intptr_t)entries[i];
        if (jump.target - jump.pc + MAX_CASE_DISTANCE > 2 * (uintptr_t)MAX_CASE_DISTANCE)
            return;
        found(context, &jump);
    }
}

void scan_code(struct area code, struct area statics,
               void (*found)(void *context, const struct scanned *scanned), void *context)
{
    struct scan scan = {.code = code, .statics = statics};
    struct scanned scanned;
    ZydisDecoderInit(&scan.decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    for (uintptr_t pc = code.start; pc < code.end;) {
        bool decoded = decode(&scan, pc);
        if (decoded && classify(&scan, &scanned)) {
            found(context, &scanned);
            if (scanned.kind == SCANNED_JUMP && !scanned.target)
                list_cases(&scan, scanned, found, context);
        }
        if (decoded)
            follow_registers(&scan);
        pc += decoded ? scan.instruction.length : 1U;
    }
}
