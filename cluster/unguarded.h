/* Recognises the failures that only show a contract: two threads share an object of a type that
 * nothing guards, or one calls a setter that takes no lock. All such failures of a type have one
 * cause, whichever functions and fields they involve. */
#ifndef DUET_CLUSTER_UNGUARDED_H
#define DUET_CLUSTER_UNGUARDED_H

#include "cluster/annotated_trace.h"
#include "model/facts.h"
#include "model/guards.h"

/* What a search has learned of the subject's synchronisation. */
struct guarding {
    const struct guards *guards;
    const struct facts *facts; /* by function */
    const GPtrArray *presumed; /* names that earlier runs gave; they hold until a guard is seen */
};

/* Returns the interned name of what is unguarded in the failure, as in "cJSON" or "setters of
 * MDB_env", or NULL if it is an ordinary failure. */
const char *unguarded_name(const struct guarding *guarding, const struct annotated_trace *trace);

/* Appends to `explanation` the sentences that say so, with the line that states the contract. */
void unguarded_explain(const struct guarding *guarding, const struct annotated_trace *trace,
                       GPtrArray *explanation);

#endif
