/* Read-write locks prefer readers, as glibc's do, unless their kind says otherwise. Sources:
 * pthread_rwlockattr_setkind_np(3), and nptl/pthread_rwlock_common.c in glibc. */
#include "runner/threads/rwlock.h"

#include "runner/calls/conduct.h"
#include "runner/memory/hooks.h"

enum { READERS = 0xffff, WRITER_SHIFT = 16, WAITING_WRITER = 1 << 24, READ_COUNTS = 32 };

/* This lies over a pthread_rwlock_t, whose initialiser leaves these bytes zero. */
struct rwlock {
    uint32_t word; /* from the top: the writers that keep readers out, the writer's id plus 1, and
                      the count of read locks */
    uint8_t reads[READ_COUNTS]; /* by thread; there is no room for a count for each */
};

static uint8_t *own_reads(struct rwlock *lock)
{
    return &lock->reads[runtime.log.thread % READ_COUNTS];
}

static uint32_t as_writer(void)
{
    return (runtime.log.thread + 1U) << WRITER_SHIFT;
}

static bool is_writer(const struct rwlock *lock)
{
    return lock->word % WAITING_WRITER == as_writer();
}

static bool prefers_writers(const struct rwlock *lock)
{
    return ((const pthread_rwlock_t *)lock)->__data.__flags ==
           PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

static int model_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    return pthread_rwlock_init(lock, attributes);
}

static int model_destroy(struct rwlock *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    if (lock->word % WAITING_WRITER)
        engine_fail(KIND_LOCK_MISUSE, "destroys an rwlock that is held");
    return 0;
}

int rwlock_acquire(struct rwlock *lock, bool writes, struct wait_limit limit, uintptr_t pc)
{
    if (limit.mode == WAIT_UNTIL && !time_valid(limit.deadline))
        return EINVAL;
    if (is_writer(lock) && limit.mode != WAIT_NEVER)
        return EDEADLK;
    bool announces = UNLIKELY(prefers_writers(lock)) && writes && limit.mode != WAIT_NEVER;
    if (announces) {
        engine_point(lock, pc);
        trace_access(EVENT_SIGNAL, 0, lock, sizeof lock->word, pc);
        lock->word += WAITING_WRITER;
    }
    struct wait_condition awaited = {&lock->word, writes ? WAITING_WRITER - 1U : ~(uint32_t)READERS,
                                     false};
    int error = wait_acquire(awaited, limit, writes ? EVENT_LOCK : EVENT_READ_LOCK,
                             writes ? EVENT_AFTER_READERS : 0, pc);
    lock->word -= announces ? WAITING_WRITER : 0;
    if (error)
        return error;
    lock->word += writes ? as_writer() : 1;
    *own_reads(lock) = (uint8_t)(*own_reads(lock) + !writes);
    runtime.engine.current->locks_held++;
    return 0;
}

#define LOCKERS(name, writes)                                                                      \
    static int model_##name(struct rwlock *lock)                                                   \
    {                                                                                              \
        return rwlock_acquire(lock, writes, FOREVER, CALLER_PC);                                   \
    }                                                                                              \
    static int model_try##name(struct rwlock *lock)                                                \
    {                                                                                              \
        return rwlock_acquire(lock, writes, NEVER, CALLER_PC);                                     \
    }                                                                                              \
    static int model_timed##name(struct rwlock *lock, const struct timespec *deadline)             \
    {                                                                                              \
        return rwlock_acquire(lock, writes, UNTIL(deadline), CALLER_PC);                           \
    }                                                                                              \
    static int model_clock##name(struct rwlock *lock, clockid_t clock,                             \
                                 const struct timespec *deadline)                                  \
    {                                                                                              \
        if (!wait_has_clock(clock))                                                                \
            return EINVAL;                                                                         \
        return rwlock_acquire(lock, writes, UNTIL(deadline), CALLER_PC);                           \
    }

LOCKERS(rdlock, false)
LOCKERS(wrlock, true)

int rwlock_release(struct rwlock *lock, uintptr_t pc)
{
    unsigned point = engine_site(lock, pc);
    bool wrote = is_writer(lock);
    trace_access(wrote ? EVENT_UNLOCK : EVENT_READ_UNLOCK, EVENT_RELEASES | point, lock,
                 sizeof lock->word, pc);
    if (!wrote && !*own_reads(lock))
        conduct_fail_unlock(lock, "an rwlock", "it does not hold");
    lock->word -= wrote ? as_writer() : 1;
    *own_reads(lock) = (uint8_t)(*own_reads(lock) - !wrote);
    runtime.engine.current->locks_held--;
    return 0;
}

static int model_unlock(struct rwlock *lock)
{
    return rwlock_release(lock, CALLER_PC);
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
