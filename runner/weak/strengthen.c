#include "runner/weak/strengthen.h"

#include "runner/fiber/trace.h"

static const struct strengthening *current;

static unsigned added_flags(uintptr_t pc, bool fence)
{
    unsigned flags = 0;
    for (uint32_t i = 0; current && i < current->count; i++) {
        const struct order_change *change = &current->changes[i];
        if (change->adds_fence == fence && modules_decode(change->code) == pc)
            flags |= change->flags;
    }
    return flags;
}

void strengthen_event(struct event *event)
{
    event->flags |= (uint8_t)(added_flags(event->pc, false) & event_orders(event->kind));
}

/* A watcher sees each event, so the hooks need no test of their own. */
static void watch(const struct event *event, bool pending)
{
    if (!event || event_is_plain(event->kind))
        return;
    if (!pending)
        strengthen_event(runtime.log.next - 1);
    else if (added_flags(event->pc, true))
        trace_abstract(EVENT_FENCE, added_flags(event->pc, true), 0, 0);
}

void runner_strengthen(const struct strengthening *strengthening)
{
    current = strengthening;
    runtime.log.watcher = strengthening ? watch : NULL;
}
