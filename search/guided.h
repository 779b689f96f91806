/* duet's own strategy: it grows prefixes by feedback, and expands each that shows something new. */
#ifndef DUET_SEARCH_GUIDED_H
#define DUET_SEARCH_GUIDED_H

#include "search/context.h"

/* Searches until the budget is spent. The input lines are seeds. */
void guided_search(struct search *search);

/* Appends a few calls to the prefix. Unless it is to be `brief`, it may repeat one call often. */
void guided_grow(struct search *search, bool brief);

#endif
