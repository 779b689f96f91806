/* Writes machine code into the caches of the translator. Private to this folder. */
#ifndef DUET_RUNNER_X86_64_EMIT_H
#define DUET_RUNNER_X86_64_EMIT_H

#include "base/table.h"
#include "runner/x86_64/glue.h"

#include <Zydis/Zydis.h>

/* One instruction never needs more than MARGIN of anything. */
enum { CACHE_SIZE = 256 << 20, MARGIN = 1024 };

/* Operands relative to rip keep their 32 bits, so a cache lies near the code that it copies. It
 * starts with the addresses of the glue, and ends with those of the functions that it calls. */
struct cache {
    uint8_t *start, *next;
    uintptr_t *callees;
    struct table callee_offsets; /* by original */
};

enum slot { SLOT_ACCESS, SLOT_DISPATCH, SLOT_SYSTEM_CALL, SLOT_UNLESS_PRIVATE, SLOT_PLAIN };

struct instruction {
    uintptr_t pc;
    ZydisDecodedInstruction code;
    ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
};

void cache_open(struct cache *cache, uintptr_t near);
bool cache_is_full(const struct cache *cache);

/* Returns the word through which a cache calls a function. It holds the original, which faults,
 * until there is a copy. */
uintptr_t *cache_callee(struct cache *cache, uintptr_t original);

/* Returns the address that a relative operand stands for. */
uintptr_t absolute(const struct instruction *instruction, const ZydisDecodedOperand *operand);

/* Points 32 bits at a target, from the end of their instruction. */
void aim(uint8_t *operand, const uint8_t *end, uintptr_t target);

/* The functions below write to the end of this cache. */
void emit_into(struct cache *cache);
uint8_t *emit_position(void);

void emit(const void *bytes, size_t size);
#define EMIT(bytes) emit(bytes, sizeof(bytes) - 1)

/* Ends an instruction with the distance to a target. */
void emit_distance(uintptr_t target);

/* Calls or jumps to the glue. */
void emit_through_slot(bool calls, unsigned slot);

/* These load a register. */
void emit_move(ZydisMnemonic mnemonic, ZydisRegister to, ZydisEncoderOperand from);
void emit_constant(ZydisRegister to, uintptr_t value);
void emit_address(ZydisRegister to, const struct instruction *instruction,
                  const ZydisDecodedOperand *operand);

#endif
