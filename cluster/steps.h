/* Picks the few events that show a failure, and puts them into words. */
#ifndef DUET_CLUSTER_STEPS_H
#define DUET_CLUSTER_STEPS_H

#include "cluster/annotated_trace.h"

struct suspect;

/* Adds the steps of `trace` to the finding. `cause` is one of that trace's suspects. */
void steps_fill(struct finding *finding, const struct annotated_trace *trace,
                const struct suspect *cause);

/* Returns "main", "1", "bg1" and so on. The caller does not free it. */
const char *steps_thread_name(const struct annotated_trace *trace, unsigned thread);

/* Returns `value` as text, in the type of the place that the event accesses. The caller does not
 * free it. */
const char *steps_value(const struct annotated_trace *trace, const struct traced_event *event,
                        uint64_t value);

#endif
