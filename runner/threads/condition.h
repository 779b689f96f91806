/* The model of condition variables. */
#ifndef DUET_RUNNER_THREADS_CONDITION_H
#define DUET_RUNNER_THREADS_CONDITION_H

#include "runner/threads/wait.h"

/* These take and return what the pthread_cond functions do. `pc` is the place of the call. */
int condition_init(pthread_cond_t *condition, uintptr_t pc);
int condition_destroy(pthread_cond_t *condition, uintptr_t pc);
int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct wait_limit limit,
                   uintptr_t pc);

/* Wakes up to `count` waiters, and returns 0. */
int condition_wake(pthread_cond_t *condition, unsigned count, uintptr_t pc);

#endif
