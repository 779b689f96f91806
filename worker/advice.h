/* Finds how to change the orders and fences of a subject that fails under weak memory. */
#ifndef DUET_WORKER_ADVICE_H
#define DUET_WORKER_ADVICE_H

#include "search/search.h"

/* Sets the trace's advice: changes under which no schedule of the search's test fails by weak
 * memory, and of which none can be dropped or made weaker. It stays empty if none are found. The
 * test's prefix must be the runner's saved one. */
void advice_find(struct search *search, struct failure_trace *trace);

#endif
