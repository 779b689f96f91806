#include "runner/x86_64/emit.h"

#include "base/fatal.h"

#include <string.h>
#include <sys/mman.h>

enum { MAX_CALLEES = 1 << 20 };

static struct cache *current;

void cache_open(struct cache *cache, uintptr_t near)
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
}

bool cache_is_full(const struct cache *cache)
{
    return (uint8_t *)cache->callees - cache->next < MARGIN ||
           cache->callee_offsets.count > MAX_CALLEES - MARGIN;
}

uintptr_t *cache_callee(struct cache *cache, uintptr_t original)
{
    uint32_t *offset = table_at(&cache->callee_offsets, original);
    if (!*offset) {
        *--cache->callees = original;
        *offset = (uint32_t)((uint8_t *)cache->callees - cache->start);
    }
    return (uintptr_t *)(cache->start + *offset);
}

void emit_into(struct cache *cache)
{
    current = cache;
}

uint8_t *emit_position(void)
{
    return current->next;
}

void emit(const void *bytes, size_t size)
{
    current->next = mempcpy(current->next, bytes, size);
}

void aim(uint8_t *operand, const uint8_t *end, uintptr_t target)
{
    int64_t distance = (int64_t)(target - (uintptr_t)end);
    if (distance != (int32_t)distance)
        fatal("the subject's libraries lie too far apart");
    memcpy(operand, &distance, sizeof(int32_t));
}

void emit_distance(uintptr_t target)
{
    aim(current->next, current->next + sizeof(int32_t), target);
    current->next += sizeof(int32_t);
}

void emit_through_slot(bool calls, unsigned slot)
{
    emit(calls ? "\xff\x15" : "\xff\x25", 2); /* call or jmp *slot(%rip) */
    emit_distance((uintptr_t)current->start + slot * sizeof(uintptr_t));
}

void emit_move(ZydisMnemonic mnemonic, ZydisRegister to, ZydisEncoderOperand from)
{
    ZydisEncoderRequest request = {
        .machine_mode = ZYDIS_MACHINE_MODE_LONG_64,
        .mnemonic = mnemonic,
        .operand_count = 2,
        .operands = {{.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg.value = to}, from}};
    ZyanUSize length = ZYDIS_MAX_INSTRUCTION_LENGTH;
    if (ZYAN_FAILED(ZydisEncoderEncodeInstruction(&request, current->next, &length)))
        fatal("cannot encode an instruction");
    current->next += length;
}

uintptr_t absolute(const struct instruction *instruction, const ZydisDecodedOperand *operand)
{
    ZyanU64 address = 0;
    ZydisCalcAbsoluteAddress(&instruction->code, operand, instruction->pc, &address);
    return address;
}

void emit_constant(ZydisRegister to, uintptr_t value)
{
    emit_move(ZYDIS_MNEMONIC_MOV, to,
              (ZydisEncoderOperand){.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm.u = value});
}

void emit_address(ZydisRegister to, const struct instruction *instruction,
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
