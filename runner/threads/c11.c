/* <threads.h>. As in glibc, its types are those of pthreads under other names. */
#include "runner/threads/condition.h"
#include "runner/threads/key.h"
#include "runner/threads/mutex.h"
#include "runner/threads/once.h"
#include "runner/threads/thread.h"

#include <limits.h>
#include <threads.h>

static int status_of(int error)
{
    switch (error) {
    case 0:
        return thrd_success;
    case EBUSY:
        return thrd_busy;
    case ETIMEDOUT:
        return thrd_timedout;
    default:
        return thrd_error;
    }
}

static int model_mtx_init(pthread_mutex_t *mutex, int type)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    if (type & mtx_recursive)
        pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
    return status_of(mutex_init(mutex, &attributes, CALLER_PC));
}

static int model_thrd_join(pthread_t thread, int *result)
{
    void *value;
    int error = thread_join(thread, &value, FOREVER, CALLER_PC);
    if (!error && result)
        *result = (int)(intptr_t)value;
    return status_of(error);
}

static void model_thrd_exit(int result)
{
    thread_unwind((void *)(intptr_t)result, CALLER_PC);
}

#define FORWARD(name, parameters, call)                                                            \
    static int model_##name parameters                                                             \
    {                                                                                              \
        return status_of(call);                                                                    \
    }

FORWARD(mtx_destroy, (pthread_mutex_t * m), mutex_destroy(m, CALLER_PC))
FORWARD(mtx_lock, (pthread_mutex_t * m), mutex_lock(m, FOREVER, CALLER_PC))
FORWARD(mtx_trylock, (pthread_mutex_t * m), mutex_lock(m, NEVER, CALLER_PC))
FORWARD(mtx_timedlock, (pthread_mutex_t * m, const struct timespec *t),
        mutex_lock(m, UNTIL(t), CALLER_PC))
FORWARD(mtx_unlock, (pthread_mutex_t * m), mutex_unlock(m, CALLER_PC))
FORWARD(cnd_init, (pthread_cond_t * c), condition_init(c, CALLER_PC))
FORWARD(cnd_destroy, (pthread_cond_t * c), condition_destroy(c, CALLER_PC))
FORWARD(cnd_wait, (pthread_cond_t * c, pthread_mutex_t *m),
        condition_wait(c, m, FOREVER, CALLER_PC))
FORWARD(cnd_timedwait, (pthread_cond_t * c, pthread_mutex_t *m, const struct timespec *t),
        condition_wait(c, m, UNTIL(t), CALLER_PC))
FORWARD(cnd_signal, (pthread_cond_t * c), condition_wake(c, 1, CALLER_PC))
FORWARD(cnd_broadcast, (pthread_cond_t * c), condition_wake(c, UINT_MAX, CALLER_PC))
FORWARD(call_once, (pthread_once_t * once, void (*routine)(void)),
        once_call(once, routine, CALLER_PC))
FORWARD(tss_create, (pthread_key_t * key, void (*destructor)(void *)),
        key_create(key, destructor, CALLER_PC))
FORWARD(tss_delete, (pthread_key_t key), key_delete(key, CALLER_PC))
FORWARD(tss_set, (pthread_key_t key, void *value), key_set(key, value))
FORWARD(thrd_detach, (pthread_t thread), thread_detach(thread, CALLER_PC))
/* The routine returns an int, in the same register as a pointer. */
FORWARD(thrd_create, (pthread_t * thread, void *(*routine)(void *), void *argument),
        thread_create(thread, false, routine, argument, CALLER_PC))

const struct binding c11_bindings[] = {
    BIND(mtx_init, model_mtx_init),
    BIND(mtx_destroy, model_mtx_destroy),
    BIND(mtx_lock, model_mtx_lock),
    BIND(mtx_trylock, model_mtx_trylock),
    BIND(mtx_timedlock, model_mtx_timedlock),
    BIND(mtx_unlock, model_mtx_unlock),
    BIND(cnd_init, model_cnd_init),
    BIND(cnd_destroy, model_cnd_destroy),
    BIND(cnd_wait, model_cnd_wait),
    BIND(cnd_timedwait, model_cnd_timedwait),
    BIND(cnd_signal, model_cnd_signal),
    BIND(cnd_broadcast, model_cnd_broadcast),
    BIND(call_once, model_call_once),
    BIND(tss_create, model_tss_create),
    BIND(tss_delete, model_tss_delete),
    BIND(tss_set, model_tss_set),
    BIND(tss_get, key_get),
    BIND(thrd_create, model_thrd_create),
    BIND(thrd_join, model_thrd_join),
    BIND(thrd_detach, model_thrd_detach),
    BIND(thrd_exit, model_thrd_exit),
    {0},
};
