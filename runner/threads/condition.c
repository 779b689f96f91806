/* Condition variables. A wait is three steps: join the queue and unlock, wake, and lock again. */
#include "runner/threads/condition.h"

#include "runner/memory/hooks.h"
#include "runner/threads/interrupt.h"
#include "runner/threads/mutex.h"

#include <limits.h>

int condition_init(pthread_cond_t *condition, uintptr_t pc)
{
    hooks_access(EVENT_WRITE, condition, sizeof *condition, pc);
    memset(condition, 0, sizeof *condition);
    return 0;
}

int condition_destroy(pthread_cond_t *condition, uintptr_t pc)
{
    hooks_access(EVENT_WRITE, condition, sizeof *condition, pc);
    if (queue_waiters((uintptr_t)condition))
        engine_fail(KIND_LOCK_MISUSE, "destroys a condition variable that has waiters");
    return 0;
}

static int wait_holding(pthread_cond_t *condition, pthread_mutex_t *mutex, struct wait_limit limit,
                        uintptr_t pc)
{
    bool timed = limit.mode == WAIT_UNTIL;
    engine_point(condition, pc);
    trace_access(EVENT_WAIT, 0, condition, sizeof(uint32_t), pc);
    int64_t deadline = timed ? time_from(limit.deadline) : NO_DEADLINE;
    enum wakeup wakeup = interrupt_accept(INTERRUPT_ANY, pc)
                             ? queue_join((uintptr_t)condition, deadline, true)
                             : WAKEUP_SPURIOUS;
    /* A thread that is cancelled here must first have the mutex again. */
    bool interrupted = wakeup != WAKEUP_SIGNALLED && interrupt_came();
    mutex->__data.__nusers++;
    mutex_unlock(mutex, pc);
    if (wakeup == WAKEUP_SIGNALLED)
        wakeup = queue_block(pc);
    interrupted |= interrupt_came();
    int error = mutex_lock(mutex, FOREVER, pc);
    mutex->__data.__nusers--;
    if (interrupted)
        cancel_point(pc);
    return error ? error : wakeup == WAKEUP_TIMED_OUT ? ETIMEDOUT : 0;
}

/* A mutant that has skipped the lock takes it for the wait alone. */
int condition_wait(pthread_cond_t *condition, pthread_mutex_t *mutex, struct wait_limit limit,
                   uintptr_t pc)
{
    if (limit.mode == WAIT_UNTIL && !time_valid(limit.deadline))
        return EINVAL;
    if (mutex->__data.__owner == runtime.log.thread + 1)
        return wait_holding(condition, mutex, limit, pc);
    if (!mutation_has_skipped(mutex))
        return mutex_unlock(mutex, pc);
    mutex_lock(mutex, FOREVER, pc);
    int error = wait_holding(condition, mutex, limit, pc);
    mutex_unlock(mutex, pc);
    return error;
}

int condition_wake(pthread_cond_t *condition, unsigned count, uintptr_t pc)
{
    engine_point(condition, pc);
    trace_access(EVENT_SIGNAL, 0, condition, sizeof(uint32_t), pc);
    queue_wake((uintptr_t)condition, mutation_wakes(count, pc), pc);
    return 0;
}

static int model_init(pthread_cond_t *condition)
{
    return condition_init(condition, CALLER_PC);
}

static int model_destroy(pthread_cond_t *condition)
{
    return condition_destroy(condition, CALLER_PC);
}

static int model_wait(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return condition_wait(condition, mutex, FOREVER, CALLER_PC);
}

static int model_timedwait(pthread_cond_t *condition, pthread_mutex_t *mutex,
                           const struct timespec *deadline)
{
    return condition_wait(condition, mutex, UNTIL(deadline), CALLER_PC);
}

static int model_clockwait(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                           const struct timespec *deadline)
{
    if (!wait_has_clock(clock))
        return EINVAL;
    return condition_wait(condition, mutex, UNTIL(deadline), CALLER_PC);
}

static int model_signal(pthread_cond_t *condition)
{
    return condition_wake(condition, 1, CALLER_PC);
}

static int model_broadcast(pthread_cond_t *condition)
{
    return condition_wake(condition, UINT_MAX, CALLER_PC);
}

const struct binding condition_bindings[] = {
    BIND(pthread_cond_init, model_init),           BIND(pthread_cond_destroy, model_destroy),
    BIND(pthread_cond_wait, model_wait),           BIND(pthread_cond_timedwait, model_timedwait),
    BIND(pthread_cond_clockwait, model_clockwait), BIND(pthread_cond_signal, model_signal),
    BIND(pthread_cond_broadcast, model_broadcast), {0},
};
