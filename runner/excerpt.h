/* Chooses the events of a long trace that its failure trace keeps. */
#ifndef DUET_RUNNER_EXCERPT_H
#define DUET_RUNNER_EXCERPT_H

#include "model/failure.h"
#include "runner/execution.h"

/* The rest of a failure trace is for the events that preempted threads were about to do. */
enum { EXCERPT_SIZE = MAX_TRACED_EVENTS - MAX_THREADS, NOT_KEPT = MAX_TRACED_EVENTS };

struct excerpt {
    uint32_t count;
    uint32_t events[EXCERPT_SIZE]; /* their indexes in the trace, in order */
};

/* Keeps every event if all fit. Otherwise it keeps those round the races, the first preemptions,
 * the start of each call and the last event of each thread. */
void excerpt_choose(struct excerpt *excerpt, const struct execution *execution,
                    const struct races *races);

/* Returns where the excerpt has an event of the trace, or NOT_KEPT. */
uint32_t excerpt_find(const struct excerpt *excerpt, uint32_t event);

#endif
