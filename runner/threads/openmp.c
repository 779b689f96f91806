/* The locks of LLVM's OpenMP runtime, which clang uses. That runtime cannot start in the sandbox,
 * so a call of any other of its functions ends the execution, and no thread is ever in a team.
 * gcc's runtime needs no model: it runs as a prebuilt library. */
#include "runner/memory/hooks.h"
#include "runner/threads/wait.h"

/* This fits in omp_lock_t, omp_nest_lock_t and the name of a critical section. */
struct lock {
    uint32_t owner; /* the thread's id plus one, or 0 */
    uint32_t depth;
};

static bool owns(const struct lock *lock)
{
    return lock->owner == runtime.log.thread + 1U;
}

static bool acquire(struct lock *lock, struct wait_limit limit, uintptr_t pc)
{
    if (wait_acquire((struct wait_condition){&lock->owner, UINT32_MAX, false}, limit, EVENT_LOCK, 0,
                     pc))
        return false;
    *lock = (struct lock){runtime.log.thread + 1U, 1};
    runtime.engine.current->locks_held++;
    return true;
}

/* Returns the new depth, or 0 if the lock is busy. */
static int acquire_nested(struct lock *lock, struct wait_limit limit, uintptr_t pc)
{
    return owns(lock) ? (int)++lock->depth : acquire(lock, limit, pc);
}

static void release(struct lock *lock, uintptr_t pc)
{
    if (owns(lock) && --lock->depth)
        return;
    trace_access(EVENT_UNLOCK, EVENT_RELEASES | engine_site(lock, pc), lock, sizeof lock->owner,
                 pc);
    if (!owns(lock))
        engine_fail(KIND_LOCK_MISUSE, "unsets an OpenMP lock that %s holds",
                    lock->owner ? "another thread" : "no thread");
    lock->owner = 0;
    runtime.engine.current->locks_held--;
}

static void model_init(struct lock *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    *lock = (struct lock){0, 0};
}

static void model_destroy(struct lock *lock)
{
    hooks_access(EVENT_WRITE, lock, sizeof *lock, CALLER_PC);
    if (lock->owner)
        engine_fail(KIND_LOCK_MISUSE, "destroys an OpenMP lock that is held");
}

static void model_set(struct lock *lock)
{
    acquire(lock, FOREVER, CALLER_PC);
}

static int model_test(struct lock *lock)
{
    return acquire(lock, NEVER, CALLER_PC);
}

static void model_set_nested(struct lock *lock)
{
    acquire_nested(lock, FOREVER, CALLER_PC);
}

static int model_test_nested(struct lock *lock)
{
    return acquire_nested(lock, NEVER, CALLER_PC);
}

static void model_unset(struct lock *lock)
{
    release(lock, CALLER_PC);
}

static void model_critical(const void *location, int thread, struct lock *name)
{
    (void)location, (void)thread;
    acquire(name, FOREVER, CALLER_PC);
}

static void model_end_critical(const void *location, int thread, struct lock *name)
{
    (void)location, (void)thread;
    release(name, CALLER_PC);
}

static void model_flush(void)
{
    trace_abstract(EVENT_FENCE, EVENT_FULL_FENCE, 0, CALLER_PC);
}

static int model_zero(void)
{
    return 0;
}

static int model_one(void)
{
    return 1;
}

const struct binding openmp_bindings[] = {
    BIND(omp_init_lock, model_init),
    BIND(omp_init_nest_lock, model_init),
    BIND(omp_init_lock_with_hint, model_init),
    BIND(omp_init_nest_lock_with_hint, model_init),
    BIND(omp_destroy_lock, model_destroy),
    BIND(omp_destroy_nest_lock, model_destroy),
    BIND(omp_set_lock, model_set),
    BIND(omp_test_lock, model_test),
    BIND(omp_set_nest_lock, model_set_nested),
    BIND(omp_test_nest_lock, model_test_nested),
    BIND(omp_unset_lock, model_unset),
    BIND(omp_unset_nest_lock, model_unset),
    BIND(__kmpc_critical, model_critical),
    BIND(__kmpc_critical_with_hint, model_critical),
    BIND(__kmpc_end_critical, model_end_critical),
    BIND(__kmpc_flush, model_flush),
    BIND(__kmpc_global_thread_num, model_zero),
    BIND(omp_get_thread_num, model_zero),
    BIND(omp_in_parallel, model_zero),
    BIND(omp_get_num_threads, model_one),
    BIND(omp_get_max_threads, model_one),
    {0},
};
