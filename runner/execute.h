/* Runs a test's concurrent calls: at once, or in a serial order. */
#ifndef DUET_RUNNER_EXECUTE_H
#define DUET_RUNNER_EXECUTE_H

#include "runner/execution.h"
#include "runner/schedule/scheduler.h"

enum race_check {
    RACES_IGNORE,
    RACES_FIND,
    RACES_LEARN, /* also makes scheduling points of the accesses that race */
};

struct plan {
    struct scheduler *scheduler; /* a started one, or NULL to take the usual options */
    unsigned faults;             /* the set that may be injected */
    unsigned fault_budget;       /* how many times */
    uint64_t work_budget;
    const struct order *order; /* NULL runs the calls concurrently */
    enum race_check races;
    bool wakes_at_rest; /* when no thread can go on, each waiter gets one spurious wakeup */
    enum memory_model memory;
    unsigned probes; /* a set of weaker memory models; see weaker_models in struct execution */
};

/* Rewinds, and runs the test's concurrent calls. The test's prefix must be the saved one. The
 * result is valid until the next run. */
const struct execution *runner_execute(const struct test *test, const struct plan *plan);

/* Copies the execution's schedule, with the sites that it met. */
void execution_save_schedule(const struct execution *execution, struct schedule *schedule);

/* Follows runner_execute. It runs the test's observers if every call has returned, and writes the
 * state of each call after the prefix. */
void runner_run_observers(const struct test *test, enum call_state states[MAX_CALLS]);

#endif
