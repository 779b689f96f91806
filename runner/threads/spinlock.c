/* Spinlocks. The word holds the owner, and a waiter blocks rather than spins. */
#include "runner/threads/spinlock.h"

#include "runner/calls/conduct.h"
#include "runner/memory/hooks.h"

static int model_init(uint32_t *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    *lock = 0;
    return 0;
}

static int model_destroy(uint32_t *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    if (*lock)
        engine_fail(KIND_LOCK_MISUSE, "destroys a spinlock that is held");
    return 0;
}

int spinlock_acquire(uint32_t *lock, struct wait_limit limit, uintptr_t pc)
{
    int error =
        wait_acquire((struct wait_condition){lock, UINT32_MAX, false}, limit, EVENT_LOCK, 0, pc);
    if (!error) {
        *lock = runtime.log.thread + 1U;
        runtime.engine.current->locks_held++;
    }
    return error;
}

static int model_lock(uint32_t *lock)
{
    return spinlock_acquire(lock, FOREVER, CALLER_PC);
}

static int model_trylock(uint32_t *lock)
{
    return spinlock_acquire(lock, NEVER, CALLER_PC);
}

int spinlock_release(uint32_t *lock, uintptr_t pc)
{
    trace_access(EVENT_UNLOCK, EVENT_RELEASES | engine_site(lock, pc), lock, sizeof *lock, pc);
    if (*lock != runtime.log.thread + 1U)
        conduct_fail_unlock(lock, "a spinlock", "it does not hold");
    *lock = 0;
    runtime.engine.current->locks_held--;
    return 0;
}

static int model_unlock(uint32_t *lock)
{
    return spinlock_release(lock, CALLER_PC);
}

const struct binding spinlock_bindings[] = {
    BIND(pthread_spin_init, model_init),     BIND(pthread_spin_destroy, model_destroy),
    BIND(pthread_spin_lock, model_lock),     BIND(pthread_spin_trylock, model_trylock),
    BIND(pthread_spin_unlock, model_unlock), {0},
};
