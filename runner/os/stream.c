/* The lock of a stdio stream, which callers also use to guard data of their own. */
#include "runner/memory/journal.h"
#include "runner/threads/mutex.h"

enum { MAX_STREAMS = 64 };

/* The locks are indexed by descriptor, so that a lock's address does not depend on the schedule. */
static pthread_mutex_t *lock_of(FILE *stream)
{
    static pthread_mutex_t locks[MAX_STREAMS];
    int saved = errno, descriptor = fileno(stream);
    errno = saved;
    if (descriptor < 0 || descriptor >= MAX_STREAMS)
        engine_unmodelled("locks a stream that is not on one of the first %d descriptors",
                          MAX_STREAMS);
    JOURNAL(locks[descriptor]);
    locks[descriptor].__data.__kind = PTHREAD_MUTEX_RECURSIVE;
    return &locks[descriptor];
}

static void model_lock(FILE *stream)
{
    mutex_lock(lock_of(stream), FOREVER, CALLER_PC);
}

static int model_trylock(FILE *stream)
{
    return mutex_lock(lock_of(stream), NEVER, CALLER_PC);
}

static void model_unlock(FILE *stream)
{
    if (mutex_unlock(lock_of(stream), CALLER_PC))
        engine_fail(KIND_LOCK_MISUSE, "unlocks a stream that it has not locked");
}

const struct binding stream_bindings[] = {
    BIND(flockfile, model_lock),
    BIND(ftrylockfile, model_trylock),
    BIND(funlockfile, model_unlock),
    {0},
};
