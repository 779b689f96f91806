#include "cluster/windows.h"

#include <string.h>

/* Operations on locks conflict with each other by design. They count only against a plain write,
 * as when the lock is freed. */
static bool contend(const struct annotated_trace *trace, int a, int b)
{
    const struct event *first = &trace_event(trace, a)->event,
                       *second = &trace_event(trace, b)->event;
    if (first->thread == second->thread || !events_conflict(first, second))
        return false;
    if (trace->annotations[a].action != LOCK_NONE || trace->annotations[b].action != LOCK_NONE ||
        trace->annotations[a].contends || trace->annotations[b].contends ||
        first->kind == EVENT_TRY_FAILED || second->kind == EVENT_TRY_FAILED)
        return events_race(first, second);
    bool queues = first->kind >= EVENT_WAIT && second->kind >= EVENT_WAIT;
    return !queues ||
           (first->kind != second->kind && first->kind <= EVENT_SIGNAL &&
            second->kind <= EVENT_SIGNAL) ||
           !(first->address & TRACE_ABSTRACT || first->kind <= EVENT_SIGNAL);
}

/* Returns the call's next event on the same address, or NO_EVENT. */
static int next_use(const struct annotated_trace *trace, int index)
{
    int at = trace->annotations[index].next;
    while (at != NO_EVENT &&
           !events_overlap(&trace_event(trace, at)->event, &trace_event(trace, index)->event))
        at = trace->annotations[at].next;
    return at;
}

/* Returns the first event of another thread that conflicts with this one before its call uses the
 * address again, or NO_EVENT. */
static int find_intrusion(const struct annotated_trace *trace, int index)
{
    int again = next_use(trace, index), end = again == NO_EVENT ? trace_length(trace) : again;
    for (int i = index + 1; i < end; i++)
        if (contend(trace, index, i))
            return i;
    return NO_EVENT;
}

/* Returns the last event of another thread that conflicts with this one before it, or NO_EVENT. */
static int find_predecessor(const struct annotated_trace *trace, int index)
{
    int at = index - 1;
    while (at >= 0 && !contend(trace, at, index))
        at--;
    return at;
}

/* Returns the event at which the call sees that its read is out of date and tries again: the same
 * read once more, or a compare-and-swap that fails. Returns NO_EVENT if there is none. */
static int find_retry(const struct annotated_trace *trace, int index)
{
    if (event_writes(trace_kind(trace, index)))
        return NO_EVENT;
    int intrusion = find_intrusion(trace, index);
    for (int at = intrusion == NO_EVENT ? NO_EVENT : next_use(trace, index);
         at != NO_EVENT && !event_writes(trace_kind(trace, at)); at = next_use(trace, at))
        if ((trace_kind(trace, at) == EVENT_LOAD &&
             trace_event(trace, at)->event.flags & EVENT_LOCKED) ||
            trace_same_place(trace, index, at))
            return at;
    return NO_EVENT;
}

/* Returns the write with which the call overwrites a change that it has not read, or NO_EVENT. An
 * update that reads again counts too, since the decision to make it is older. */
static int find_overwrite(const struct annotated_trace *trace, int read)
{
    int at = next_use(trace, read);
    while (at != NO_EVENT && !event_writes(trace_kind(trace, at)))
        at = next_use(trace, at);
    return at != NO_EVENT && trace_kind(trace, at) != EVENT_FREE &&
                   trace_event(trace, at)->stack >= 0
               ? at
               : NO_EVENT;
}

/* A call that fails, or that is cut off, need not meet the other thread a second time. */
static bool ends_unfinished(const struct annotated_trace *trace, int index)
{
    const struct traced_event *event = trace_event(trace, index);
    return trace->annotations[index].next == NO_EVENT &&
           (event->call == NO_CALL ? event->resumes || index == trace->raw->fatal_event
                                   : trace_call_state(trace, event->call) != CALL_RETURNED);
}

/* `predecessors` has the answer of find_predecessor for each event that has a stack snapshot. */
static bool close_window(const struct annotated_trace *trace, const int *predecessors,
                         struct window *window)
{
    const struct event *opening = &trace_event(trace, window->opens)->event;
    bool frees = trace_kind(trace, window->intrudes) == EVENT_FREE;
    bool reads = !event_writes(opening->kind);
    int last = NO_EVENT;
    window->closes = reads && !frees ? find_overwrite(trace, window->opens) : NO_EVENT;
    window->kind = window->closes != NO_EVENT ? WINDOW_LOST_UPDATE
                   : frees                    ? WINDOW_FREED
                   : reads                    ? WINDOW_STALE_READ
                                              : WINDOW_EXPOSED;
    for (int at = window->opens; at != NO_EVENT && window->closes == NO_EVENT;
         at = trace->annotations[at].next) {
        last = at > window->intrudes && trace_event(trace, at)->stack >= 0 ? at : last;
        if ((last == at && predecessors[at] > window->opens) || ends_unfinished(trace, at))
            window->closes = last;
    }
    for (int at = window->opens; at != NO_EVENT && window->closes == NO_EVENT;
         at = trace->annotations[at].next) {
        window->kind = WINDOW_ONE_WAY;
        window->closes = at > window->intrudes && trace_event(trace, at)->resumes ? at : NO_EVENT;
    }
    if (window->closes == NO_EVENT)
        return false;
    window->precedes =
        predecessors[window->closes] > window->opens ? predecessors[window->closes] : NO_EVENT;
    window->pause = window->opens;
    while (window->pause < window->closes && !trace_event(trace, window->pause)->pauses)
        window->pause = trace->annotations[window->pause].next;
    window->pause = window->pause < window->closes ? window->pause : NO_EVENT;
    return true;
}

/* Of two windows that are otherwise alike, the later may be an effect of the earlier. At one
 * preemption, the narrower is nearer to the cause. */
static int compare_windows(const void *a, const void *b)
{
    const struct window *first = a, *second = b;
    if (first->kind != second->kind && MAX(first->kind, second->kind) >= WINDOW_RETRIED)
        return (int)first->kind - (int)second->kind;
    if (window_preempted(first) != window_preempted(second))
        return window_preempted(first) ? -1 : 1;
    if (first->kind != second->kind)
        return (int)first->kind - (int)second->kind;
    return first->pause != second->pause ? first->pause - second->pause
                                         : second->opens - first->opens;
}

GArray *windows_find(const struct annotated_trace *trace)
{
    GArray *windows = g_array_new(false, false, sizeof(struct window));
    g_autofree int *predecessors = g_new(int, (size_t)trace_length(trace) + 1);
    /* A retry discards all that its thread has read from the first read until then. */
    int retries[MAX_THREADS];
    memset(retries, NO_EVENT, sizeof retries);
    for (int i = 0; i < trace_length(trace); i++)
        predecessors[i] = trace_event(trace, i)->stack >= 0 ? find_predecessor(trace, i) : NO_EVENT;
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->stack < 0)
            continue;
        struct window window = {.opens = i, .intrudes = find_intrusion(trace, i)};
        int *retry = &retries[event->event.thread % MAX_THREADS];
        *retry = MAX(*retry, find_retry(trace, i));
        if (window.intrudes == NO_EVENT || !close_window(trace, predecessors, &window))
            continue;
        if (*retry > window.intrudes && !event_writes(event->event.kind) &&
            (window.closes >= *retry || window.kind != WINDOW_LOST_UPDATE))
            window.kind = WINDOW_RETRIED;
        g_array_append_val(windows, window);
    }
    g_array_sort(windows, compare_windows);
    return windows;
}
