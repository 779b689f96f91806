/* Unnamed semaphores. The first word of sem_t is the count. Sources: sem_init(3), sem_wait(3),
 * sem_post(3), and nptl/sem_clockwait.c in glibc. */
#include "runner/memory/hooks.h"
#include "runner/threads/wait.h"

#include <limits.h>

static int model_init(uint32_t *count, int shared, unsigned value)
{
    (void)shared;
    if (value > SEM_VALUE_MAX)
        return fail_with(EINVAL);
    hooks_access(EVENT_WRITE, count, sizeof *count, CALLER_PC);
    *count = value;
    return 0;
}

static int model_destroy(uint32_t *count)
{
    hooks_access(EVENT_WRITE, count, sizeof *count, CALLER_PC);
    return 0;
}

static int take(uint32_t *count, struct wait_limit limit, uintptr_t pc)
{
    int error = wait_take(count, limit, pc);
    *count -= !error;
    return fail_with(error == EBUSY ? EAGAIN : error);
}

static int model_wait(uint32_t *count)
{
    return take(count, FOREVER, CALLER_PC);
}

static int model_trywait(uint32_t *count)
{
    return take(count, NEVER, CALLER_PC);
}

/* Unlike its mutexes, glibc's semaphores check the deadline first. */
static int model_timedwait(uint32_t *count, const struct timespec *deadline)
{
    return time_valid(deadline) ? take(count, UNTIL(deadline), CALLER_PC) : fail_with(EINVAL);
}

static int model_clockwait(uint32_t *count, clockid_t clock, const struct timespec *deadline)
{
    if (!wait_has_clock(clock))
        return fail_with(EINVAL);
    return time_valid(deadline) ? take(count, UNTIL(deadline), CALLER_PC) : fail_with(EINVAL);
}

static int model_post(uint32_t *count)
{
    engine_point(count, CALLER_PC);
    trace_access(EVENT_POST, EVENT_RELEASES, count, sizeof *count, CALLER_PC);
    if (*count == SEM_VALUE_MAX)
        return fail_with(EOVERFLOW);
    *count += mutation_wakes(1, CALLER_PC);
    return 0;
}

static int model_getvalue(const uint32_t *count, int *value)
{
    engine_point(count, CALLER_PC);
    trace_access(EVENT_LOAD, 0, count, sizeof *count, CALLER_PC);
    *value = (int)*count;
    return 0;
}

const struct binding semaphore_bindings[] = {
    BIND(sem_init, model_init),
    BIND(sem_destroy, model_destroy),
    BIND(sem_wait, model_wait),
    BIND(sem_trywait, model_trywait),
    BIND(sem_timedwait, model_timedwait),
    BIND(sem_clockwait, model_clockwait),
    BIND(sem_post, model_post),
    BIND(sem_getvalue, model_getvalue),
    {0},
};
