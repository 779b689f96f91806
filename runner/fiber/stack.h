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

#endif
