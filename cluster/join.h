/* Joins the runs of the shards of one search. */
#ifndef DUET_CLUSTER_JOIN_H
#define DUET_CLUSTER_JOIN_H

#include "cluster/run.h"

/* Whether the two runs have the same functions, as join_run requires. */
bool join_fits(const struct run *whole, const struct run *part);

/* Adds `part` to `whole`, and moves its findings there. The caller still frees `part`. */
void join_run(struct run *whole, struct run *part);

#endif
