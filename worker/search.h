/* JOB_SEARCH */
#ifndef DUET_WORKER_SEARCH_H
#define DUET_WORKER_SEARCH_H

#include "search/search.h"

/* Runs the search, and notes which basic blocks it reaches. */
void search_job(struct search *search);

#endif
