/* The model of pthread_once. */
#ifndef DUET_RUNNER_THREADS_ONCE_H
#define DUET_RUNNER_THREADS_ONCE_H

#include "runner/fiber/model.h"

/* Takes and returns what pthread_once does. `pc` is the place of the call. */
int once_call(pthread_once_t *once, void (*routine)(void), uintptr_t pc);

#endif
