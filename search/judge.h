/* Connects the oracle to the runner: it is the oracle's source of serial outcomes. */
#ifndef DUET_SEARCH_JUDGE_H
#define DUET_SEARCH_JUDGE_H

#include "search/serial.h"

/* The judge borrows `search`, and lasts as long as the process. With `replaying`, the failures are
 * stored ones; see struct oracle. */
struct judge *judge_new(struct search *search, bool replaying);

/* Returns the oracle for the search's current test. */
const struct oracle *judge_oracle(const struct judge *judge);

/* Forgets the last test, and takes the observers that the current one has as given. */
void judge_reset(struct judge *judge);

/* Resets, runs one serial order, and sets the work budget for a concurrent execution from it. The
 * result is REASON_MISUSE if the test is void, and unknown if the order could not be finished. */
struct result judge_begin(struct judge *judge, uint64_t *work_budget);

/* Judges the execution that has just run, which may take many other runs. The test is left with the
 * observers that show a failure, or else with the given ones. */
struct judgement judge_execution(struct judge *judge, const struct plan *plan,
                                 const struct execution *execution);

/* If the last execution was unknown only because it was cut short, returns a work budget under
 * which to run it again. Otherwise it returns 0. */
uint64_t judge_needed_budget(const struct judge *judge);

/* Returns how the last serial order that did not end well ended. */
const struct serial_ending *judge_bad_ending(const struct judge *judge);

#endif
