/* The record of one test under one schedule. */
#ifndef DUET_RUNNER_EXECUTION_H
#define DUET_RUNNER_EXECUTION_H

#include "model/history.h"
#include "model/trace.h"

/* A trace is truncated at the first scheduling point after this many events. */
enum { TRACE_CAPACITY = 1 << 20 };

/* After this many events in a step, any access is a scheduling point. */
enum { TRACE_CHECKPOINT = 1024, TRACE_ROOM = TRACE_CAPACITY + 4 * TRACE_CHECKPOINT };

#define NO_FLAW UINT32_MAX

/* How a run ended. Its result passes when it ran until no thread could go on. Otherwise it fails,
 * or is unknown for REASON_BUDGET, REASON_UNMODELLED, REASON_LIMIT or REASON_ABANDONED. */
struct ending {
    struct result result;
    unsigned thread;            /* the one that ended it */
    char message[MESSAGE_SIZE]; /* for a failure, a limit or what is not modelled: "uses a null
                                   pointer" */
};

struct execution {
    struct history history;
    const struct ending *ending;
    int ending_call; /* the call that the ending's thread was in, or NO_CALL */
    struct trace trace;
    const struct schedule *schedule; /* without its sites */
    struct races races;
    bool new_sites;       /* exploring the test again would have more scheduling points */
    unsigned clock_width; /* see race/clock.h */
    uint64_t work;        /* what it used of its budget */
    unsigned faults_offered, faults_injected;
    uintptr_t last_fault; /* the place of the last fault that any execution injected, or 0 */

    unsigned weaker_models; /* those of the plan's probes that would have allowed more */
    bool lacks_stale;       /* a limit kept it from offering some stale access */

    bool presumed_stuck; /* a spin loop was cut short, because it had been endless before */
    unsigned spinning;   /* of the history's blocked calls: those that were left in a spin loop */
    thread_set blocked_threads;        /* those that ended in a wait that was not satisfied */
    struct event pending[MAX_THREADS]; /* for each of those: what it waited to do */
    uint32_t first_unlock;             /* the event, when the history says "unlocked twice" */

    uint32_t flawed_event; /* for a program: the event that its failure lies in, or NO_FLAW */

    /* The functions below read these. */
    unsigned thread_calls[1 + MAX_TEST_THREADS]; /* by thread: the set of its calls */
    int current_calls[1 + MAX_TEST_THREADS];     /* by thread: the call it is in, or NO_CALL */
    uint32_t first_events[MAX_CONCURRENT];       /* by call */
};

/* Returns the concurrent call that an event belongs to, or NO_CALL. */
int execution_call_at(const struct execution *execution, uint32_t event);

/* Returns the concurrent call that a thread is in, or NO_CALL. */
static inline int execution_current_call(const struct execution *execution, unsigned thread)
{
    return thread && thread <= MAX_TEST_THREADS ? execution->current_calls[thread] : NO_CALL;
}

/* Returns the thread that holds the lock for which `thread` was left waiting, or -1. */
int execution_lock_holder(const struct execution *execution, unsigned thread);

#endif
