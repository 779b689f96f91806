#include "runner/execution.h"

#include "base/bits.h"

int execution_call_at(const struct execution *execution, uint32_t event)
{
    unsigned thread = execution->trace.events[event].thread;
    int found = NO_CALL;
    FOR_EACH_BIT (call, thread <= MAX_TEST_THREADS ? execution->thread_calls[thread] : 0)
        if (execution->history.outcome.results[call].state != CALL_NOT_STARTED &&
            execution->first_events[call] <= event)
            found = (int)call;
    return found;
}

static bool locks(const struct event *event)
{
    return event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK;
}

static bool unlocks(const struct event *event)
{
    return event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK;
}

/* Of several holders, it prefers one that is not the waiting thread itself. */
int execution_lock_holder(const struct execution *execution, unsigned thread)
{
    const struct trace *trace = &execution->trace;
    const struct event *wanted = &execution->pending[thread];
    if (!has_bit(execution->blocked_threads, thread) || !locks(wanted))
        return -1;
    int held[MAX_THREADS] = {0}, holder = -1;
    for (uint32_t i = 0; i < trace->visible_count; i++) {
        const struct event *event = &trace->events[trace->visible[i]];
        if (event->address == wanted->address)
            held[event->thread] += locks(event) - unlocks(event);
    }
    for (int id = 0; id < MAX_THREADS; id++)
        if (held[id] > 0 && (holder < 0 || holder == (int)thread))
            holder = id;
    return holder;
}
