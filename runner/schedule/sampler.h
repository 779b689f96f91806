/* The scheduler that samples a test which is too large to explore in full. No one way of sampling
 * suits all bugs, so each execution takes one of several. */
#ifndef DUET_RUNNER_SCHEDULE_SAMPLER_H
#define DUET_RUNNER_SCHEDULE_SAMPLER_H

#include "runner/schedule/archive.h"
#include "runner/schedule/random.h"

enum sampling {
    SAMPLE_EVENLY,
    SAMPLE_FEW_SWITCHES,   /* the running thread is preempted at long odds */
    SAMPLE_PRIORITIES,     /* PCT (Burckhardt, Kothari, Musuvathi and Nagarakatte, ASPLOS 2010) */
    SAMPLE_BY_WEIGHT,      /* URW (Zhao, Wolff, Mathur and Roychoudhury, ASPLOS 2025) */
    SAMPLE_PARTIAL_ORDERS, /* POS (Yuan, Yang and Gu, CAV 2018), after an opening from the archive
                            */
    SAMPLING_COUNT
};

/* It never runs out of schedules. */
struct sampler {
    struct scheduler scheduler;
    struct rng rng;
    enum sampling method;
    struct archive *archive;
    const struct opening *opening; /* that this execution follows, or NULL */
    uint32_t followed;             /* of its decisions */
    unsigned odds;                 /* against a preemption, or a change of priority */
    uint32_t length;               /* the most decisions that an execution has made */
    thread_set threads;            /* those that have been seen */
    thread_set started;            /* those of them that this execution has offered */
    int32_t lowest;                /* of the priorities */
    uint32_t steps[MAX_THREADS];   /* how often the last execution that had each thread chose it */
    uint32_t taken[MAX_THREADS];   /* how often this one has */
    int32_t priorities[MAX_THREADS];
};

/* It clears the archive, and borrows it. */
struct sampler sampler_make(uint64_t seed, struct archive *archive);

#endif
