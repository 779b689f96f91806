/* Read-write locks that prefer readers, as glibc's do by default. */
#include "runner/calls/conduct.h"
#include "runner/memory/hooks.h"
#include "runner/threads/wait.h"

enum { READERS = 0xffff, WRITER_SHIFT = 16 };

/* This lies over a pthread_rwlock_t, whose initialiser leaves these bytes zero. */
struct rwlock {
    uint32_t word; /* the count of read locks, and above it the writer's id plus 1 */
    uint8_t reads[MAX_THREADS];
};

static uint32_t as_writer(void)
{
    return (runtime.log.thread + 1U) << WRITER_SHIFT;
}

static int model_init(pthread_rwlock_t *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    memset(lock, 0, sizeof *lock);
    return 0;
}

static int model_destroy(struct rwlock *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    if (lock->word)
        engine_fail(KIND_LOCK_MISUSE, "destroys an rwlock that is held");
    return 0;
}

static int acquire(struct rwlock *lock, bool writes, struct wait_limit limit, uintptr_t pc)
{
    if (lock->word == as_writer() && limit.mode != WAIT_NEVER)
        return EDEADLK;
    struct wait_condition awaited = {&lock->word, writes ? UINT32_MAX : ~(uint32_t)READERS, false};
    int error = wait_acquire(awaited, limit, writes ? EVENT_LOCK : EVENT_READ_LOCK,
                             writes ? EVENT_AFTER_READERS : 0, pc);
    if (error)
        return error;
    lock->word += writes ? as_writer() : 1;
    lock->reads[runtime.log.thread] = (uint8_t)(lock->reads[runtime.log.thread] + !writes);
    runtime.engine.current->locks_held++;
    return 0;
}

#define LOCKERS(name, writes)                                                                      \
    static int model_##name(struct rwlock *lock)                                                   \
    {                                                                                              \
        return acquire(lock, writes, FOREVER, CALLER_PC);                                          \
    }                                                                                              \
    static int model_try##name(struct rwlock *lock)                                                \
    {                                                                                              \
        return acquire(lock, writes, NEVER, CALLER_PC);                                            \
    }                                                                                              \
    static int model_timed##name(struct rwlock *lock, const struct timespec *deadline)             \
    {                                                                                              \
        return acquire(lock, writes, UNTIL(deadline), CALLER_PC);                                  \
    }                                                                                              \
    static int model_clock##name(struct rwlock *lock, clockid_t clock,                             \
                                 const struct timespec *deadline)                                  \
    {                                                                                              \
        (void)clock;                                                                               \
        return acquire(lock, writes, UNTIL(deadline), CALLER_PC);                                  \
    }

LOCKERS(rdlock, false)
LOCKERS(wrlock, true)

static int model_unlock(struct rwlock *lock)
{
    unsigned point = engine_site(lock, CALLER_PC);
    bool wrote = lock->word == as_writer();
    trace_access(wrote ? EVENT_UNLOCK : EVENT_READ_UNLOCK, EVENT_RELEASES | point, lock,
                 sizeof lock->word, CALLER_PC);
    if (!wrote && !lock->reads[runtime.log.thread])
        conduct_fail_unlock(lock, "an rwlock", "it does not hold");
    lock->word -= wrote ? as_writer() : 1;
    lock->reads[runtime.log.thread] = (uint8_t)(lock->reads[runtime.log.thread] - !wrote);
    runtime.engine.current->locks_held--;
    return 0;
}

const struct binding rwlock_bindings[] = {
    BIND(pthread_rwlock_init, model_init),
    BIND(pthread_rwlock_destroy, model_destroy),
    BIND(pthread_rwlock_rdlock, model_rdlock),
    BIND(pthread_rwlock_tryrdlock, model_tryrdlock),
    BIND(pthread_rwlock_timedrdlock, model_timedrdlock),
    BIND(pthread_rwlock_clockrdlock, model_clockrdlock),
    BIND(pthread_rwlock_wrlock, model_wrlock),
    BIND(pthread_rwlock_trywrlock, model_trywrlock),
    BIND(pthread_rwlock_timedwrlock, model_timedwrlock),
    BIND(pthread_rwlock_clockwrlock, model_clockwrlock),
    BIND(pthread_rwlock_unlock, model_unlock),
    {0},
};
