/* pthread_once: a lock that the first caller holds while it runs the routine. */
#include "runner/threads/once.h"

enum { RUNNING = 1, DONE = 2 };

int once_call(pthread_once_t *once, void (*routine)(void), uintptr_t pc)
{
    engine_wait((struct wait_condition){(uint32_t *)once, RUNNING, false}, EVENT_READ_LOCK, pc);
    trace_access(*once ? EVENT_READ_LOCK : EVENT_LOCK, EVENT_ACQUIRES, once, sizeof *once, pc);
    if (*once)
        return 0;
    *once = RUNNING;
    routine();
    trace_access(EVENT_UNLOCK, EVENT_RELEASES | engine_site(once, pc), once, sizeof *once, pc);
    *once = DONE;
    return 0;
}

static int model_once(pthread_once_t *once, void (*routine)(void))
{
    return once_call(once, routine, CALLER_PC);
}

const struct binding once_bindings[] = {BIND(pthread_once, model_once), {0}};
