/* One test of the search: explores it, posts its failures, and keeps the tallies. */
#ifndef DUET_SEARCH_TRIAL_H
#define DUET_SEARCH_TRIAL_H

#include "search/explore.h"

enum { PAIR_EXECUTIONS = 400, WIDE_EXECUTIONS = 250 };

/* With `faults`, a test that passes is explored once more with the faults that it can meet. */
struct explored trial_run(uint64_t executions, bool faults);

/* Whether two calls of the test on different threads are known to fail by themselves. */
bool trial_has_failing_pair(void);

#endif
