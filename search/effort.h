/* Bounds what one generated test may cost.
 *
 * A few tests would cost a thousand times the usual one, mostly for their observers. In a large API
 * they would keep the search from most pairs. So a test only gets a first look, unless the tests
 * that went further have had less than their share. One that is cut short is not explored in full.
 */
#ifndef DUET_SEARCH_EFFORT_H
#define DUET_SEARCH_EFFORT_H

#include "search/context.h"

/* A test with no larger budget is a glance, and never goes further. */
enum { GLANCE_BUDGET = 12000 };

/* Starts a test whose exploration has this budget. */
void effort_begin(struct search *search, uint64_t budget);

/* Ends the test. Returns false if it has been cut short. */
bool effort_end(struct search *search);

/* Whether the test must leave out what it would do next. */
static inline bool effort_is_spent(struct search *search)
{
    struct effort *effort = &search->effort;
    bool is_spent = effort->end && runner_cost() > effort->end;
    effort->is_cut |= is_spent;
    return is_spent;
}

/* Notes that the test has left something out for another reason. */
static inline void effort_cut(struct search *search)
{
    search->effort.is_cut = true;
}

#endif
