/* Learns which calls store an object in another, as a container does that adopts it. */
#ifndef DUET_SEARCH_ADOPTION_H
#define DUET_SEARCH_ADOPTION_H

#include "search/context.h"

/* Takes in a call that has just ended cleanly after the prefix, and adds to its function's facts.
 */
void adoption_learn(struct search *search, const struct call *call, const struct trace *trace);

#endif
