/* The routines that translated code calls. Private to this folder. */
#ifndef DUET_RUNNER_X86_64_GLUE_H
#define DUET_RUNNER_X86_64_GLUE_H

#include "runner/x86_64/access.h"

enum { GLUE_TARGETS = 1 << 16 };

/* Translated code calls it after `lea -128(%rsp), %rsp; push %rdi; push $number`, with the address
 * in rdi. It keeps every register and flag. */
void glue_access(void);

/* Translated code calls it in place of a system call, after `lea -128(%rsp), %rsp; push
 * $pc`. It keeps all that the system call keeps. */
void glue_system_call(void);

/* Gives glue_access the table in which it looks up that number. It borrows the table for good. */
void glue_use_accesses(const struct machine_access *accesses);

/* Makes glue_access keep the AVX registers too. That is slow, so call it only when code uses them.
 */
void glue_save_all_registers(void);

/* Jumps to the copy of the code at rax if it knows one, and otherwise to that code itself. The
 * caller's own rax is at glue_rax_slot(). It keeps every register and flag. */
void glue_dispatch(void);
uintptr_t *glue_rax_slot(void);

/* Tells glue_dispatch of a copy. */
void glue_remember(uintptr_t original, uintptr_t copy);

#endif
