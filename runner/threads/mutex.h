/* The model of mutexes. */
#ifndef DUET_RUNNER_THREADS_MUTEX_H
#define DUET_RUNNER_THREADS_MUTEX_H

#include "runner/threads/wait.h"

/* These take and return what the pthread_mutex functions do. `pc` is the place of the call. */
int mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes, uintptr_t pc);
int mutex_destroy(pthread_mutex_t *mutex, uintptr_t pc);
int mutex_lock(pthread_mutex_t *mutex, struct wait_limit limit, uintptr_t pc);
int mutex_unlock(pthread_mutex_t *mutex, uintptr_t pc);

/* Returns the last mutex that was destroyed since mutex_forget_destroyed. Returns NULL when there
 * is none, or when it has been initialised again. */
const void *mutex_last_destroyed(void);
void mutex_forget_destroyed(void);

/* Call it when a thread ends. Its robust mutexes pass to their next owners with EOWNERDEAD. */
void mutex_abandon_robust(uintptr_t pc);

#endif
