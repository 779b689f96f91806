/* Passes the prefixes that reach new code from one worker to the others. */
#ifndef DUET_SEARCH_EXCHANGE_H
#define DUET_SEARCH_EXCHANGE_H

#include "search/context.h"

/* Returns the exchange's state, which lasts as long as the process. */
struct exchange *exchange_new(void);

/* Offers the search's prefix, followed by the call that has reached new code after it. */
void exchange_offer(struct search *search, const struct call *call);

/* Runs what other workers have offered since the last time, and keeps in the corpus what reaches
 * code that is new to this one. It leaves the search with any prefix. */
void exchange_take(struct search *search);

#endif
