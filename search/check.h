/* Checks one test of the search: explores it, logs its failures, and counts it. */
#ifndef DUET_SEARCH_CHECK_H
#define DUET_SEARCH_CHECK_H

#include "search/effort.h"
#include "search/exploration.h"

/* The budgets for a test of two calls, and for a wider one; see runner_cost. */
enum { PAIR_BUDGET = 200000, WIDE_BUDGET = 80000 };

/* Returns a part of `budget` that grows with the search, so that the first few tests do not hold up
 * all others. */
uint64_t check_young_budget(uint64_t budget);

/* The same, but only if the subject has threads of its own, which multiply the schedules. */
uint64_t check_scale_budget(uint64_t budget);

/* Checks the search's test, whose prefix must be the runner's saved one. With `faults`, a test that
 * passes is explored once more with the faults that it can meet. A generated test that has passed
 * so before is skipped, and has no executions. */
struct explored check_test(struct search *search, uint64_t budget, bool faults);

/* Returns the pair flags of all pairs of functions that the test has on different threads. */
unsigned check_pair_flags(const struct search *search);

#endif
