/* The model of the threads that the subject starts. */
#ifndef DUET_RUNNER_THREADS_THREAD_H
#define DUET_RUNNER_THREADS_THREAD_H

#include "runner/threads/wait.h"

/* These take and return what their counterparts in pthreads do. `pc` is the place of the call. */
int thread_create(pthread_t *thread, bool detached, void *(*routine)(void *), void *argument,
                  uintptr_t pc);
int thread_join(pthread_t thread, void **result, struct wait_limit limit, uintptr_t pc);
int thread_detach(pthread_t thread, uintptr_t pc);

/* These end the current thread. The second first runs its cleanup handlers. */
_Noreturn void thread_exit(void *result, uintptr_t pc);
_Noreturn void thread_unwind(void *result, uintptr_t pc);

/* Returns the number of a thread, or -1 if there is none. */
int thread_find(pthread_t thread);

bool thread_is_detached(unsigned id);

/* Returns the thread that a wait on this address joins, or -1 if the wait is no join. */
int thread_awaited(uintptr_t address);

#endif
