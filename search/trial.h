/* One test of the search: explores it, posts its failures, and keeps the tallies. */
#ifndef DUET_SEARCH_TRIAL_H
#define DUET_SEARCH_TRIAL_H

#include "search/explore.h"

enum { PAIR_EFFORT = 200000, WIDE_EFFORT = 80000 };

/* The subject's own threads multiply the schedules of every test. So that the first few tests do
 * not hold up all others, they get a part of `effort`, which grows with the search. */
uint64_t trial_ration(uint64_t effort);

/* How many tests of the function have shown a data race, and nothing worse. */
uint32_t trial_lone_races(uint32_t function);

/* With `faults`, a test that passes is explored once more with the faults that it can meet. */
struct explored trial_run(uint64_t effort, bool faults);

/* What is known of the pairs of functions that the test has on different threads. */
unsigned trial_pair_flags(void);

#endif
