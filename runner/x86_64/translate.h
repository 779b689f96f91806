/* Gives hooks to machine code that the compiler could not: it copies the code as it is reached,
 * with a call before each access to memory. Calls and returns in the copy are real ones. */
#ifndef DUET_RUNNER_X86_64_TRANSLATE_H
#define DUET_RUNNER_X86_64_TRANSLATE_H

#include "model/event.h"
#include "runner/snapshot.h"

/* One access of one instruction. */
struct machine_access {
    uintptr_t pc; /* inside the original instruction */
    uint16_t size;
    uint8_t kind; /* EVENT_READ, EVENT_WRITE or EVENT_UPDATE */
    bool repeats; /* the size is that of one element of a string instruction */
    bool in_assembly;
};

/* The hooks, which the caller defines. The first may use only general registers, and returns false
 * to have the second called. */
bool translated_access_quickly(const struct machine_access *access, uintptr_t address);
void translated_access(const struct machine_access *access, uintptr_t address, size_t size);

/* The copy of the code at `pc` in a prebuilt library, whose code is `code`. Of its statics,
 * only `variables` get hooks. */
uintptr_t translate_prebuilt(uintptr_t pc, struct area code, struct area variables);

/* Replaces a stretch of inline assembly, which starts with room for a jump, by its copy. */
void translate_assembly(struct area stretch, struct area module);

/* Whether the instruction that ends at `end` calls `target` through a word in `constants`. */
bool translate_calls_directly(uintptr_t end, uintptr_t target, struct area constants);

/* Makes such an instruction of the compiled module call `copy`. */
void translate_divert_call(uintptr_t end, uintptr_t copy);

/* The copies of prebuilt code, once there are any. */
extern struct area translated_code;

uintptr_t translate_return_address(uintptr_t address);

/* The original of a return address, which may be in a copy. */
static inline uintptr_t original_pc(uintptr_t address)
{
    return address - translated_code.start < translated_code.end - translated_code.start
               ? translate_return_address(address)
               : address;
}

/* Call before any fork, with the lowest address of the prebuilt libraries, and the extent of
 * the compiled module. */
void translate_start(uintptr_t near, struct area module);

#endif
