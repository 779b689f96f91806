/* The wait that locks, semaphores and joins share, in its blocking, try and timed forms. */
#ifndef DUET_RUNNER_THREADS_WAIT_H
#define DUET_RUNNER_THREADS_WAIT_H

#include "runner/fiber/model.h"

/* How long an operation may wait. */
struct wait_limit {
    enum { WAIT_FOREVER, WAIT_NEVER, WAIT_UNTIL } mode;
    const struct timespec *deadline;
};

#define FOREVER ((struct wait_limit){WAIT_FOREVER, NULL})
#define NEVER ((struct wait_limit){WAIT_NEVER, NULL})
#define UNTIL(deadline) ((struct wait_limit){WAIT_UNTIL, deadline})

/* A wait can be timed by these clocks alone. Source: futex_abstimed_supported_clockid in glibc. */
static inline bool wait_has_clock(clockid_t clock)
{
    return clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC;
}

/* Does the try and timed forms of wait_acquire. */
int wait_attempt(struct wait_condition awaited, struct wait_limit limit, enum event_kind kind,
                 unsigned flags, uintptr_t pc);

/* Waits for the condition, and logs an acquiring event on its word. Returns 0, EBUSY, ETIMEDOUT or
 * EINVAL. */
__attribute__((always_inline)) static inline int wait_acquire(struct wait_condition awaited,
                                                              struct wait_limit limit,
                                                              enum event_kind kind, unsigned flags,
                                                              uintptr_t pc)
{
    if (limit.mode != WAIT_FOREVER)
        return wait_attempt(awaited, limit, kind, flags, pc);
    engine_wait(awaited, kind, pc);
    trace_access(kind, flags | EVENT_ACQUIRES, awaited.word, sizeof *awaited.word, pc);
    return 0;
}

/* The same for an EVENT_TAKE that is a cancellation point, unless it is only tried. */
int wait_take(const uint32_t *word, struct wait_limit limit, uintptr_t pc);

#endif
