/* Keeps slow functions from taking the budget. A function is held back while its calls are slow and
 * it has had more than its share. */
#ifndef DUET_SEARCH_PACE_H
#define DUET_SEARCH_PACE_H

#include "search/context.h"

/* Returns a record with no time spent, which lasts as long as the process. */
struct pace *pace_new(void);

/* Return the start of a call or a test, to pass on when it ends. */
double pace_start_call(struct search *search, uint32_t function);
double pace_start_test(const struct search *search);

/* Charge the time since `start` to one call, or to the concurrent calls of the search's test. */
void pace_charge_call(struct search *search, uint32_t function, double start);
void pace_charge_test(struct search *search, double start);

/* Starts or ends a test that only has to be a first look at its functions. */
void pace_hurry(struct search *search, bool hurried);

/* Whether such a test has had its time, so that it should try no further observers. */
bool pace_is_overdue(const struct search *search);

/* Whether the search should leave the function out for now. */
bool pace_holds_back(const struct search *search, uint32_t function);

/* Whether calls of the function alone have been slow. */
bool pace_is_slow(const struct search *search, uint32_t function);

#endif
