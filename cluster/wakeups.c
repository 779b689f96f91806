#include "cluster/wakeups.h"

#include "base/bits.h"

/* Returns the first event of the check that ends in a wait. A condition variable that is built on a
 * futex lets go of the lock in between. */
static int start_of_check(const struct annotated_trace *trace, int wait)
{
    struct stretch stretch = locks_stretch(trace, wait);
    bool unlocks_first = stretch.start != NO_EVENT &&
                         trace->annotations[stretch.start].action == LOCK_GIVES &&
                         trace_kind(trace, stretch.start) != EVENT_UNLOCK;
    return unlocks_first ? locks_stretch(trace, stretch.start).first : stretch.first;
}

/* Whether a thread reads the event's address in the check that ends with its wait. */
static bool is_awaited(const struct annotated_trace *trace, int wait, int index)
{
    for (int at = start_of_check(trace, wait); at < wait; at = trace->annotations[at].next)
        if (!event_writes(trace_kind(trace, at)) &&
            events_conflict(&trace_event(trace, at)->event, &trace_event(trace, index)->event))
            return true;
    return false;
}

static void add_waker(struct suspects *suspects, int wait, int index)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct call_path *path = trace_path(trace, index);
    int take = trace->annotations[index].holder;
    suspects_add_frame(suspects, path,
                       take == NO_EVENT ? path->depth
                                        : paths_common_depth(path, trace_path(trace, take)),
                       trace_event(trace, wait), index);
}

void wakeups_blame_missed(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (unsigned thread = 0; thread < MAX_THREADS && trace->raw->kind == KIND_HANG; thread++) {
        int wait = trace->raw->waits[thread].waits ? trace_length(trace) - 1 : NO_EVENT;
        while (wait >= 0 && (trace_event(trace, wait)->event.thread != thread ||
                             trace_kind(trace, wait) != EVENT_WAIT))
            wait--;
        for (int i = trace_length(trace) - 1; wait >= 0 && i > wait; i--)
            if (trace_kind(trace, i) == EVENT_SIGNAL &&
                trace_event(trace, i)->event.address == trace_event(trace, wait)->event.address)
                add_waker(suspects, wait, i);
        for (int i = trace_length(trace) - 1; wait >= 0 && i > wait; i--)
            if (trace_is_data(trace, i) && is_awaited(trace, wait, i))
                add_waker(suspects, wait, i);
    }
}

void wakeups_blame_callee(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    if (!suspects->windows->len || trace->raw->race_count)
        return;
    const struct window *window = &g_array_index(suspects->windows, struct window, 0);
    wakeups_blame_missed(suspects);
    const struct suspect *waker = (const struct suspect *)suspects->list->data;
    if (suspects->list->len &&
        (locks_stretch(trace, waker->opens).first != locks_stretch(trace, window->closes).first ||
         waker->depth <= suspects_spanning_depth(trace, window->opens, window->closes)))
        g_array_set_size(suspects->list, 0);
}

/* Returns the read with which the call goes on to poll what the event has written, if nothing
 * changes that again, or NO_EVENT. */
static int find_endless_poll(const struct annotated_trace *trace, int write)
{
    const struct traced_event *writing = trace_event(trace, write);
    int poll = NO_EVENT;
    bool again = false;
    for (int i = write + 1; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (!events_overlap(&event->event, &writing->event))
            continue;
        if (event_writes(event->event.kind) && event->after != writing->after)
            return NO_EVENT;
        if (event->event.thread != writing->event.thread || event->call != writing->call)
            continue;
        again |= poll != NO_EVENT;
        poll = poll == NO_EVENT ? i : poll;
    }
    return again && trace_call_state(trace, writing->call) != CALL_RETURNED ? poll : NO_EVENT;
}

void wakeups_blame_erased(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (int i = 0; i < trace_length(trace) && trace_is_blocking(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (!trace_is_data(trace, i) || event->stack < 0 || event->after == event->event.value ||
            (event->event.kind != EVENT_WRITE && event->event.kind != EVENT_STORE))
            continue;
        int erased = trace_write_before(trace, i), poll = find_endless_poll(trace, i);
        if (poll == NO_EVENT || erased == NO_EVENT ||
            trace_event(trace, erased)->event.thread == event->event.thread)
            continue;
        int read = trace->annotations[i].previous;
        while (read != NO_EVENT && !events_overlap(&trace_event(trace, read)->event, &event->event))
            read = trace->annotations[read].previous;
        if (read == NO_EVENT || event->call == NO_CALL)
            suspects_add_frame(suspects, trace_path(trace, i),
                               suspects_spanning_depth(trace, i, poll), event, i);
    }
}

/* Whether the call goes round a loop after its wait, and reads again what it read before. */
static bool checks_again(const struct annotated_trace *trace, int wait, int relock)
{
    for (int after = relock; after != NO_EVENT; after = trace->annotations[after].next)
        for (int at = locks_stretch(trace, wait).first; at < wait; at = trace->annotations[at].next)
            if (!trace_event(trace, at)->on_stack && trace_same_place(trace, at, after) &&
                !trace_same_place(trace, at, wait))
                return true;
    return false;
}

void wakeups_blame_unchecked(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (int i = 0; i < trace_length(trace) && has_bit(trace->raw->faults, FAULT_SPURIOUS_WAKEUP);
         i++) {
        int unlock = trace_kind(trace, i) == EVENT_WAIT ? locks_stretch(trace, i).end : NO_EVENT;
        int relock = unlock == NO_EVENT ? NO_EVENT : trace->annotations[unlock].next;
        if (relock != NO_EVENT && trace_kind(trace, relock) == EVENT_LOCK &&
            !checks_again(trace, i, relock))
            suspects_add_span(suspects, i, relock);
    }
}
