/* Barriers. As in glibc, the last thread to arrive is the serial one. Source:
 * nptl/pthread_barrier_wait.c. */
#include "runner/fiber/model.h"
#include "runner/memory/hooks.h"
#include "runner/program/program.h"

#include <limits.h>

struct barrier {
    uint32_t arrived, count;
    const struct barrier *self; /* from its initialisation until it is destroyed */
};

static int model_init(struct barrier *barrier, const pthread_barrierattr_t *attributes,
                      unsigned count)
{
    (void)attributes;
    if (!count || count >= INT_MAX)
        return EINVAL;
    hooks_access(EVENT_WRITE, barrier, sizeof *barrier, CALLER_PC);
    /* A stack has the leftovers of barriers that were never destroyed. */
    if (barrier->self == barrier && program_is_running() && !engine_stacks_hold((uintptr_t)barrier))
        engine_fail(KIND_LOCK_MISUSE, "initialises a barrier that is initialised already");
    *barrier = (struct barrier){0, count, barrier};
    return 0;
}

static int model_destroy(struct barrier *barrier)
{
    hooks_access(EVENT_WRITE, barrier, sizeof *barrier, CALLER_PC);
    if (barrier->arrived)
        engine_fail(KIND_LOCK_MISUSE, "destroys a barrier that has waiters");
    barrier->self = NULL;
    return 0;
}

static int model_wait(struct barrier *barrier)
{
    engine_point(barrier, CALLER_PC);
    trace_access(EVENT_WAIT, EVENT_ACQ_REL, barrier, sizeof barrier->arrived, CALLER_PC);
    if (barrier->self != barrier)
        engine_fail(KIND_LOCK_MISUSE, "waits at a barrier that is destroyed or not initialised");
    if (++barrier->arrived < barrier->count) {
        queue_join((uintptr_t)barrier, NO_DEADLINE, false);
        queue_block(CALLER_PC);
        return 0;
    }
    barrier->arrived = 0;
    queue_wake((uintptr_t)barrier, UINT_MAX, CALLER_PC);
    return PTHREAD_BARRIER_SERIAL_THREAD;
}

const struct binding barrier_bindings[] = {
    BIND(pthread_barrier_init, model_init),
    BIND(pthread_barrier_destroy, model_destroy),
    BIND(pthread_barrier_wait, model_wait),
    {0},
};
