/* Builds the prefix of the search's test, and runs each call as it is added. */
#ifndef DUET_SEARCH_PREFIX_H
#define DUET_SEARCH_PREFIX_H

#include "search/context.h"

/* Makes the prefix empty, and resets the runner. */
void prefix_clear(struct search *search);

/* Runs a call after the prefix without adding it, and counts it in the statistics. `coverage` may
 * be NULL. The result is valid until the next run. */
const struct call_run *prefix_try(struct search *search, const struct call *call,
                                  struct coverage *coverage);

/* Adds the call that was just tried, which ended cleanly, to the prefix. */
void prefix_accept(struct search *search);

/* Tries a call and accepts it. If the call goes wrong, this restores the state and returns NULL. */
const struct call_run *prefix_append(struct search *search, const struct call *call,
                                     struct coverage *coverage);

/* Runs the prefix again from the start. It is cut before the first call that goes wrong, or that
 * keeps a lock to the end. */
void prefix_rebuild(struct search *search);

/* Says how a call went wrong, as in "returns with a lock held". The text lasts as long as `ending`.
 */
const char *prefix_describe_end(enum call_end end, const struct ending *ending);

#endif
