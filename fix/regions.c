/* A region that runs atomically rules out each schedule that has a preemption inside it. So the
 * regions are a hitting set of the failing schedules. They grow greedily, by how many schedules
 * each step rules out. */
#include "fix/regions.h"

/* The lines around one preemption of a schedule. Making them atomic would rule the schedule out. */
struct window {
    struct region region;
    unsigned trace; /* the index of the schedule */
    unsigned depth; /* of the function in the stack */
};

static unsigned size_of(const struct region *region)
{
    return region->last_line - region->first.line + 1;
}

static bool holds(const struct region *outer, const struct region *inner)
{
    return outer->first.function == inner->first.function &&
           outer->first.line <= inner->first.line && inner->last_line <= outer->last_line;
}

static struct region span(struct region a, const struct region *b)
{
    a.first.line = MIN(a.first.line, b->first.line);
    a.last_line = MAX(a.last_line, b->last_line);
    a.lock = a.lock ? a.lock : b->lock;
    return a;
}

/* Inside a wrapper, a lock has a name that says little, so this adds where its section starts. */
static const char *lock_around(const struct annotated_trace *trace, int take, int access)
{
    const char *name = trace_name(trace, trace_event(trace, take)).shown;
    const struct call_path *path = trace_path(trace, take);
    unsigned depth = MAX(paths_common_depth(path, trace_path(trace, access)), 1);
    return name && path->depth
               ? intern_printf("%s, taken at %s", name, location_text(path->frames[depth - 1]))
               : name;
}

static const char *guard_of(const GPtrArray *traces, const struct traced_event *access)
{
    FOR_EACH (const struct annotated_trace, trace, traces) {
        for (int i = 0; i < trace_length(trace); i++) {
            int take = trace->annotations[i].holder;
            if (take != NO_EVENT && trace_event(trace, i)->event.address == access->event.address)
                return lock_around(trace, take, i);
        }
    }
    return NULL;
}

static bool is_bare(const struct annotated_trace *trace, int index)
{
    return trace->annotations[index].holder == NO_EVENT &&
           trace->annotations[index].action == LOCK_NONE;
}

/* Adds a window for each function on the stack that spans both events, from the outermost inwards.
 * It stops at a function that others call with a lock held, because there the caller lacks the
 * lock. */
static void add_windows(GArray *windows, const GPtrArray *traces,
                        const struct discipline *discipline, unsigned number, int from, int to)
{
    const struct annotated_trace *trace = traces->pdata[number];
    const struct call_path *a = trace_path(trace, from), *b = trace_path(trace, to);
    const char *lock = NULL;
    for (int at = to; at >= from && !lock; at = trace->annotations[at].previous)
        lock = trace->annotations[at].action == LOCK_NONE
                   ? guard_of(traces, trace_event(trace, at))
                   : trace_name(trace, trace_event(trace, at)).shown;
    for (unsigned level = 0; level < paths_common_depth(a, b); level++) {
        struct location first = a->frames[level], last = b->frames[level];
        struct window window = {
            span((struct region){first, first.line, lock}, &(struct region){last, last.line, NULL}),
            number, level};
        if (level && is_bare(trace, from) && is_bare(trace, to) &&
            g_hash_table_contains(discipline->helpers, first.function))
            return;
        if (first.line && !(level && g_hash_table_contains(discipline->wrappers, first.function)))
            g_array_append_val(windows, window);
    }
}

/* A thread that is preempted under a lock is already as atomic as it can be. The window is then in
 * the thread that meanwhile accesses shared data without that lock, unless the lock came too late.
 */
static bool add_intrusion(GArray *windows, const GPtrArray *traces,
                          const struct discipline *discipline, unsigned number, int pause,
                          int resume)
{
    const struct annotated_trace *trace = traces->pdata[number];
    int take = resume < trace_length(trace) ? trace->annotations[resume].holder : NO_EVENT;
    int first = NO_EVENT, last = NO_EVENT;
    if (take != NO_EVENT &&
        cause_lies_in(trace, discipline, trace_event(trace, pause)->event.thread))
        return false;
    for (int i = pause + 1; take != NO_EVENT && i < resume; i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (trace_is_data(trace, i) && event->stack >= 0 &&
            !trace_holds(trace, i, trace_event(trace, take)->event.address) &&
            (first == NO_EVENT || trace_event(trace, first)->call == event->call)) {
            first = first == NO_EVENT ? i : first;
            last = i;
        }
    }
    if (first != NO_EVENT)
        add_windows(windows, traces, discipline, number, first, last);
    return first != NO_EVENT;
}

/* A wait cannot be made atomic, because the thread that would end it could not run. */
static void find_windows(GArray *windows, const GPtrArray *traces,
                         const struct discipline *discipline, unsigned number)
{
    const struct annotated_trace *trace = traces->pdata[number];
    for (int pause = 0; pause < trace_length(trace); pause++) {
        const struct traced_event *event = trace_event(trace, pause);
        int resume = pause + 1;
        if (!event->pauses)
            continue;
        while (resume < trace_length(trace) &&
               trace_event(trace, resume)->event.thread != event->event.thread)
            resume++;
        if (resume < trace_length(trace) && trace_event(trace, resume)->call == event->call &&
            trace_event(trace, resume)->event.kind != EVENT_TAKE &&
            !add_intrusion(windows, traces, discipline, number, pause, resume))
            add_windows(windows, traces, discipline, number, pause, resume);
    }
}

static unsigned count_removed(const GArray *windows, const GArray *list)
{
    unsigned count = 0, last = UINT_MAX;
    for (const struct window *window = (struct window *)windows->data;
         window < (struct window *)windows->data + windows->len; window++) {
        for (unsigned i = 0; i < list->len && last != window->trace; i++) {
            if (holds(&g_array_index(list, struct region, i), &window->region)) {
                last = window->trace;
                count++;
            }
        }
    }
    return count;
}

/* Returns a copy of the list that also covers the window. Each function has at most one region. */
static GArray *with_window(GArray *list, const struct window *window)
{
    GArray *more = g_array_copy(list);
    for (unsigned i = 0; i < more->len; i++) {
        struct region *region = &g_array_index(more, struct region, i);
        if (region->first.function == window->region.first.function) {
            *region = span(*region, &window->region);
            return more;
        }
    }
    return g_array_append_val(more, window->region);
}

/* Adds the window that rules out the most schedules. Ties go to the innermost function, and then to
 * the fewest lines. Returns false when no window helps. */
static bool grow(struct regions *regions, const GArray *windows)
{
    const struct window *best = NULL;
    unsigned most = regions->removed;
    for (const struct window *window = (struct window *)windows->data;
         window < (struct window *)windows->data + windows->len; window++) {
        g_autoptr(GArray) tried = with_window(regions->list, window);
        unsigned removed = count_removed(windows, tried);
        bool tighter = best && (window->depth != best->depth
                                    ? window->depth > best->depth
                                    : size_of(&window->region) < size_of(&best->region));
        if (removed > most || (removed == most && tighter)) {
            best = window;
            most = removed;
        }
    }
    if (!best)
        return false;
    g_autoptr(GArray) before = regions->list;
    regions->list = with_window(before, best);
    regions->removed = most;
    return true;
}

static void drop_needless(struct regions *regions, const GArray *windows)
{
    for (unsigned i = regions->list->len; i-- > 0;) {
        g_autoptr(GArray) fewer = g_array_remove_index(g_array_copy(regions->list), i);
        if (count_removed(windows, fewer) == regions->removed)
            g_array_remove_index(regions->list, i);
    }
}

/* A data race needs no preemption. Its region is each side that holds no lock, or both if they hold
 * different ones. */
static void add_race(struct regions *regions, const GPtrArray *traces,
                     const struct annotated_trace *trace)
{
    const struct traced_race *race = trace_race(trace);
    if (!race)
        return;
    const int sides[] = {(int)race->earlier, (int)race->later};
    for (unsigned i = 0; i < 2; i++) {
        const struct traced_event *event = trace_event(trace, sides[i]);
        struct location location = trace_locate(trace, event);
        if (!location.line || (!is_bare(trace, sides[i]) && is_bare(trace, sides[!i])))
            continue;
        g_autoptr(GArray) before = regions->list;
        regions->list = with_window(
            before, &(struct window){.region = {location, location.line, guard_of(traces, event)}});
    }
    regions->removed++;
}

struct regions regions_find(const GPtrArray *traces, enum kind kind)
{
    g_autoptr(GArray) windows = g_array_new(false, false, sizeof(struct window));
    struct regions regions = {g_array_new(false, false, sizeof(struct region)), traces->len, 0};
    if (kind == KIND_DATA_RACE) {
        FOR_EACH (const struct annotated_trace, trace, traces)
            add_race(&regions, traces, trace);
        return regions;
    }
    struct discipline *discipline = discipline_learn(traces);
    for (unsigned i = 0; i < traces->len; i++)
        find_windows(windows, traces, discipline, i);
    discipline_free(discipline);
    while (grow(&regions, windows))
        continue;
    drop_needless(&regions, windows);
    return regions;
}
