#include "runner/threads/interrupt.h"

#include "runner/memory/journal.h"

static struct interrupts states[MAX_THREADS];

const struct interrupts *interrupts_of(unsigned thread)
{
    return &states[thread];
}

struct interrupts *interrupts_edit(unsigned thread)
{
    JOURNAL(states[thread]);
    return &states[thread];
}

void interrupts_start(unsigned thread)
{
    *interrupts_edit(thread) = (struct interrupts){.blocked = states[runtime.log.thread].blocked};
}

static unsigned due(const struct interrupts *state)
{
    return (state->pending & ~state->blocked ? INTERRUPT_SIGNAL : 0U) |
           (state->is_cancelled && !state->defers_cancel ? INTERRUPT_CANCEL : 0U);
}

/* Returns the kinds that a thread acts on wherever it is. */
static unsigned acted_on_anywhere(const struct interrupts *state)
{
    return state->cancels_at_once ? INTERRUPT_ANY : INTERRUPT_SIGNAL;
}

void interrupt_request(unsigned id, uintptr_t pc)
{
    struct interrupts *state = interrupts_edit(id);
    struct thread *thread = &runtime.engine.threads[id];
    trace_access(EVENT_UPDATE, EVENT_RELEASES, &state->requests, sizeof state->requests, pc);
    state->requests++;
    unsigned kinds = due(state);
    if (!has_bit(runtime.engine.sets.live, id) || (thread->in_queue && thread->woken))
        return;
    if (thread->in_queue && (kinds & thread->accepts)) {
        thread->interrupted = true;
        queue_wake_among(thread_bit(id), 1, pc);
    } else if (thread->in_queue && (kinds & acted_on_anywhere(state))) {
        engine_unmodelled("interrupts a wait that duet cannot end, such as one at a barrier");
    } else if (!thread->in_queue && has_bit(runtime.engine.sets.waiting, id) &&
               (kinds & (thread->accepts | acted_on_anywhere(state)))) {
        thread->waits_again = true;
        runtime.engine.sets.waiting &= ~thread_bit(id);
    }
}

unsigned interrupt_look(uintptr_t pc)
{
    const struct interrupts *state = &states[runtime.log.thread];
    trace_access(EVENT_LOAD, EVENT_ACQUIRES, &state->requests, sizeof state->requests, pc);
    return due(state);
}

/* A handler may wait too, so none runs between joining a queue and leaving it. */
void interrupt_handle(uintptr_t pc)
{
    const struct thread *self = runtime.engine.current;
    if (self->in_queue)
        return;
    unsigned kinds = interrupt_look(pc);
    if (kinds & INTERRUPT_SIGNAL)
        signal_deliver(pc);
    if (kinds & (self->accepts | acted_on_anywhere(&states[self->id])) & INTERRUPT_CANCEL)
        cancel_if_due(pc);
}

bool interrupt_sleep(int64_t deadline, uintptr_t pc)
{
    if (interrupt_accept(INTERRUPT_ANY, pc))
        queue_sleep(deadline, pc);
    if (!interrupt_came())
        return true;
    cancel_point(pc);
    signal_deliver(pc);
    return false;
}
