/* Names an address by the variables and fields that lead to it. */
#ifndef DUET_CLUSTER_FIELDS_H
#define DUET_CLUSTER_FIELDS_H

#include "cluster/debuginfo.h"

/* Two interned names for an address. Either is NULL when it is not known. */
struct place_name {
    const char *shown; /* as the code would write it: queue->slots[1] */
    const char *field; /* the same for any variable and index: ringq.slots */
    bool is_pointer, is_signed;
    uint64_t cfa;       /* identifies the frame whose variable led to the field */
    code_address scope; /* for a static that is local to a function, a place in that function */
};

/* Names the address of an event of `trace`, by the variables in a stack snapshot of the same
 * thread. */
struct place_name fields_name(struct debuginfo *debuginfo, const struct failure_trace *trace,
                              const struct traced_event *event, const struct stack_snapshot *stack);

#endif
