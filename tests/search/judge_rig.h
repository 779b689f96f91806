/* Runs the search's parts on the runner's test rig. */
#ifndef DUET_TESTS_SEARCH_JUDGE_RIG_H
#define DUET_TESTS_SEARCH_JUDGE_RIG_H

#include "search/search.h"
#include "tests/runner/rig.h"

/* Returns a new search of the rig's API, with empty shared memory and the rig's current test. It is
 * valid until the next call. */
struct search *rig_search(struct search_request request);

/* Follows rig_explore. Returns the set of kinds of failure that the oracle finds in the same
 * schedules, or bit(KIND_COUNT) for a misuse. */
unsigned rig_judge(struct rig_options options);

#endif
