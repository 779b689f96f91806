/* JOB_ENUMERATE, for `duet explain` */
#ifndef DUET_WORKER_ENUMERATE_H
#define DUET_WORKER_ENUMERATE_H

#include "search/search.h"

/* Takes the log's first failure. It looks for the repair of the state that this leaves, and logs a
 * failure for each set of preemptions under which its test fails. */
void enumerate_job(struct search *search);

#endif
