/* Looks for the fewest changes to fields that make a failure's final state a valid one. */
#ifndef DUET_SEARCH_REPAIR_H
#define DUET_SEARCH_REPAIR_H

#include "search/worker.h"

/* The worker's test is prepared, and fails under the schedule. */
void repair_find(const struct schedule *schedule, struct repair *repair);

#endif
