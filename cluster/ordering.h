/* The rules that blame a memory order which is too weak. See cause.c. */
#ifndef DUET_CLUSTER_ORDERING_H
#define DUET_CLUSTER_ORDERING_H

#include "cluster/suspects.h"

/* The order is missing where a stronger one removes the failure. Without such advice it is missing
 * at the stale access, or at the store which that missed. Any races are effects of it. */
void ordering_blame_stale(struct suspects *suspects);

/* A release with no acquire, or the reverse, was meant to order the two accesses. */
void ordering_blame_half(struct suspects *suspects);

/* Two relaxed operations may as well be a counter that has nothing to do with the race. */
void ordering_blame_relaxed(struct suspects *suspects);

#endif
