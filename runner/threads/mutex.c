/* Mutexes of every type. The state lives in glibc's own fields, where snapshots cover it and
 * static initialisers set it. Sources: pthread_mutexattr_setrobust(3), pthread_mutex_consistent(3),
 * and nptl/pthread_mutex_consistent.c in glibc. */
#include "runner/threads/mutex.h"

#include "runner/calls/callbacks.h"
#include "runner/calls/conduct.h"
#include "runner/memory/hooks.h"
#include "runner/memory/journal.h"

enum { TYPE_MASK = 3, ROBUST = 16, DESTROYED = -1, MAX_ROBUST = 16 };

/* A robust mutex has one of these in __spins. */
enum { CONSISTENT, INCONSISTENT, NOT_RECOVERABLE };

static struct robust_list {
    unsigned count;
    pthread_mutex_t *held[MAX_ROBUST];
} robust_lists[MAX_THREADS];

static const pthread_mutex_t *last_destroyed;

const void *mutex_last_destroyed(void)
{
    return last_destroyed && last_destroyed->__data.__kind == DESTROYED ? last_destroyed : NULL;
}

void mutex_forget_destroyed(void)
{
    last_destroyed = NULL;
}

static int owner_id(void)
{
    return runtime.log.thread + 1;
}

int mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes, uintptr_t pc)
{
    hooks_access(EVENT_WRITE, mutex, sizeof *mutex, pc);
    return pthread_mutex_init(mutex, attributes);
}

int mutex_destroy(pthread_mutex_t *mutex, uintptr_t pc)
{
    hooks_access(EVENT_WRITE, mutex, sizeof *mutex, pc);
    if (mutex->__data.__lock || mutex->__data.__nusers)
        engine_fail(KIND_LOCK_MISUSE, "destroys a mutex that is %s",
                    mutex->__data.__lock ? "held" : "in a condition wait");
    mutex->__data.__kind = DESTROYED;
    last_destroyed = mutex;
    return 0;
}

/* The kind of a destroyed mutex has the robust bit too. */
__attribute__((noinline)) static int take_robust(pthread_mutex_t *mutex, uintptr_t pc)
{
    struct robust_list *list = &robust_lists[runtime.log.thread];
    if (mutex->__data.__kind == DESTROYED)
        engine_fail(KIND_LOCK_MISUSE, "locks a mutex that has been destroyed");
    if (list->count == MAX_ROBUST)
        engine_limit("holds too many robust mutexes");
    JOURNAL(*list);
    list->held[list->count++] = mutex;
    if (mutex->__data.__spins != NOT_RECOVERABLE)
        return mutex->__data.__spins == INCONSISTENT ? EOWNERDEAD : 0;
    mutex_unlock(mutex, pc);
    return ENOTRECOVERABLE;
}

__attribute__((noinline)) static void release_robust(pthread_mutex_t *mutex)
{
    struct robust_list *list = &robust_lists[runtime.log.thread];
    JOURNAL(*list);
    for (unsigned i = 0; i < list->count; i++)
        if (list->held[i] == mutex)
            list->held[i] = list->held[--list->count];
    if (mutex->__data.__spins == INCONSISTENT)
        mutex->__data.__spins = NOT_RECOVERABLE;
}

void mutex_abandon_robust(uintptr_t pc)
{
    const struct robust_list *list = &robust_lists[runtime.log.thread];
    while (list->count) {
        pthread_mutex_t *mutex = list->held[0];
        mutex->__data.__count = 0;
        mutex_unlock(mutex, pc);
        mutex->__data.__spins = INCONSISTENT;
        if (list->count && list->held[0] == mutex)
            release_robust(mutex);
    }
}

__attribute__((always_inline)) static inline int lock(pthread_mutex_t *mutex,
                                                      struct wait_limit limit, uintptr_t pc)
{
    struct __pthread_mutex_s *state = &mutex->__data;
    bool recursive = (state->__kind & TYPE_MASK) == PTHREAD_MUTEX_RECURSIVE;
    if (UNLIKELY(state->__owner == owner_id())) {
        if (recursive) {
            state->__count++;
            return 0;
        }
        if ((state->__kind & TYPE_MASK) == PTHREAD_MUTEX_ERRORCHECK && limit.mode != WAIT_NEVER)
            return EDEADLK;
    }
    if (UNLIKELY(runtime.callbacks.looping))
        callbacks_note_relock(pc);
    int error = wait_acquire((struct wait_condition){(uint32_t *)&state->__lock, UINT32_MAX, false},
                             limit, EVENT_LOCK, recursive ? EVENT_RECURSIVE : 0, pc);
    if (error)
        return error;
    state->__lock = state->__owner = owner_id();
    runtime.engine.current->locks_held++;
    return UNLIKELY(state->__kind & ROBUST) ? take_robust(mutex, pc) : 0;
}

__attribute__((always_inline)) static inline int unlock(pthread_mutex_t *mutex, uintptr_t pc)
{
    struct __pthread_mutex_s *state = &mutex->__data;
    bool owned = state->__owner == owner_id();
    if (UNLIKELY(owned && state->__count)) {
        state->__count--;
        return 0;
    }
    if (UNLIKELY(!owned)) {
        int type = state->__kind & TYPE_MASK;
        hooks_access(EVENT_READ, &state->__kind, sizeof state->__kind, pc);
        if (type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK ||
            (state->__kind & ROBUST))
            return EPERM;
        conduct_fail_unlock(mutex, "a mutex",
                            state->__lock ? "another thread holds" : "no thread holds");
    }
    trace_access(EVENT_UNLOCK, EVENT_RELEASES | engine_site(mutex, pc), mutex, sizeof state->__lock,
                 pc);
    if (UNLIKELY(state->__kind & ROBUST))
        release_robust(mutex);
    state->__lock = state->__owner = 0;
    runtime.engine.current->locks_held--;
    return 0;
}

int mutex_lock(pthread_mutex_t *mutex, struct wait_limit limit, uintptr_t pc)
{
    return lock(mutex, limit, pc);
}

int mutex_unlock(pthread_mutex_t *mutex, uintptr_t pc)
{
    return unlock(mutex, pc);
}

static int model_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
    return mutex_init(mutex, attributes, CALLER_PC);
}

static int model_destroy(pthread_mutex_t *mutex)
{
    return mutex_destroy(mutex, CALLER_PC);
}

static int model_lock(pthread_mutex_t *mutex)
{
    return lock(mutex, FOREVER, CALLER_PC);
}

static int model_trylock(pthread_mutex_t *mutex)
{
    return mutex_lock(mutex, NEVER, CALLER_PC);
}

static int model_timedlock(pthread_mutex_t *mutex, const struct timespec *deadline)
{
    return mutex_lock(mutex, UNTIL(deadline), CALLER_PC);
}

static int model_clocklock(pthread_mutex_t *mutex, clockid_t clock, const struct timespec *deadline)
{
    return wait_has_clock(clock) ? mutex_lock(mutex, UNTIL(deadline), CALLER_PC) : EINVAL;
}

static int model_unlock(pthread_mutex_t *mutex)
{
    return unlock(mutex, CALLER_PC);
}

static int model_consistent(pthread_mutex_t *mutex)
{
    if (!(mutex->__data.__kind & ROBUST) || !mutex->__data.__lock ||
        mutex->__data.__spins != INCONSISTENT)
        return EINVAL;
    mutex->__data.__spins = CONSISTENT;
    return 0;
}

const struct binding mutex_bindings[] = {
    BIND(pthread_mutex_init, model_init),
    BIND(pthread_mutex_destroy, model_destroy),
    BIND(pthread_mutex_lock, model_lock),
    BIND(pthread_mutex_trylock, model_trylock),
    BIND(pthread_mutex_timedlock, model_timedlock),
    BIND(pthread_mutex_clocklock, model_clocklock),
    BIND(pthread_mutex_consistent, model_consistent),
    BIND(pthread_mutex_unlock, model_unlock),
    {0},
};
