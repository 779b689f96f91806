/* The scheduler that explores a test in full. */
#ifndef DUET_RUNNER_SCHEDULE_DPOR_H
#define DUET_RUNNER_SCHEDULE_DPOR_H

#include "runner/schedule/scheduler.h"

/* Dynamic partial-order reduction: visits every schedule, those with the fewest preemptions and
 * faults first. */
struct dpor;

/* The result lasts as long as the process. */
struct dpor *dpor_new(void);

/* Starts on a test. With `reduce`, it skips schedules that only reorder independent steps. */
struct scheduler *dpor_begin(struct dpor *dpor, bool reduce);

/* Whether a search that has run out of schedules missed none. */
bool dpor_complete(const struct dpor *dpor);

#endif
