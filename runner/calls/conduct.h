/* What the trace shows of how the current thread's call has behaved so far. */
#ifndef DUET_RUNNER_CALLS_CONDUCT_H
#define DUET_RUNNER_CALLS_CONDUCT_H

#include "runner/runtime.h"

/* Whether the call's last operation on a lock gave that lock back. A store or an update that leaves
 * zero counts, since that is how a lock made of atomics is released. */
bool conduct_has_let_go(void);

/* Whether the call has come back to an atomic access and found it changed, as a retry loop does. */
bool conduct_has_retried(void);

/* Ends the run for an unlock of a lock that the thread does not hold. `what` is the lock's sort
 * with its article, and `holder` says who does hold it. */
_Noreturn void conduct_fail_unlock(const void *lock, const char *what, const char *holder);

#endif
