/* pthread_once: a lock that the first caller holds while it runs the routine. Source:
 * nptl/pthread_once.c in glibc. */
#include "runner/threads/once.h"

#include "runner/loader/binary.h"

enum { RUNNING = 1, DONE = 2 };

struct attempt {
    pthread_once_t *once;
    uintptr_t pc;
    bool returned; /* a C++ exception may leave the routine instead, and the next caller tries again
                    */
};

static void end_attempt(const struct attempt *attempt)
{
    pthread_once_t *once = attempt->once;
    trace_access(EVENT_UNLOCK, EVENT_RELEASES | engine_site(once, attempt->pc), once, sizeof *once,
                 attempt->pc);
    *once = attempt->returned ? DONE : 0;
}

int once_call(pthread_once_t *once, void (*routine)(void), uintptr_t pc)
{
    engine_wait((struct wait_condition){(uint32_t *)once, RUNNING, false}, EVENT_READ_LOCK, pc);
    trace_access(*once ? EVENT_READ_LOCK : EVENT_LOCK,
                 EVENT_ACQUIRES | (*once ? EVENT_MOMENTARY : 0), once, sizeof *once, pc);
    if (*once)
        return 0;
    *once = RUNNING;
    __attribute__((cleanup(end_attempt))) struct attempt attempt = {once, pc, false};
    SUBJECTS(routine)();
    attempt.returned = true;
    return 0;
}

static int model_once(pthread_once_t *once, void (*routine)(void))
{
    return once_call(once, routine, CALLER_PC);
}

const struct binding once_bindings[] = {BIND(pthread_once, model_once), {0}};
