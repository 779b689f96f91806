/* Decides which probed calls lead to a state that the corpus should keep, and how soon that state
 * is worth expanding. */
#ifndef DUET_SEARCH_OFFERS_H
#define DUET_SEARCH_OFFERS_H

#include "search/probe.h"

/* Returns a record of no effects, which lasts as long as the process. */
struct effects *effects_new(void);

/* Offers each call to the corpus, after the search's prefix. Their footprints must be joined. */
void offer_probes(struct search *search, struct effects *effects, const struct probe *probes,
                  uint32_t count);

#endif
