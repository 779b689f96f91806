/* The scheduler that makes random decisions. */
#ifndef DUET_RUNNER_SCHEDULE_RANDOM_H
#define DUET_RUNNER_SCHEDULE_RANDOM_H

#include "base/rng.h"
#include "runner/schedule/scheduler.h"

/* Samples schedules without end. */
struct random_scheduler {
    struct scheduler scheduler;
    struct rng rng;
    bool uniform;      /* otherwise each execution draws how rarely it preempts */
    unsigned odds;     /* the current execution considers a preemption at one point in this many */
    unsigned log_odds; /* the odds are a power of two with a smaller exponent than this */
};

/* Returns a scheduler whose decisions depend only on the seed. */
struct random_scheduler random_scheduler_make(uint64_t seed, bool uniform);

#endif
