/* The ways to come by tests. Each searches until the budget is spent. */
#ifndef DUET_SEARCH_STRATEGIES_H
#define DUET_SEARCH_STRATEGIES_H

#include "search/worker.h"

void search_guided(void);
void search_ballerina(void);
void search_random(void);

/* Fills the corpus from the given sequences. */
void seeds_sow(void);

/* Appends a few calls to the prefix, or unless it is to be brief, perhaps many of one. */
void guided_grow(bool brief);

#endif
