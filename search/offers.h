/* Decides which probed calls lead to a state that the corpus should keep, and how soon that state
 * is worth expanding. */
#ifndef DUET_SEARCH_OFFERS_H
#define DUET_SEARCH_OFFERS_H

#include "search/probe.h"

/* Returns a record of no offers, which lasts as long as the process. */
struct offers_made *offers_new(void);

/* Offers each call to the corpus, after the search's prefix. Their footprints must be joined. */
void offer_probes(struct search *search, struct offers_made *offers, const struct probe *probes,
                  uint32_t count);

/* Extends the prefix, which has just run, by the most promising of those calls together, and offers
 * that. One call at a time, it would take many expansions to reach a state that has them all. */
void offer_combined(struct search *search, struct offers_made *offers);

#endif
