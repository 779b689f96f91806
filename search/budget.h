/* When a search has to stop. */
#ifndef DUET_SEARCH_BUDGET_H
#define DUET_SEARCH_BUDGET_H

#include "search/context.h"

/* Whether the search must stop at once, even within a test. A limit of 0 wraps round to none. */
static inline bool budget_spent(const struct search *search)
{
    return search->budget.limited &&
           (atomic_load_explicit(&search->shared->control.stop, memory_order_relaxed) ||
            search->budget.out_of_time ||
            search->statistics->executions > search->request->executions - 1);
}

/* Whether no further test may start. */
bool budget_finished(struct search *search);

/* Whether a strategy should start its round of this number. It gives up when many rounds have made
 * no test. Once it has run out of things to race, each round counts as a test and an execution, so
 * that a budget of those comes to an end. */
bool budget_allows_round(struct search *search, uint64_t round);

/* Brings the CPU time in the statistics up to date, and returns it. */
double budget_cpu_seconds(struct search *search);

/* Returns how much search there has been since the first test began. */
struct first_failure budget_so_far(struct search *search);

#endif
