/* The model of spinlocks. */
#ifndef DUET_RUNNER_THREADS_SPINLOCK_H
#define DUET_RUNNER_THREADS_SPINLOCK_H

#include "runner/threads/wait.h"

/* These return what the pthread_spin functions do. `pc` is the place of the call. */
int spinlock_acquire(uint32_t *lock, struct wait_limit limit, uintptr_t pc);
int spinlock_release(uint32_t *lock, uintptr_t pc);

#endif
