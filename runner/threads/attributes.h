/* What a thread is called, and how it asks to be scheduled. The subject can read these back, but
 * they change no schedule. */
#ifndef DUET_RUNNER_THREADS_ATTRIBUTES_H
#define DUET_RUNNER_THREADS_ATTRIBUTES_H

#include <pthread.h>

enum { THREAD_NAME_SIZE = 16 };

/* Gives a new thread the attributes of the current one, except for those that `given` sets. That
 * may be NULL. */
void attributes_start(unsigned thread, const pthread_attr_t *given);

/* Returns the current thread's name, which the caller may change. */
char *attributes_own_name(void);

#endif
