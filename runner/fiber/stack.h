/* Takes stack snapshots. */
#ifndef DUET_RUNNER_FIBER_STACK_H
#define DUET_RUNNER_FIBER_STACK_H

#include "model/failure.h"

/* Writes the current fiber's frames that are in the subject's modules, and the top of its stack. It
 * works in a signal handler too. */
void stack_capture(struct stack_snapshot *snapshot);

#endif
