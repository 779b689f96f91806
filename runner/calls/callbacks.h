/* The functions that tests give to the subject. Hashes and comparisons are pure; all others are
 * recorded as part of the outcome. The subject enters them through duet_callback. */
#ifndef DUET_RUNNER_CALLS_CALLBACKS_H
#define DUET_RUNNER_CALLS_CALLBACKS_H

#include "model/history.h"

/* Clears the runtime's record of releases, and of callbacks on background threads. */
void callbacks_begin_execution(void);

/* A call that lets go of its lock to run a callback is not one step: in a serial order, the next
 * calls may run at that break. One that does so to poll for events is an event loop. It has a break
 * there, and before each later lock. Call the second only if runtime.callbacks.looping is set. */
void callbacks_note_poll(uintptr_t pc);
void callbacks_note_relock(uintptr_t pc);

/* These follow an execution. The first returns the set of calls that had such a break, and then
 * synchronised again in the subject's own memory. */
unsigned callbacks_split_calls(void);
enum handover callbacks_handover(void);

#endif
