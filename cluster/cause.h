/* Finds the suspects of one failure. A suspect is a stretch: the part of a call between two
 * operations on locks. A function and the first field that the stretch touches give its name, so
 * that neither the partner call nor the schedule changes the name. */
#ifndef DUET_CLUSTER_CAUSE_H
#define DUET_CLUSTER_CAUSE_H

#include "cluster/annotated_trace.h"

/* Adds to the set `helpers` the interned name of each function that the trace enters with a lock
 * held. When such a function runs unprotected, its caller is to blame. */
void cause_note_helpers(const struct annotated_trace *trace, GHashTable *helpers);

/* Gives the trace at least one suspect. `helpers` should have those of all traces of the run. */
void cause_find_suspects(struct annotated_trace *trace, GHashTable *helpers);

#endif
