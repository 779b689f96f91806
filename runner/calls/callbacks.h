/* The functions that tests give to the subject. Hashes and comparisons are pure; all others are
 * recorded as part of the outcome. The subject enters them through duet_callback. */
#ifndef DUET_RUNNER_CALLS_CALLBACKS_H
#define DUET_RUNNER_CALLS_CALLBACKS_H

/* Clears the runtime's record of releases, and of callbacks on background threads. */
void callbacks_begin_execution(void);

/* Follows an execution. Returns the set of calls that let go of a lock to run a callback, and then
 * synchronised again. */
unsigned callbacks_split_calls(void);

#endif
