/* Lets deadlines pass when no thread can run, and decides when more of them would change nothing.
 *
 * A thread is steady when a timeout has brought it back to the same wait, with its own variables
 * and the subject's memory as they were. A call that only steady threads could wake is blocked. If
 * timers still fire at the limit, nothing is known of it. */
#ifndef DUET_RUNNER_FIBER_EXPIRY_H
#define DUET_RUNNER_FIBER_EXPIRY_H

#include "runner/fiber/engine.h"

/* These let the earliest deadline of such a thread pass. They return false when there is none that
 * is worth waiting for, or when too many have passed since expiry_reset. */
bool expiry_fire_background(void);
bool expiry_fire_foreground(void);

/* Call it when nothing else can happen. It goes on with the timers past their limit, as far as the
 * budget factor allows, and then sets the ending to REASON_BUDGET. Returns whether one fired. */
bool expiry_fire_overdue(void);

/* Notes that the current thread starts to wait for a deadline. */
void expiry_note_wait(void);

/* Whether so many have passed that one more timeout is no new fault. */
bool expiry_is_repeating(void);

static inline void expiry_reset(void)
{
    runtime.engine.background_expiries.count = runtime.engine.foreground_expiries.count = 0;
}

#endif
