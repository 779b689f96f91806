/* Tells the driver which code judged executions have run, and which code was reached by runs that
 * could not be finished or judged. Code of the second sort alone is a gap. */
#ifndef DUET_SEARCH_CODE_LOG_H
#define DUET_SEARCH_CODE_LOG_H

#include "search/context.h"

/* Returns the log's state, which lasts as long as the process. */
struct code_log *code_log_new(void);

/* Takes the new code of the run that has just ended, before any other starts. Prebuilt code costs a
 * pass over the trace, so it is left out of a run that is only a `repeat` while all was judged.
 * Returns whether there is any. */
bool code_log_take(struct search *search, const struct trace *trace, bool repeat);

/* These two say what became of that run. `message` is a clause, as in "calls fork". */
void code_log_judged(struct search *search);
void code_log_unjudged(struct search *search, uint32_t function, enum reason reason,
                       const char *message);

#endif
