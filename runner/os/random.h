/* The model of random numbers. */
#ifndef DUET_RUNNER_OS_RANDOM_H
#define DUET_RUNNER_OS_RANDOM_H

#include <stddef.h>

/* Fills the buffer from the current thread's stream, and returns `size`. */
long random_fill(void *buffer, size_t size);

#endif
