/* The model of malloc and its kin. */
#ifndef DUET_RUNNER_MEMORY_ALLOCATION_H
#define DUET_RUNNER_MEMORY_ALLOCATION_H

#include <stdint.h>

/* Does free for the subject. It ends the run on a bad pointer. `pc` is the place of the call. */
void allocation_free(void *pointer, uintptr_t pc);

#endif
