/* The instructions that read the processor's cycle counter: rdtsc and rdtscp. */
#ifndef DUET_RUNNER_X86_64_COUNTER_H
#define DUET_RUNNER_X86_64_COUNTER_H

#include <stdbool.h>
#include <stdint.h>

/* From now on, they raise SIGSEGV in this thread and in its children. */
void counter_trap(void);

/* Returns the real count, although the instructions trap. */
uint64_t counter_read(void);

/* Whether the signal with this context came at one of them. */
bool counter_is_read(void *context);

/* Makes that instruction give `count` when the handler returns. */
void counter_answer(void *context, uint64_t count);

#endif
