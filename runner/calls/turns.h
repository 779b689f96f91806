/* Decides whose turn it is while the concurrent calls run in a serial order. Only one of their
 * threads may run at a time. */
#ifndef DUET_RUNNER_CALLS_TURNS_H
#define DUET_RUNNER_CALLS_TURNS_H

#include "runner/runtime.h"

/* Starts on runtime.order. */
void turns_begin(void);

/* Releases one thread: one whose blocked call can now go on, or else one that is inside a callback
 * or has the next call. Returns false when there is none. */
bool turns_hand_over(void);

/* The current thread waits for its call's turn; and passes the turn on when the call has returned.
 */
void turns_await(unsigned call);
void turns_pass(void);

/* Lets the calls that come next run, or not, before the current one returns from a callback. */
void turns_suspend(uintptr_t pc);

#endif
