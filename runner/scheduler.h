/* Schedulers make the decisions of executions. */
#ifndef DUET_RUNNER_SCHEDULER_H
#define DUET_RUNNER_SCHEDULER_H

#include "base/rng.h"
#include "model/schedule.h"

enum choice_kind {
    CHOICE_THREAD,
    CHOICE_WAITER, /* which one a signal wakes */
    CHOICE_FAULT,  /* option 1 injects it */
};

struct choice {
    enum choice_kind kind;
    unsigned options; /* a set of at least two */
    unsigned useful;  /* those not known to lead nowhere */
    unsigned usual;   /* the option that is no preemption and no fault */
    bool free;        /* no other option is one either */
};

enum { CHOICE_ABANDON = MAX_THREADS };

struct scheduler {
    /* Before each execution. False when no schedule is left. */
    bool (*start)(struct scheduler *self);
    /* One of the options, or CHOICE_ABANDON. */
    unsigned (*choose)(struct scheduler *self, const struct choice *choice);
    /* After each execution, while its trace stands. */
    void (*finish)(struct scheduler *self);
};

/* Follows one schedule, and abandons an execution that departs from it. */
struct replayer {
    struct scheduler scheduler;
    const struct schedule *schedule;
    bool open_ended; /* past its end, take the usual options */
    uint32_t at;
    bool departed;
};

struct replayer replayer_make(const struct schedule *schedule);

/* Samples schedules without end. */
struct sampler {
    struct scheduler scheduler;
    struct rng rng;
    bool uniform; /* otherwise each execution draws how rarely it preempts */
    unsigned odds;
};

struct sampler sampler_make(uint64_t seed, bool uniform);

/* Visits every schedule, those with the fewest preemptions and faults first. With `reduce` it
 * skips schedules that only reorder independent steps. */
struct explorer;

struct explorer *explorer_new(void);
struct scheduler *explorer_begin(struct explorer *explorer, bool reduce);

/* Whether a search that has run out of schedules missed none. */
bool explorer_complete(const struct explorer *explorer);

#endif
