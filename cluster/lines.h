/* Counts how many of each function's own source lines the search has run. */
#ifndef DUET_CLUSTER_LINES_H
#define DUET_CLUSTER_LINES_H

#include "cluster/debuginfo.h"

/* Sets `lines` and `lines_covered` in the run's functions, from the `count` basic blocks that have
 * run. Both stay 0 for prebuilt code. */
void lines_count(struct run *run, const code_address *blocks, uint32_t count,
                 struct debuginfo *debuginfo);

#endif
