/* Gives hooks to machine code that the compiler could not: it copies the code as it is reached,
 * with a call before each access to memory. Calls and returns in the copy are real ones. */
#ifndef DUET_RUNNER_X86_64_TRANSLATE_H
#define DUET_RUNNER_X86_64_TRANSLATE_H

#include "runner/x86_64/cpu.h"

/* A library's machine code. */
struct machine_code {
    struct area code;
    struct area variables; /* the statics that can change; the others get no hooks */
    bool is_libc, is_assembly;
};

/* Call it once, before the sandbox. */
void translate_reserve(void);

/* Prepares to translate prebuilt libraries. It takes their lowest address, and the extent of the
 * compiled module. */
void translate_start(struct cpu *cpu, uintptr_t near, struct area module);

/* Returns the copy of the code at `pc`, in a prebuilt library. */
uintptr_t translate_prebuilt(uintptr_t pc, struct machine_code library);

/* Makes copied code call `replacement` in place of the function at `pc`. */
void translate_replace(uintptr_t pc, uintptr_t replacement);

/* Replaces a stretch of inline assembly, which starts with room for a jump, by its copy. */
void translate_assembly(struct area stretch, struct area module);

/* Whether the instruction that ends at `end` calls `target` through a word in `constants`. */
bool translate_calls_directly(uintptr_t end, uintptr_t target, struct area constants);

/* Makes such an instruction of the compiled module call `copy`. */
void translate_divert_call(uintptr_t end, uintptr_t copy);

/* Returns the original of a return address that is in a copy. */
uintptr_t translate_return_address(uintptr_t address);

/* Returns the original of any return address. */
static inline uintptr_t original_pc(const struct cpu *cpu, uintptr_t address)
{
    return address - cpu->translated.start < cpu->translated.end - cpu->translated.start
               ? translate_return_address(address)
               : address;
}

#endif
