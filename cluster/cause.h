/* The rules that say what may have caused one failure. */
#ifndef DUET_CLUSTER_CAUSE_H
#define DUET_CLUSTER_CAUSE_H

#include "cluster/locks.h"

/* Returns an array of at least one struct suspect, which the caller frees. The first is the cause,
 * as far as this trace alone can tell. The others explain it too, if other failures show them. */
GArray *cause_find_suspects(const struct annotated_trace *trace,
                            const struct discipline *discipline);

/* Whether the first suspect lies in this thread. */
bool cause_lies_in(const struct annotated_trace *trace, const struct discipline *discipline,
                   unsigned thread);

#endif
