/* The routines that translated code calls. Private to this folder. */
#ifndef DUET_RUNNER_X86_64_GLUE_H
#define DUET_RUNNER_X86_64_GLUE_H

#include "runner/x86_64/access.h"

enum { GLUE_TARGETS = 1 << 16 };

enum { GLUE_PLAIN_SIZES = 5 };

/* Points the register gs at the runtime, for translated code. Call it before the sandbox. */
void glue_start(void);

/* Translated code calls it after `lea -128(%rsp), %rsp; push %rdi; push $offset`, with the address
 * in rdi. The offset is that of the access in its table. It keeps every other register and flag. */
void glue_access(void);

/* The same, but it skips the thread's own stack and libc's constants. */
void glue_unless_private(void);

/* The same again, but quicker, for the reads and then the writes of 1, 2, 4, 8 and 16 bytes. */
extern const uintptr_t glue_plain[2][GLUE_PLAIN_SIZES];

/* Translated code calls it in place of a system call, after `lea -128(%rsp), %rsp; push
 * $offset`. It keeps all that the system call keeps. */
void glue_system_call(void);

/* Gives these their table of accesses. It borrows the table for good. */
void glue_use_accesses(const struct machine_access *accesses);

/* Makes them keep the AVX registers at every access. That is slow. */
void glue_save_all_registers(void);

/* Returns the offset from gs of the count of blocks that are left until the next charge. */
uint32_t glue_blocks_left(void);

/* Jumps to the copy of the code at rax if it knows one, and otherwise to that code itself. The
 * caller's own rax is at glue_rax_slot(). It keeps every register and flag. */
void glue_dispatch(void);
uintptr_t *glue_rax_slot(void);

/* Tells glue_dispatch of a copy. */
void glue_remember(uintptr_t original, uintptr_t copy);

#endif
