/* Starts the corpus from recorded sequences of calls. */
#ifndef DUET_SEARCH_SEEDS_H
#define DUET_SEARCH_SEEDS_H

#include "search/context.h"

/* Adds each point of each input line to the corpus, with the call that came next as its focus.
 * Points before a call that frees memory or runs new code are expanded first. */
void seeds_load(struct search *search);

#endif
