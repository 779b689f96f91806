/* The lock of a stdio stream, which callers also use to guard data of their own. libc's own lock
 * keeps the other functions out, and a mutex beside it lets duet see deadlocks and misuse. */
#include "runner/loader/libc.h"
#include "runner/memory/journal.h"
#include "runner/os/descriptor.h"
#include "runner/threads/mutex.h"

/* The mutexes are indexed by descriptor, so that their addresses do not depend on the schedule.
 * Returns NULL for a stream in memory. */
static pthread_mutex_t *mutex_of(const FILE *stream)
{
    static pthread_mutex_t mutexes[MAX_DESCRIPTORS];
    int number = stream->_fileno;
    if (number < 0 || number >= MAX_DESCRIPTORS)
        return NULL;
    JOURNAL(mutexes[number]);
    mutexes[number].__data.__kind = PTHREAD_MUTEX_RECURSIVE;
    return &mutexes[number];
}

static int call_libc(const char *name, FILE *stream, uintptr_t pc)
{
    int (*function)(FILE *) = (int (*)(FILE *))(uintptr_t)libc_symbol(name);
    runtime.engine.current->libc_caller = pc;
    return function && !libc_is_idle_output(stream) ? function(stream) : 0;
}

static void model_lock(FILE *stream)
{
    if (mutex_of(stream))
        mutex_lock(mutex_of(stream), FOREVER, CALLER_PC);
    call_libc("flockfile", stream, CALLER_PC);
}

static int model_trylock(FILE *stream)
{
    pthread_mutex_t *mutex = mutex_of(stream);
    int error = mutex ? mutex_lock(mutex, NEVER, CALLER_PC) : 0;
    if (error)
        return error;
    error = call_libc("ftrylockfile", stream, CALLER_PC);
    if (error && mutex)
        mutex_unlock(mutex, CALLER_PC);
    return error;
}

static void model_unlock(FILE *stream)
{
    pthread_mutex_t *mutex = mutex_of(stream);
    if (!mutex || mutex->__data.__owner == runtime.log.thread + 1)
        call_libc("funlockfile", stream, CALLER_PC);
    if (mutex && mutex_unlock(mutex, CALLER_PC))
        engine_fail(KIND_LOCK_MISUSE, "unlocks a stream that it has not locked");
}

const struct binding stream_bindings[] = {
    BIND(flockfile, model_lock),
    BIND(ftrylockfile, model_trylock),
    BIND(funlockfile, model_unlock),
    {0},
};
