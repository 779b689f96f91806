/* How many of each function's own source lines the search has run. */
#ifndef DUET_CLUSTER_LINES_H
#define DUET_CLUSTER_LINES_H

#include "cluster/debuginfo.h"

/* Fills in `lines` and `lines_covered`. They stay 0 for prebuilt code. */
void lines_count(struct run *run, const struct board *board, struct debuginfo *debuginfo);

#endif
