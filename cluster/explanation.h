/* Describes a finding for its reader: the calls with their results, and what is wrong. */
#ifndef DUET_CLUSTER_EXPLANATION_H
#define DUET_CLUSTER_EXPLANATION_H

#include "cluster/suspects.h"

/* Fills in all that the finding shows of its example `trace`. `cause` is one of that trace's
 * suspects. */
void explanation_fill(struct finding *finding, const struct annotated_trace *trace,
                      const struct suspect *cause);

#endif
