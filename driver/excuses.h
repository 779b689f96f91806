/* Names the counts of the oracle's rules. */
#ifndef DUET_DRIVER_EXCUSES_H
#define DUET_DRIVER_EXCUSES_H

#include "cluster/cluster.h"

/* Adds to the run each rule that has excused something. `counts` is by the number of the rule. */
void excuses_add(struct run *run, const uint64_t counts[MAX_RULES]);

#endif
