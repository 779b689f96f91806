/* The model of read-write locks. */
#ifndef DUET_RUNNER_THREADS_RWLOCK_H
#define DUET_RUNNER_THREADS_RWLOCK_H

#include "runner/threads/wait.h"

struct rwlock;

/* These return what the pthread_rwlock functions do. `pc` is the place of the call. */
int rwlock_acquire(struct rwlock *lock, bool writes, struct wait_limit limit, uintptr_t pc);
int rwlock_release(struct rwlock *lock, uintptr_t pc);

#endif
