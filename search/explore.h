/* Runs the current test under many schedules, and judges each execution. */
#ifndef DUET_SEARCH_EXPLORE_H
#define DUET_SEARCH_EXPLORE_H

#include "search/judge.h"

enum { MAX_SWITCHES = 8 };

/* The test is the worker's, with any observers that it takes to show the failure. */
struct failure {
    enum kind kind;
    uint64_t hint; /* differs between causes, as far as the trace can tell */
    int preempted; /* the first call that was, or NO_CALL */
    uint32_t switch_count;
    uint64_t switches[MAX_SWITCHES]; /* for each preemption, its thread and place */
    struct schedule schedule;
};

struct exploration {
    struct scheduler *scheduler; /* NULL explores in full, and then samples if `samples` is set */
    unsigned faults;
    uint64_t effort; /* the budget; see engine.effort */
    bool samples;
    uint64_t after_failure; /* executions to go on for, once one has failed */

    /* Takes a failure, and returns a tag from 1 for its repeats. */
    uint32_t (*failed)(const struct failure *failure);
    void (*repeated)(uint32_t tag); /* may be NULL */
    bool (*satisfied)(void);        /* likewise */
    bool by_hint;                   /* a failure with a new hint is no repeat */
    bool unreduced; /* run every schedule; a failure with new preemptions is no repeat */
};

/* For one preemption, the same as its entry in `switches`. */
uint64_t explore_switches_key(const struct failure *failure);

struct explored {
    uint64_t executions;
    unsigned kinds, faults_offered;
    bool complete, misuse;
};

/* The test's prefix must be the runner's. */
struct explored explore(const struct exploration *exploration);

/* The budget of one execution, given the work of a serial order. */
uint64_t explore_work_budget(uint64_t serial_work);

/* Drops the races in functions that are `weak` with `any`, and those in prebuilt code, where an
 * atomic looks like a plain access. */
void explore_excuse_races(struct races *races);

#endif
