/* The model of futexes. */
#ifndef DUET_RUNNER_THREADS_FUTEX_H
#define DUET_RUNNER_THREADS_FUTEX_H

#include "runner/fiber/model.h"

/* Takes and returns what the system call does, and sets errno. `pc` is the place of the call. */
long futex_call(uint32_t *word, int operation, uint32_t value, const struct timespec *timeout,
                uintptr_t pc);

#endif
