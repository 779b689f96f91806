/* A failing schedule in terms of the source, so that real threads can follow it. */
#ifndef DUET_CLUSTER_TURNS_H
#define DUET_CLUSTER_TURNS_H

#include "cluster/annotated_trace.h"

/* A thread runs until it is about to make an event for the `count`th time. */
struct turn {
    unsigned thread;
    const char *file; /* the base name of the event's source or prebuilt library; NULL if the thread
                         has no more events */
    unsigned line;    /* in a source, or 0 */
    uint64_t offset;  /* in a library, of the end of the instruction */
    unsigned count;
    bool splits_instruction; /* the event before it is of the same one */
};

/* Adds the turns of `trace` to the finding. */
void turns_fill(struct finding *finding, const struct annotated_trace *trace);

#endif
