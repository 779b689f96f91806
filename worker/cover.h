/* JOB_COVER */
#ifndef DUET_WORKER_COVER_H
#define DUET_WORKER_COVER_H

#include "search/search.h"

/* Answers each input test with words that end in spaces: the names of its concurrent calls, the
 * blocks that each thread runs when it is alone, the conflicts between their accesses, and which
 * call changes the path of which. */
void cover_job(struct search *search);

#endif
