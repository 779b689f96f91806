/* Each rule reads the locks and windows of a trace. The first that suspects anything decides. */
#include "cluster/cause.h"

#include "base/bits.h"
#include "cluster/conflicts.h"

/* A long trace has many windows, of which only the likeliest are worth their time. */
enum { MAX_WINDOWS = 32 };

static const struct window *window_at(const GArray *windows, unsigned index)
{
    return &g_array_index(windows, struct window, index);
}

static bool is_blocking(const struct annotated_trace *trace)
{
    return trace->raw->kind == KIND_HANG || trace->raw->kind == KIND_DEADLOCK;
}

static void mark_common(const struct suspects *suspects)
{
    for (unsigned i = 0; i < suspects->list->len; i++)
        g_array_index(suspects->list, struct suspect, i).common = true;
}

/* The order is missing where a stronger one removes the failure. Without such advice it is missing
 * at the stale access, or at the store which that missed. Any races are effects of it. */
static void missing_order(struct suspects *suspects)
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
        mark_common(suspects);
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
    mark_common(suspects);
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

static void preempted_window(struct suspects *suspects)
{
    const GArray *windows = suspects->windows;
    if (windows->len && window_preempted(window_at(windows, 0)) &&
        window_at(windows, 0)->kind < WINDOW_RETRIED)
        any_window(suspects);
}

/* Returns the last event that writes where this one does before it, or NO_EVENT. */
static int find_write_before(const struct annotated_trace *trace, int index)
{
    int at = index - 1;
    while (at >= 0 &&
           !(event_writes(trace_kind(trace, at)) &&
             events_overlap(&trace_event(trace, at)->event, &trace_event(trace, index)->event)))
        at--;
    return at;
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
                        ? find_write_before(trace, load)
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

/* A release with no acquire, or the reverse, was meant to order the two accesses. */
static void half_ordered_race(struct suspects *suspects)
{
    add_missing_halves(suspects, 1);
}

/* Two relaxed operations may as well be a counter that has nothing to do with the race. */
static void unordered_race(struct suspects *suspects)
{
    add_missing_halves(suspects, 2);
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

/* A thread is left waiting although another has changed what it waits for. That one should have
 * woken it: its signal went to another waiter, or there was none. */
static void missed_wakeup(struct suspects *suspects)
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

/* A caller may take and give back a resource by two calls. That another thread starts to wait in
 * between is no fault of the caller's: the second callee should wake it. */
static void wakeup_of_callee(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    if (!suspects->windows->len || trace->raw->race_count)
        return;
    const struct window *window = window_at(suspects->windows, 0);
    missed_wakeup(suspects);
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

/* A thread resets a flag after another has set it, and then polls it for ever. */
static void erased_wakeup(struct suspects *suspects)
{
    const struct annotated_trace *trace = suspects->trace;
    for (int i = 0; i < trace_length(trace) && is_blocking(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (!trace_is_data(trace, i) || event->stack < 0 || event->after == event->event.value ||
            (event->event.kind != EVENT_WRITE && event->event.kind != EVENT_STORE))
            continue;
        int erased = find_write_before(trace, i), poll = find_endless_poll(trace, i);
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

/* A wait has ended with no signal, and the call goes on as if it had one. */
static void unchecked_wait(struct suspects *suspects)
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
    for (int i = 0; is_blocking(trace) && i < trace_length(trace); i++) {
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
            locks_protection(trace, i) != PROTECTION_NONE || !intrudes_on_section(trace, i))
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
    {missing_order, WINDOW_LOST_UPDATE}, {double_unlock, WINDOW_LOST_UPDATE},
    {lost_work, WINDOW_LOST_UPDATE},     {half_ordered_race, WINDOW_LOST_UPDATE},
    {lone_race, WINDOW_LOST_UPDATE},     {kept_lock, WINDOW_LOST_UPDATE},
    {lock_order, WINDOW_LOST_UPDATE},    {unchecked_wait, WINDOW_LOST_UPDATE},
    {erased_wakeup, WINDOW_LOST_UPDATE}, {ignored_lock, WINDOW_LOST_UPDATE},
    {wakeup_of_callee, WINDOW_EXPOSED},  {preempted_window, WINDOW_LOST_UPDATE},
    {missed_wakeup, WINDOW_EXPOSED},     {telling_observer, WINDOW_EXPOSED},
    {any_window, WINDOW_RETRIED},        {any_race, WINDOW_RETRIED},
    {any_call, WINDOW_ONE_WAY},
};

/* These always apply. A failure goes to one of their suspects only if other failures show that
 * cause by themselves. */
static void (*const further_rules[])(struct suspects *suspects) = {unlocked_write, missed_wakeup,
                                                                   unordered_race};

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
