/* Wide tests: those with more than one call on a thread, or a third thread. */
#ifndef DUET_SEARCH_WIDE_H
#define DUET_SEARCH_WIDE_H

#include "search/pairs.h"

/* Makes one from the candidates, of which there is at least one, and checks it. */
void wide_race(struct search *search, const struct candidates *candidates);

/* Whether some call is more than one critical section. If none is, more calls seldom show what two
 * do not. */
bool wide_is_promising(const struct candidates *candidates);

#endif
