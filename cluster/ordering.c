#include "cluster/ordering.h"

void ordering_blame_stale(struct suspects *suspects)
{
    const struct failure_trace *raw = suspects->trace->raw;
    if (!trace_needs_order(suspects->trace))
        return;
    for (uint32_t i = 0; i < raw->advice.count; i++)
        suspects_add_ordering(suspects, (int)raw->advice.changes[i].event);
    unsigned advised = suspects->list->len;
    for (uint32_t i = 0; i < raw->stale_count; i++) {
        suspects_add_ordering(suspects, (int)raw->stale[i].event);
        suspects_add_ordering(suspects, (int)raw->stale[i].newer);
    }
    if (!advised)
        suspects_mark_common(suspects);
}

/* Whether the event has the order, by itself or by a fence of its thread between `from` and `to`.
 */
static bool has_order(const struct annotated_trace *trace, int index, unsigned order, int from,
                      int to)
{
    for (int at = from; at <= to; at++)
        if ((at == index || trace_kind(trace, at) == EVENT_FENCE) &&
            trace_event(trace, at)->event.flags & order &&
            trace_event(trace, at)->event.thread == trace_event(trace, index)->event.thread)
            return true;
    return false;
}

static bool is_atomic_of(const struct annotated_trace *trace, int index, int other)
{
    const struct event *event = &trace_event(trace, index)->event;
    return event->kind >= EVENT_LOAD && event->kind <= EVENT_UPDATE &&
           !(event->flags & EVENT_MACHINE) &&
           event->thread == trace_event(trace, other)->event.thread;
}

/* Suspects each atomic store and load that pass a value between the two accesses of a lone race, if
 * `missing` of the two lack their half of the order. */
static void add_missing_halves(struct suspects *suspects, unsigned missing)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct traced_race *race = trace_race(trace);
    if (trace->raw->kind != KIND_DATA_RACE || !race)
        return;
    int earlier = (int)race->earlier, later = (int)race->later;
    unsigned known = suspects->list->len;
    for (int load = later - 1; load > earlier; load--) {
        int store = is_atomic_of(trace, load, later) && trace_kind(trace, load) != EVENT_STORE
                        ? trace_write_before(trace, load)
                        : NO_EVENT;
        if (store <= earlier || !is_atomic_of(trace, store, earlier))
            continue;
        bool releases = has_order(trace, store, EVENT_RELEASES, earlier, store),
             acquires = has_order(trace, load, EVENT_ACQUIRES, load, later);
        if (!releases && 1U + !acquires == missing)
            suspects_add_ordering(suspects, store);
        if (!acquires && 1U + !releases == missing)
            suspects_add_ordering(suspects, load);
    }
    for (unsigned i = known; i < suspects->list->len; i++)
        g_array_index(suspects->list, struct suspect, i).stale = true;
}

void ordering_blame_half(struct suspects *suspects)
{
    add_missing_halves(suspects, 1);
}

void ordering_blame_relaxed(struct suspects *suspects)
{
    add_missing_halves(suspects, 2);
}
