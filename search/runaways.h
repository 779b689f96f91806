/* Keeps down the cost of functions that sometimes run on and on, as an event loop with a timer
 * does. Their first overrun gets the whole budget, and is reported. After that only a few do. */
#ifndef DUET_SEARCH_RUNAWAYS_H
#define DUET_SEARCH_RUNAWAYS_H

#include "search/context.h"

enum { CALL_BUDGET = 1 << 20 };

/* Returns an empty record, which lasts as long as the process. */
struct runaways *runaways_new(void);

/* Returns the budget for the next call of the function alone, and takes in how that ended. */
uint64_t runaways_call_budget(const struct search *search, uint32_t function);
void runaways_note_call(struct search *search, uint32_t function, const struct call_run *run);

/* Takes in that the current test has outrun its budget in this function. */
void runaways_note_test(struct search *search, uint32_t function);

/* Whether the current test has such a function and would run away again, in a serial order. */
bool runaways_skip_test(struct search *search);

#endif
