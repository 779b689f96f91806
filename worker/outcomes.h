/* JOB_OUTCOMES: lists what a generated test is to assert. See model/outcome_rows.h. */
#ifndef DUET_WORKER_OUTCOMES_H
#define DUET_WORKER_OUTCOMES_H

#include "search/search.h"

void outcomes_job(struct search *search);

#endif
