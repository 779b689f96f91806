/* Each rule reads the locks and windows of a trace. The first that suspects anything decides. */
#include "cluster/cause.h"

#include "base/bits.h"
#include "cluster/conflicts.h"
#include "cluster/ordering.h"
#include "cluster/wakeups.h"

/* A long trace has many windows, of which only the likeliest are worth their time. */
enum { MAX_WINDOWS = 32 };

static const struct window *window_at(const GArray *windows, unsigned index)
{
    return &g_array_index(windows, struct window, index);
}

/* The cause is the innermost function that reaches both unlocks. */
static void double_unlock(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    int first = trace->raw->first_unlock;
    if (first == NO_EVENT)
        return;
    const struct call_path *path = trace_path(trace, first);
    suspects_add_frame(suspects, path,
                       paths_common_depth(path, trace_stack_path(trace, trace->raw->failing_stack)),
                       trace_event(trace, first), first);
}

/* Suspects the function that should have given back the lock: one that does so in other traces, or
 * else the outermost that works under the lock. */
static void add_keeper(struct suspects *suspects, int take)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct call_path *path = trace_path(trace, take);
    unsigned innermost = path->depth, depth = suspects_spanning_depth(trace, take, INT_MAX);
    while (innermost > 1 && g_hash_table_contains(suspects->discipline->wrappers,
                                                  path->frames[innermost - 1].function))
        innermost--;
    depth = MIN(depth, innermost);
    for (unsigned i = 0; i < innermost; i++)
        if (g_hash_table_contains(suspects->discipline->owners, path->frames[i].function))
            depth = i + 1;
    suspects_add_frame(suspects, path, depth, trace_event(trace, take), take);
    for (unsigned at = innermost; at; at--)
        suspects_add_frame(suspects, path, at, trace_event(trace, take), take);
}

/* A call has returned with a lock held. Whoever then waits for the lock is a victim. */
static void kept_lock(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    const struct failure_trace *raw = trace->raw;
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        const struct traced_wait *wait = &raw->waits[thread];
        int take = raw->kind == KIND_LOCK_MISUSE && raw->failing_thread < 0
                       ? locks_last_held(trace, thread, 0)
                   : wait->waits && wait->holder >= 0
                       ? locks_last_held(trace, (unsigned)wait->holder, wait->event.event.address)
                       : NO_EVENT;
        if (take != NO_EVENT &&
            trace_call_state(trace, trace_event(trace, take)->call) == CALL_RETURNED)
            add_keeper(suspects, take);
    }
}

static bool waits_in_cycle(const struct failure_trace *raw, unsigned thread)
{
    int at = (int)thread;
    for (unsigned steps = 0; steps < MAX_THREADS && at >= 0 && raw->waits[at].waits; steps++)
        if ((at = raw->waits[at].holder) == (int)thread)
            return true;
    return false;
}

/* Programs most often mean to take locks in the order of their addresses. Each compiler lays out
 * static variables in its own way, so those go by name. */
static bool descends(const struct annotated_trace *trace, const struct traced_event *held,
                     const struct traced_event *wanted)
{
    const char *first = trace_name(trace, held).variable,
               *second = trace_name(trace, wanted).variable;
    return first != second ? g_strcmp0(second, first) < 0
                           : wanted->event.address <= held->event.address;
}

/* Returns the event with which the thread took a lock that another in the cycle waits for. */
static int find_contested_take(const struct annotated_trace *trace, unsigned thread)
{
    int take = NO_EVENT;
    for (unsigned other = 0; other < MAX_THREADS && take == NO_EVENT; other++)
        if (trace->raw->waits[other].holder == (int)thread && waits_in_cycle(trace->raw, other))
            take = locks_last_held(trace, thread, trace->raw->waits[other].event.event.address);
    return take;
}

/* Suspects each function in which a thread of a cycle holds one lock and waits for another. */
static void lock_order(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (unsigned i = 0; i < 2 * MAX_THREADS; i++) {
        const struct traced_event *wanted = &trace->raw->waits[i % MAX_THREADS].event;
        int take = find_contested_take(trace, i % MAX_THREADS);
        if (take == NO_EVENT ||
            descends(trace, trace_event(trace, take), wanted) != (i < MAX_THREADS))
            continue;
        const struct call_path *path = trace_stack_path(trace, wanted->stack);
        suspects->strength = i < MAX_THREADS ? WINDOW_LOST_UPDATE : WINDOW_STALE_READ;
        suspects_add_frame(suspects, path, paths_common_depth(path, trace_path(trace, take)),
                           wanted, take);
    }
    suspects_mark_common(suspects);
}

/* Suspects the first window, and those that are about as likely. */
static void any_window(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    for (unsigned i = 0; i < windows->len; i++) {
        const struct window *best = window_at(windows, 0), *window = window_at(windows, i);
        bool special = best->kind == WINDOW_LOST_UPDATE || window->kind >= WINDOW_RETRIED;
        if (window_preempted(window) == window_preempted(best) &&
            (window->kind == best->kind || !special ||
             (window->pause < best->pause && window->kind < WINDOW_RETRIED)))
            conflicts_add_window(suspects, window);
    }
}

static int first_pause(const GArray *windows)
{
    int pause = INT_MAX;
    for (unsigned i = 0; i < windows->len; i++)
        if (window_preempted(window_at(windows, i)) && window_at(windows, i)->kind < WINDOW_RETRIED)
            pause = MIN(pause, window_at(windows, i)->pause);
    return pause;
}

/* A call is first preempted inside a critical section, and another thread uses its data anyway. */
static void ignored_lock(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    const struct annotated_trace *trace = suspects->trace;
    int pause = first_pause(windows);
    for (unsigned i = 0; i < windows->len; i++) {
        const struct window *window = window_at(windows, i);
        if (window_preempted(window) && window->pause == pause && window->kind < WINDOW_FREED &&
            conflicts_ignore_lock(trace, window))
            conflicts_add_window(suspects, window);
    }
}

/* Returns the last write of a critical section that has ended before the call pauses, if another
 * thread then reads it, or NO_EVENT. */
static int find_published_write(const struct annotated_trace *trace, int pause, int resume)
{
    for (int at = pause; at != NO_EVENT; at = trace->annotations[at].previous) {
        const struct event *event = &trace_event(trace, at)->event;
        if (!trace_is_data(trace, at) || !event_writes(event->kind) ||
            !trace_path(trace, at)->depth || trace->annotations[at].holder == NO_EVENT ||
            locks_span(trace, at, resume))
            continue;
        for (int other = pause + 1; other < resume; other++)
            if (!event_writes(trace_kind(trace, other)) &&
                events_conflict(event, &trace_event(trace, other)->event))
                return at;
    }
    return NO_EVENT;
}

/* A function gives up its call's claim on an object, and goes on to use it. All that the call read
 * while it had the claim is stale by then too, but its callers could not have helped that. */
static void early_release(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    if (!suspects->windows->len ||
        (trace->raw->kind != KIND_USE_AFTER_FREE && trace->raw->kind != KIND_LOCK_MISUSE))
        return;
    const struct window *window = window_at(suspects->windows, 0);
    int resume = window_preempted(window) ? trace->annotations[window->pause].next : NO_EVENT;
    int write = resume == NO_EVENT ? NO_EVENT : find_published_write(trace, window->pause, resume);
    if (write > locks_stretch(trace, window->opens).last &&
        suspects_spanning_depth(trace, write, resume) >
            suspects_spanning_depth(trace, window->opens, window->closes))
        suspects_add_span(suspects, write, resume);
}

static void preempted_window(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    if (windows->len && window_preempted(window_at(windows, 0)) &&
        window_at(windows, 0)->kind < WINDOW_RETRIED)
        any_window(suspects);
}

/* A race that needs a preemption may be only an effect of the window there. */
static void lone_race(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    const struct traced_race *race = trace_race(suspects->trace);
    if (suspects->trace->raw->kind != KIND_DATA_RACE || !race)
        return;
    conflicts_add_race(suspects, race);
    for (unsigned i = 0; i < windows->len; i++)
        if (window_preempted(window_at(windows, i)) &&
            window_at(windows, i)->intrudes <= (int)race->later)
            conflicts_add_window(suspects, window_at(windows, i));
}

static void add_call(struct suspects *suspects, uint32_t call)
{
    const struct annotated_trace *trace = suspects->trace;
    const char *function =
        g_intern_string(trace->api->functions[trace->test->calls[call].function].name);
    suspects_add(suspects,
                 (struct suspect){.field = g_intern_string(""),
                                  .location = debuginfo_function(trace->debuginfo, function),
                                  .opens = NO_EVENT,
                                  .closes = NO_EVENT});
}

/* The calls only retried or failed to take a lock, and gave results that a serial order gives. Then
 * the observer shows how they were scheduled, as a count of retries does. A function of statistics
 * may count waits too. */
static void telling_observer(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    const struct annotated_trace *trace = suspects->trace;
    uint32_t observer = test_length(trace->test) - 1;
    bool contended = trace->api->functions[trace->test->calls[observer].function].statistic;
    if (trace->raw->kind != KIND_WRONG_RESULT || !trace->raw->by_observer ||
        (windows->len && window_at(windows, 0)->kind < WINDOW_RETRIED))
        return;
    for (int i = 0; i < trace_length(trace); i++)
        contended |= trace_kind(trace, i) == EVENT_TRY_FAILED ||
                     (trace_kind(trace, i) == EVENT_LOAD &&
                      trace_event(trace, i)->event.flags & EVENT_LOCKED);
    if (contended)
        add_call(suspects, observer);
}

/* The destructor forgets work that it could have settled, whatever window left the work there. */
static void lost_work(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    if (trace->raw->kind == KIND_LEAK && trace->raw->abandons)
        add_call(suspects, trace->test->prefix + trace->test->concurrent - 1);
}

static void any_race(struct suspects *suspects)
{
    for (uint32_t i = 0; i < suspects->trace->raw->race_count; i++)
        conflicts_add_race(suspects, &suspects->trace->raw->races[i]);
}

static bool is_left_stuck(const struct annotated_trace *trace, const struct traced_event *event)
{
    return trace->raw->waits[event->event.thread % MAX_THREADS].waits ||
           (event->call != NO_CALL && trace_call_state(trace, event->call) != CALL_RETURNED);
}

/* Whether threads are left stuck, and none of them makes the event or meets it. When only an
 * observer hangs, none is. */
static bool is_apart_from_hang(const struct annotated_trace *trace, int index)
{
    bool stuck = false;
    for (int i = 0; trace_is_blocking(trace) && i < trace_length(trace); i++) {
        if (!is_left_stuck(trace, trace_event(trace, i)))
            continue;
        if (i == index ||
            events_conflict(&trace_event(trace, i)->event, &trace_event(trace, index)->event))
            return false;
        stuck = true;
    }
    return stuck && !trace->raw->by_observer;
}

/* The last resort suspects each place where a call stopped, and then each concurrent call: first
 * those whose results nothing explains. */
static void any_call(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (int i = 0; i < trace_length(trace); i++)
        if ((trace_event(trace, i)->resumes || trace_kind(trace, i) == EVENT_WAIT) &&
            trace->annotations[i].previous != NO_EVENT && !is_apart_from_hang(trace, i))
            suspects_add_span(suspects, trace->annotations[i].previous, i);
    FOR_EACH_BIT (call, trace->raw->unexplained)
        add_call(suspects, trace->test->prefix + call);
    for (uint32_t call = 0; call < trace->test->concurrent; call++)
        add_call(suspects, trace->test->prefix + call);
}

/* Whether the event races with the access of another thread that holds a lock. */
static bool intrudes_on_section(const struct annotated_trace *trace, int index)
{
    const struct event *event = &trace_event(trace, index)->event;
    for (int step = -1; step <= 1; step += 2) {
        int at = index + step;
        while (at >= 0 && at < trace_length(trace) &&
               (trace_event(trace, at)->event.thread == event->thread ||
                !events_conflict(event, &trace_event(trace, at)->event)))
            at += step;
        if (at >= 0 && at < trace_length(trace) && trace->annotations[at].holder != NO_EVENT &&
            locks_race(trace, MIN(at, index), MAX(at, index)))
            return true;
    }
    return false;
}

/* The lock of one object among many does not protect a static variable. */
static bool is_unprotected(const struct annotated_trace *trace, int index)
{
    int take = trace->annotations[index].holder;
    return locks_protection(trace, index) == PROTECTION_NONE ||
           (take != NO_EVENT && trace_event(trace, take)->block && locks_is_plain(trace, index) &&
            trace_name(trace, trace_event(trace, index)).variable);
}

/* A write that ignores the lock breaks what all holders of the lock rely on. They may then fail in
 * any way, far from that write. */
static void unlocked_write(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    int done[MAX_THREADS] = {0};
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        int *until = &done[event->event.thread % MAX_THREADS];
        if (i < *until || event->stack < 0 || !trace_is_data(trace, i) ||
            !event_writes(event->event.kind) || event->event.kind == EVENT_FREE ||
            !is_unprotected(trace, i) || !intrudes_on_section(trace, i))
            continue;
        suspects_add_access(suspects, i);
        *until = locks_stretch(trace, i).last + 1;
    }
}

/* The rules that need the plainest evidence come first. */
static const struct rule {
    void (*apply)(struct suspects *suspects);
    enum window_kind strength; /* of its suspects, unless it rates them itself */
} rules[] = {
    {ordering_blame_stale, WINDOW_LOST_UPDATE},
    {double_unlock, WINDOW_LOST_UPDATE},
    {lost_work, WINDOW_LOST_UPDATE},
    {ordering_blame_half, WINDOW_LOST_UPDATE},
    {lone_race, WINDOW_LOST_UPDATE},
    {kept_lock, WINDOW_LOST_UPDATE},
    {lock_order, WINDOW_LOST_UPDATE},
    {wakeups_blame_unchecked, WINDOW_LOST_UPDATE},
    {wakeups_blame_erased, WINDOW_LOST_UPDATE},
    {ignored_lock, WINDOW_LOST_UPDATE},
    {wakeups_blame_callee, WINDOW_EXPOSED},
    {early_release, WINDOW_LOST_UPDATE},
    {preempted_window, WINDOW_LOST_UPDATE},
    {wakeups_blame_missed, WINDOW_EXPOSED},
    {telling_observer, WINDOW_EXPOSED},
    {any_window, WINDOW_RETRIED},
    {any_race, WINDOW_RETRIED},
    {any_call, WINDOW_ONE_WAY},
};

/* These always apply. A failure goes to one of their suspects only if other failures show that
 * cause by themselves. */
static void (*const further_rules[])(struct suspects *suspects) = {
    unlocked_write, wakeups_blame_missed, ordering_blame_relaxed};

/* Threads that finish, and share nothing in the window with those that hang, are bystanders. A test
 * keeps them if it is given, or if the time ends before it is shrunk. */
static void drop_bystanders(const struct annotated_trace *trace, GArray *windows)
{
    for (unsigned i = windows->len; i-- > 0;)
        if (is_apart_from_hang(trace, window_at(windows, i)->opens) &&
            is_apart_from_hang(trace, window_at(windows, i)->closes))
            g_array_remove_index(windows, i);
}

GArray *cause_find_suspects(const struct annotated_trace *trace,
                            const struct discipline *discipline)
{
    g_autoptr(GArray) windows = windows_find(trace);
    g_array_set_size(windows, MIN(windows->len, MAX_WINDOWS));
    drop_bystanders(trace, windows);
    struct suspects suspects = {trace, discipline, windows,
                                g_array_new(false, false, sizeof(struct suspect)), 0};
    for (size_t i = 0; i < G_N_ELEMENTS(rules) && !suspects.list->len; i++) {
        suspects.strength = rules[i].strength;
        rules[i].apply(&suspects);
    }
    unsigned likely = suspects.list->len;
    for (size_t i = 0; i < G_N_ELEMENTS(further_rules); i++)
        further_rules[i](&suspects);
    for (unsigned i = likely; i < suspects.list->len; i++) {
        struct suspect *suspect = &g_array_index(suspects.list, struct suspect, i);
        suspect->aside = true;
        suspect->common = false;
    }
    return suspects.list;
}

bool cause_lies_in(const struct annotated_trace *trace, const struct discipline *discipline,
                   unsigned thread)
{
    g_autoptr(GArray) suspects = cause_find_suspects(trace, discipline);
    int event = g_array_index(suspects, struct suspect, 0).opens;
    return event != NO_EVENT && trace_event(trace, event)->event.thread == thread;
}
