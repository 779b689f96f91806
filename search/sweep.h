/* Races each function against itself, on the shortest prefix that it needs. In a large API the
 * pairs after one prefix could take the whole budget, so the sweep has a share from the start. */
#ifndef DUET_SEARCH_SWEEP_H
#define DUET_SEARCH_SWEEP_H

#include "search/context.h"

/* Zeroed before the first step. */
struct sweep {
    uint64_t steps; /* the functions that it has looked at, counting every pass */
    uint64_t cost;
    uint32_t start;
};

/* If the sweep is due, tries one function that has not been raced and returns true. It is due for
 * half of the cost in its first passes, and then for less. It replaces the search's test. */
bool sweep_step(struct search *search, struct sweep *sweep);

#endif
