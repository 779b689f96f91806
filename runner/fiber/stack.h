/* Takes stack snapshots. */
#ifndef DUET_RUNNER_FIBER_STACK_H
#define DUET_RUNNER_FIBER_STACK_H

#include "model/failure.h"

/* Writes the current fiber's frames that are in the subject's modules, and the top of its stack. It
 * works in a signal handler too. */
void stack_capture(struct stack_snapshot *snapshot);

/* Hashes the variables of the subject's frames on the current fiber: its stack and its registers.
 * If it finds no such frame, the hash is a new one each time. */
uint64_t stack_hash(void);

/* Takes the slot of a return address into the subject on the current fiber's stack. Returns the
 * slot of the next one out, or NULL. It unwinds only the first time, and then takes the size of
 * that frame to be fixed. */
const uintptr_t *stack_next_return(const uintptr_t *slot);

#endif
