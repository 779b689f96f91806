/* JOB_REPLAY */
#ifndef DUET_WORKER_REPLAY_H
#define DUET_WORKER_REPLAY_H

#include "search/search.h"

/* Runs each pending failure again, with nothing that the search has learned about schedules and
 * with far larger budgets for threads that wait. A failure that repeats gets its trace. A stored
 * one whose schedule no longer fails has its test explored afresh. */
void replay_job(struct search *search);

#endif
