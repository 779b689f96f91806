/* One test of the search: explores it, posts its failures, and keeps the tallies. */
#ifndef DUET_SEARCH_TRIAL_H
#define DUET_SEARCH_TRIAL_H

#include "search/explore.h"

enum { PAIR_EFFORT = 200000, WIDE_EFFORT = 80000 };

/* With `faults`, a test that passes is explored once more with the faults that it can meet. */
struct explored trial_run(uint64_t effort, bool faults);

/* What is known of the pairs of functions that the test has on different threads. */
unsigned trial_pair_flags(void);

#endif
