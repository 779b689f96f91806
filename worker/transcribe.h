/* JOB_TRANSCRIBE */
#ifndef DUET_WORKER_TRANSCRIBE_H
#define DUET_WORKER_TRANSCRIBE_H

#include "search/search.h"

/* Answers each input sequence with its results, separated by tabs. They end at the first call that
 * does not return cleanly, whose result starts with '!'. */
void transcribe_job(struct search *search);

#endif
