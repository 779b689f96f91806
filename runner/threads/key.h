/* The model of thread-specific data. */
#ifndef DUET_RUNNER_THREADS_KEY_H
#define DUET_RUNNER_THREADS_KEY_H

#include "runner/fiber/model.h"

/* These take and return what their counterparts in pthreads do. `pc` is the place of the call. */
int key_create(pthread_key_t *key, void (*destructor)(void *), uintptr_t pc);
int key_delete(pthread_key_t key, uintptr_t pc);
int key_set(pthread_key_t key, const void *value);
void *key_get(pthread_key_t key);

/* Destroys the values of the current thread, which is about to exit. */
void key_run_destructors(void);

/* Returns the memory that holds one thread's values. */
struct area key_values(unsigned thread);

#endif
