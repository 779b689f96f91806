/* Looks for the fewest changes to fields that make the state which a failure leaves a valid one. */
#ifndef DUET_WORKER_REPAIR_H
#define DUET_WORKER_REPAIR_H

#include "search/search.h"

/* Fills in `repair`. The search's test is loaded, and fails under the schedule. */
void repair_find(struct search *search, const struct schedule *schedule, struct repair *repair);

#endif
