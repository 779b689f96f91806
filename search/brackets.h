/* Tests functions that return with a lock held, as the start of a transaction does. Such a call
 * runs on a thread with the call that releases the lock, and often with one more between them. */
#ifndef DUET_SEARCH_BRACKETS_H
#define DUET_SEARCH_BRACKETS_H

#include "search/context.h"

/* Whether some function, called after `call`, releases the lock that it keeps. The prefix must be
 * the runner's saved one, here and below. */
bool brackets_can_close(struct search *search, const struct call *call);

/* Races a bracket that starts with `call` against another, or against a single call. */
void brackets_race(struct search *search, const struct call *call);

/* Now and then appends a whole bracket to the prefix, with several calls inside, since only that
 * can fill a store that has transactions. Returns whether it did. The prefix need not be saved. */
bool brackets_extend_prefix(struct search *search);

#endif
