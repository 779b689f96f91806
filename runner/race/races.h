/* Finds the data races in a trace, by the happens-before order of C11. */
#ifndef DUET_RUNNER_RACE_RACES_H
#define DUET_RUNNER_RACE_RACES_H

#include "model/trace.h"
#include "runner/race/sites.h"

/* Lists the races, of whose accesses it sets only the events. Unless `sites` is NULL, it adds the
 * places that race to it, and returns whether any was new. It finds nothing in a trace that is
 * truncated, or that has more than 32766 steps or visible events. */
bool races_find(const struct trace *trace, struct sites *sites, struct races *races);

#endif
