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

/* Follows dpor_begin, for a test that has been explored without faults. A fault then costs nothing.
 */
void dpor_put_faults_first(struct dpor *dpor);

/* Whether it has run out of schedules. */
bool dpor_ended(const struct dpor *dpor);

/* Whether a search that has run out of schedules missed none. */
bool dpor_complete(const struct dpor *dpor);

/* Whether it has missed schedules because its tree was full, or an execution was too long. */
bool dpor_outgrown(const struct dpor *dpor);

/* Returns a cost, in preemptions and faults, such that every cheaper schedule that it has queued
 * has run and none that cheap was missed. It is UINT_MAX when the search is over and complete. */
unsigned dpor_exhausted_cost(const struct dpor *dpor);

#endif
