/* Finds the data races in a trace, by the happens-before order of C11. */
#ifndef DUET_RUNNER_RACE_RACES_H
#define DUET_RUNNER_RACE_RACES_H

#include "model/trace.h"
#include "runner/race/sites.h"

struct race_search {
    bool complete;  /* false when the trace is truncated, or too large to search */
    bool new_sites; /* a place was added to the sites */
};

/* Lists the races, of whose accesses it sets only the events. Unless `sites` is NULL, it adds the
 * places that race to it. */
struct race_search races_find(const struct trace *trace, struct sites *sites, struct races *races);

#endif
