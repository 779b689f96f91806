/* Joins the runs of the shards of one search. */
#ifndef DUET_CLUSTER_JOIN_H
#define DUET_CLUSTER_JOIN_H

#include "cluster/run.h"

/* Whether the two have the same functions. */
bool join_fits(const struct run *whole, const struct run *part);

/* Takes what it needs out of `part`. */
void join_run(struct run *whole, struct run *part);

#endif
