/* The routines that translated code calls. Private to this folder. */
#ifndef DUET_RUNNER_X86_64_GLUE_H
#define DUET_RUNNER_X86_64_GLUE_H

#include "runner/x86_64/translate.h"

enum { GLUE_TARGETS = 1 << 16 };

/* Called after `lea -128(%rsp), %rsp; push %rdi; push $number`, with the address in rdi. It keeps
 * every register and flag. */
void glue_access(void);
extern struct machine_access *glue_accesses; /* by number */
extern bool glue_saves_all; /* which is slow, and so waits until some code uses AVX */

/* Jumps to the copy of the code at rax if it knows one, and otherwise to that code itself. The
 * caller's own rax is in glue_saved_rax. It keeps every register and flag. */
void glue_dispatch(void);
extern uintptr_t glue_saved_rax;
void glue_remember(uintptr_t original, uintptr_t copy);

#endif
