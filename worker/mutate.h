/* The jobs that find the places of mutants, and that search a mutant. */
#ifndef DUET_WORKER_MUTATE_H
#define DUET_WORKER_MUTATE_H

#include "search/search.h"

/* Makes the search log each place that it reaches. */
void mutate_survey(struct search *search);

/* Adds to that log the places that it lacks. */
void mutate_list_unreached(struct search *search);

/* Takes the next trial of JOB_MUTATE, or returns NULL. It gives the channel an output of its own,
 * so that the search learns nothing from others. */
struct trial *mutate_take_trial(struct worker_channel *channel);

void mutate_job(struct search *search, struct trial *trial);

#endif
