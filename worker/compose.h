/* JOB_COMPOSE */
#ifndef DUET_WORKER_COMPOSE_H
#define DUET_WORKER_COMPOSE_H

#include "search/search.h"

/* Writes sequential tests that run cleanly, as output lines. */
void compose_job(struct search *search);

#endif
