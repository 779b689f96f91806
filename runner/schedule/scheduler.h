/* The interface through which a scheduler makes the decisions of executions. */
#ifndef DUET_RUNNER_SCHEDULE_SCHEDULER_H
#define DUET_RUNNER_SCHEDULE_SCHEDULER_H

#include "model/trace.h"

/* A decision that a scheduler has to make. */
struct choice {
    enum decision_type type;
    thread_set options; /* a set of at least two */
    thread_set useful;  /* those of them that are not known to lead nowhere */
    unsigned usual;     /* the option that is no preemption and no fault */
    bool free;          /* the other options are no preemptions or faults either */
    bool forced; /* the running thread has had its turn, so only the usual option is useful */
    bool starts; /* the running thread is the usual option, and has taken only its first step */
    const uintptr_t *targets; /* in a DECISION_THREAD, the address that each thread acts on next */
};

enum { CHOICE_ABANDON = MAX_THREADS };

struct execution;

struct scheduler {
    /* Prepares the next execution. Returns false when no schedule is left. */
    bool (*start)(struct scheduler *self);
    /* The runner calls it for each decision. Returns one of the options, or CHOICE_ABANDON. */
    unsigned (*choose)(struct scheduler *self, const struct choice *choice);
    /* The runner calls it when the execution is over, before it looks for races. */
    void (*finish)(struct scheduler *self, const struct execution *execution);
    /* The runner sets this before each execution. The trace grows as the execution runs, and its
     * event_count is set at the end. */
    const struct trace *trace;
    bool short_turns; /* no thread gets a long turn; see fiber/engine.c */
};

#endif
