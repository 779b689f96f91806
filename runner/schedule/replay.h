/* The scheduler that repeats an execution. */
#ifndef DUET_RUNNER_SCHEDULE_REPLAY_H
#define DUET_RUNNER_SCHEDULE_REPLAY_H

#include "runner/schedule/scheduler.h"

/* Follows one schedule, and abandons an execution that departs from it. */
struct replay_scheduler {
    struct scheduler scheduler;
    const struct decision *decisions;
    uint32_t length, at;
    bool open_ended; /* past the end of the schedule, it takes the usual options */
    bool departed;
};

/* Returns a started scheduler, which borrows the decisions. */
struct replay_scheduler replay_scheduler_make(const struct decision *decisions, uint32_t length);

#endif
