/* Adds a search's failures to the log: a few for each cluster, and counts for the rest. */
#ifndef DUET_SEARCH_FAILURE_SINK_H
#define DUET_SEARCH_FAILURE_SINK_H

#include "search/exploration.h"

/* The sink borrows `search`, and lasts as long as the process. */
struct failure_sink *failure_sink_new(struct search *search);

/* Returns the listener to give to explorations of the search's tests. */
struct failure_listener *failure_sink_listener(struct failure_sink *sink);

#endif
