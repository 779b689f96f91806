/* JOB_SHRINK */
#ifndef DUET_WORKER_SHRINK_H
#define DUET_WORKER_SHRINK_H

#include "search/search.h"

/* Shrinks each new pending failure to the fewest calls, the simplest values and the fewest
 * preemptions that fail in the same way. */
void shrink_job(struct search *search, const struct shrink_request *request);

#endif
