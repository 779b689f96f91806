/* Finds the gaps that a search has left. */
#ifndef DUET_DRIVER_SEARCH_GAPS_H
#define DUET_DRIVER_SEARCH_GAPS_H

#include "driver/searched.h"

/* Adds them to a run that has its findings and their verdicts. */
void search_gaps_add(struct run *run, const struct searched *searched, struct debuginfo *debuginfo);

#endif
