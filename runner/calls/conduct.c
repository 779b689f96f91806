#include "runner/calls/conduct.h"

#include "runner/fiber/engine.h"

enum { RETRY_WINDOW = 256 }; /* the call's last events among which a retry is looked for */

/* Steps back to the call's previous visible event. Start with the trace's visible_count in `at`. */
static const struct event *previous_event(uint32_t *at)
{
    const struct trace *trace = &runtime.execution.trace;
    int call = execution_current_call(&runtime.execution, runtime.log.thread);
    uint32_t first = call == NO_CALL || trace->truncated ? 0 : runtime.execution.first_events[call];
    while (*at && trace->visible[--*at] >= first)
        if (trace->events[trace->visible[*at]].thread == runtime.log.thread)
            return &trace->events[trace->visible[*at]];
    return NULL;
}

static bool unlocks(const struct event *event)
{
    return event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK;
}

static bool locks(const struct event *event)
{
    return event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK;
}

bool conduct_has_let_go(void)
{
    uint32_t at = runtime.execution.trace.visible_count;
    for (const struct event *event; (event = previous_event(&at));) {
        if (locks(event) || unlocks(event))
            return unlocks(event);
        if ((event->kind == EVENT_STORE || event->kind == EVENT_UPDATE) &&
            !(event->address & TRACE_ABSTRACT))
            return event->value && !trace_peek(event->address, event->size);
    }
    return false;
}

bool conduct_has_retried(void)
{
    const struct event *later[RETRY_WINDOW];
    uint32_t at = runtime.execution.trace.visible_count, count = 0;
    for (const struct event *event; count < RETRY_WINDOW && (event = previous_event(&at));) {
        if (event->kind != EVENT_LOAD && event->kind != EVENT_UPDATE)
            continue;
        for (uint32_t i = 0; i < count; i++)
            if (later[i]->pc == event->pc && later[i]->address == event->address &&
                (later[i]->value != event->value || later[i]->kind != event->kind))
                return true;
        later[count++] = event;
    }
    return false;
}

/* The trace's last event may be the failing unlock itself. */
_Noreturn void conduct_fail_unlock(const void *lock, const char *what, const char *holder)
{
    uint32_t at = runtime.execution.trace.visible_count;
    const struct event *event;
    while ((event = previous_event(&at)) &&
           !(unlocks(event) && event->address == (uintptr_t)lock && event + 1 != runtime.log.next))
        continue;
    runtime.execution.history.unlocked_twice = event;
    if (!event)
        engine_fail(KIND_LOCK_MISUSE, "unlocks %s that %s", what, holder);
    runtime.execution.first_unlock = (uint32_t)(event - runtime.execution.trace.events);
    engine_fail(KIND_LOCK_MISUSE, "unlocks %s twice", what);
}
