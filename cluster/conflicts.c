#include "cluster/conflicts.h"

static bool locks_its_block(const struct annotated_trace *trace, int index)
{
    for (int take = trace->annotations[index].holder; take != NO_EVENT;
         take = trace->annotations[take].holder)
        if (trace_event(trace, take)->block == trace_event(trace, index)->block)
            return true;
    return false;
}

/* Returns more than 0 if `a` is better protected than `b`, and less if it is worse. Under two
 * different locks, the right one is that in the same object as the data, or else the writer's. */
static int compare_protection(const struct annotated_trace *trace, int a, int b)
{
    enum protection first = locks_protection(trace, a), second = locks_protection(trace, b);
    if (first != PROTECTION_EXCLUSIVE || second != PROTECTION_EXCLUSIVE)
        return (int)first - (int)second;
    int order = locks_its_block(trace, a) - locks_its_block(trace, b);
    return order ? order : event_writes(trace_kind(trace, a)) - event_writes(trace_kind(trace, b));
}

/* Whether the user of a block holds a lock that lies outside it, and which the call that frees it
 * has not taken for writing. That call then cannot have made sure that there is no user. */
static bool frees_past_lock(const struct annotated_trace *trace, int freer, int user)
{
    int take = trace->annotations[user].holder;
    if (take == NO_EVENT || locks_its_block(trace, user))
        return false;
    for (int at = freer; at != NO_EVENT; at = trace->annotations[at].previous)
        if (trace->annotations[at].action == LOCK_TAKES &&
            trace_holds(trace, user, trace_event(trace, at)->event.address))
            return false;
    return true;
}

/* Whether the event frees its block, or takes it apart just before that. A thread does so when it
 * takes itself for the last user, so the one that still uses the block is to blame. */
static bool tears_down(const struct annotated_trace *trace, int index, int user)
{
    for (int at = index; at != NO_EVENT && trace->annotations[at].action == LOCK_NONE;
         at = trace->annotations[at].next)
        if (trace_kind(trace, at) == EVENT_FREE &&
            trace_event(trace, at)->block == trace_event(trace, index)->block)
            return !frees_past_lock(trace, index, user);
    return false;
}

/* Which of two conflicting events lacks the protection. */
enum side { SIDE_NEITHER, SIDE_OWN, SIDE_OTHER };

/* `own` is an end of the window. */
static enum side weaker_side(const struct annotated_trace *trace, const struct window *window,
                             int own, int other)
{
    if (other == NO_EVENT || locks_exclude(trace, own, other))
        return SIDE_NEITHER;
    bool races = locks_race(trace, MIN(own, other), MAX(own, other));
    if (compare_protection(trace, own, other) > 0 &&
        (locks_span(trace, window->opens, window->closes) ||
         (races && !tears_down(trace, other, own))))
        return SIDE_OTHER;
    return races ? SIDE_OWN : SIDE_NEITHER;
}

/* Whether the window starts with the atomic load of a pointer, outside any lock. */
static bool loads_pointer(const struct annotated_trace *trace, const struct window *window)
{
    return trace_kind(trace, window->opens) == EVENT_LOAD &&
           !locks_is_plain(trace, window->opens) &&
           trace->annotations[window->opens].holder == NO_EVENT &&
           trace_name(trace, trace_event(trace, window->opens)).is_pointer;
}

/* Whether the call uses what that pointer points to in the window, and another thread frees it
 * there. */
static bool loses_pointee(const struct annotated_trace *trace, const struct window *window)
{
    const struct traced_event *load = trace_event(trace, window->opens);
    bool used = false, freed = false;
    for (int i = window->opens + 1; i <= window->closes; i++) {
        const struct traced_event *event = trace_event(trace, i);
        bool own = event->event.thread == load->event.thread;
        used |= own && event->block == load->after;
        freed |= !own && event->event.kind == EVENT_FREE && event->event.address == load->after;
    }
    return used && freed;
}

/* Whether an update finds the value that its call loaded, though others have changed it between. */
static bool is_aba(const struct annotated_trace *trace, const struct window *window)
{
    const struct traced_event *load = trace_event(trace, window->opens);
    return window->kind == WINDOW_LOST_UPDATE &&
           trace_kind(trace, window->closes) == EVENT_UPDATE &&
           trace_event(trace, window->closes)->event.value == load->after &&
           trace_event(trace, window->intrudes)->after != load->after;
}

/* A call that holds its lock is a victim of the one that ignores the lock. Otherwise the window is
 * the cause, though the other thread may have the one that matters if it too takes several steps.
 */
void conflicts_add_window(struct suspects *suspects, const struct window *window)
{
    const struct annotated_trace *trace = suspects->trace;
    int intrudes = window->intrudes, precedes = window->precedes;
    enum side opening = weaker_side(trace, window, window->opens, intrudes),
              closing = weaker_side(trace, window, window->closes, precedes);
    suspects->strength = window->kind;
    if (opening == SIDE_OTHER || (opening == SIDE_NEITHER && closing == SIDE_OTHER &&
                                  locks_span(trace, window->opens, window->closes)))
        suspects_add_access(suspects, opening == SIDE_OTHER ? intrudes : precedes);
    if (loads_pointer(trace, window) && loses_pointee(trace, window)) {
        suspects_add_pointee(suspects, window->opens, window->closes);
        return;
    }
    if (is_aba(trace, window))
        suspects_add_update(suspects, window->opens, window->closes);
    suspects_add_span(suspects, window->opens, window->closes);
    if (is_aba(trace, window) && loads_pointer(trace, window))
        suspects_add_pointee(suspects, window->opens, window->closes);
    if (opening == SIDE_OWN)
        suspects_add_access(suspects, window->opens);
    if (closing != SIDE_NEITHER)
        suspects_add_access(suspects, closing == SIDE_OWN ? window->closes : precedes);
    if (opening == SIDE_OWN &&
        locks_protection(trace, intrudes) == locks_protection(trace, window->opens))
        suspects_add_access(suspects, intrudes);
    if (window->kind != WINDOW_LOST_UPDATE && precedes != NO_EVENT && precedes != intrudes &&
        !tears_down(trace, precedes, window->closes) &&
        trace_event(trace, precedes)->event.thread == trace_event(trace, intrudes)->event.thread &&
        trace_event(trace, precedes)->call == trace_event(trace, intrudes)->call &&
        !locks_span(trace, MIN(intrudes, precedes), MAX(intrudes, precedes)))
        suspects_add_span(suspects, MIN(intrudes, precedes), MAX(intrudes, precedes));
}

/* With equal protection the writer is suspected first. */
void conflicts_add_race(struct suspects *suspects, const struct traced_race *race)
{
    const struct annotated_trace *trace = suspects->trace;
    int first = (int)race->earlier, second = (int)race->later;
    int freeing = tears_down(trace, first, second) - tears_down(trace, second, first);
    int order = freeing ? freeing : compare_protection(trace, first, second);
    bool second_first = order ? order > 0 : !event_writes(trace_kind(trace, first));
    suspects_add_access(suspects, second_first ? second : first);
    if (freeing || locks_protection(trace, first) == locks_protection(trace, second))
        suspects_add_access(suspects, second_first ? first : second);
}

bool conflicts_ignore_lock(const struct annotated_trace *trace, const struct window *window)
{
    return locks_span(trace, window->opens, window->closes) &&
           weaker_side(trace, window, window->opens, window->intrudes) == SIDE_OTHER &&
           locks_race(trace, window->opens, window->intrudes);
}
