/* Runs the search that the request asks for. */
#ifndef DUET_SEARCH_STRATEGY_H
#define DUET_SEARCH_STRATEGY_H

#include "search/context.h"

/* Checks the given tests, or those that the request's strategy makes, until the budget is spent. */
void search_run(struct search *search);

#endif
