/* Runs one test under one schedule. There is one subject in a process. */
#ifndef DUET_RUNNER_RUNNER_H
#define DUET_RUNNER_RUNNER_H

#include "runner/calls.h"
#include "runner/coverage.h"
#include "runner/engine.h"
#include "runner/races.h"

enum { SEQUENTIAL_BUDGET = 1 << 22 };

/* Loads the subject and runs its setup function. On failure, engine.ending has the reason. */
bool runner_open(const struct api *api, struct facts *facts, const char *path);

/* Whether the subject's libraries define the function. */
bool runner_defines(uint32_t function);

/* Returns to the state before any call. `test` must stay valid while it is in use. */
void runner_reset(const struct test *test);

enum call_end {
    CALL_END_CLEAN,
    CALL_END_SKIPPED,
    CALL_END_BLOCKED,
    CALL_END_HOLDS_LOCK,
    CALL_END_BROKEN, /* see engine.ending */
};

/* Runs one call on thread 0, in the current state. */
enum call_end runner_call(uint32_t index, struct result *result, struct coverage *coverage,
                          uint64_t budget);

/* Makes the current state, in which the test's prefix has run, the one that rewinds return to. */
void runner_keep(void);

/* All three of the above. False when the prefix does not run cleanly. */
bool runner_prepare(const struct test *test);

void runner_rewind(void);

/* Whether the address is in the worker's own memory, as the state of the models and thread-local
 * variables are. Such an address depends on how duet was linked. */
bool runner_owns(uintptr_t address);

/* Whether a variable of the prefix can be passed to a call. */
bool runner_usable(uint32_t variable);

struct plan {
    struct scheduler *scheduler;
    unsigned faults, fault_budget;
    uint64_t work_budget;
    const struct order *order; /* NULL to run the calls concurrently */
};

/* The rest of it is in `engine` and `trace`. Sets of calls are masks. */
struct execution {
    struct outcome outcome;
    unsigned blocked, holding;              /* the calls that did not return; that kept a lock */
    uint8_t faults_met[MAX_CONCURRENT];     /* the visible ones */
    uint8_t faults_reached[MAX_CONCURRENT]; /* in a serial order, the kinds on offer in each call */
};

/* Rewinds, and runs the concurrent calls. The scheduler has been started, and is not finished. */
void runner_execute(const struct plan *plan, struct execution *execution);

void execution_copy(struct execution *to, const struct execution *from);
uint64_t execution_hash(const struct execution *execution);

/* Among the concurrent calls, the one that a thread is in, or NO_CALL. */
int runner_current_call(unsigned thread);

/* The call that an event of the last execution belongs to, or NO_CALL. */
int runner_call_at(uint32_t event);

#endif
