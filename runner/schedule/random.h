/* The scheduler that picks evenly among the options of each decision. */
#ifndef DUET_RUNNER_SCHEDULE_RANDOM_H
#define DUET_RUNNER_SCHEDULE_RANDOM_H

#include "base/rng.h"
#include "runner/schedule/scheduler.h"

/* It never runs out of schedules. */
struct random_scheduler {
    struct scheduler scheduler;
    struct rng rng;
};

struct random_scheduler random_scheduler_make(uint64_t seed);

/* Makes one decision in that way. */
unsigned random_choose(struct rng *rng, const struct choice *choice);

#endif
