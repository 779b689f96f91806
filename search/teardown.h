/* Races the end of an object in the two ways that libraries allow, and that no pair has: right
 * after a call that hands work to the subject's own threads, and right after a wait for another
 * call. */
#ifndef DUET_SEARCH_TEARDOWN_H
#define DUET_SEARCH_TEARDOWN_H

#include "search/pairs.h"

/* Runs a few such tests of the candidates, whose paths have not been combined before. */
void teardown_race(struct search *search, const struct candidates *candidates);

#endif
