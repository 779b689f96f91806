#include "cluster/steps.h"

#include "base/bits.h"
#include "cluster/suspects.h"

#include <inttypes.h>

enum { FEW_FOCI = 2, MAX_FOCUS = 4, MAX_STEPS = 14 };

const char *steps_thread_name(const struct annotated_trace *trace, unsigned thread)
{
    if (trace->api->is_program && thread > MAX_TEST_THREADS)
        thread -= MAX_TEST_THREADS + 1;
    return thread > MAX_TEST_THREADS && !trace->api->is_program
               ? intern_printf("bg%u", thread - MAX_TEST_THREADS)
           : thread ? intern_printf("%u", thread)
                    : "main";
}

static bool holds_pointer(const struct traced_event *event, struct place_name name, uint64_t value)
{
    return name.is_pointer ||
           (event->event.size == sizeof value && value >> 40 && value >> 47 == 0);
}

/* Numbers the objects of a trace in the order in which its shared pointers first hold them. Returns
 * NULL for an address that none holds. */
static const char *object_text(const struct annotated_trace *trace, uint64_t address)
{
    g_autoptr(GHashTable) earlier = g_hash_table_new(NULL, NULL);
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (!event->after || event->stack < 0 || !trace_is_data(trace, i) ||
            !holds_pointer(event, trace_name(trace, event), event->after))
            continue;
        g_hash_table_add(earlier, GSIZE_TO_POINTER(event->after));
        const char *type = trace_name(trace, event).pointee;
        if (event->after == address)
            return intern_printf("%s #%u", type ? type : "object", g_hash_table_size(earlier));
    }
    return NULL;
}

const char *steps_value(const struct annotated_trace *trace, const struct traced_event *event,
                        uint64_t value)
{
    struct place_name name = trace_name(trace, event);
    if (holds_pointer(event, name, value) && (!value || value > UINT16_MAX)) {
        const char *object = value ? object_text(trace, value) : "NULL";
        return object ? object : "a pointer";
    }
    struct type type = {.size = MAX(event->event.size, 1), .is_signed = name.is_signed};
    return intern_printf(name.is_signed ? "%" PRId64 : "%" PRIu64, type_fit(&type, value));
}

/* Names a block that has no known type, by the test's variable if there is one. */
static const char *block_text(const struct annotated_trace *trace, uint64_t block)
{
    for (uint32_t i = 0; i < trace->test->prefix; i++) {
        const char *call =
            trace->raw->variables[i] == block ? shown_call_text(trace->api, trace->test, i) : "";
        const char *end = strstr(call, " = ");
        if (end && end < strchr(call, '('))
            return intern_printf("%.*s", (int)(end - call), call);
    }
    const char *object = object_text(trace, block);
    return object ? object : "a block";
}

static const char *action_text(const struct annotated_trace *trace,
                               const struct traced_event *event)
{
    static const char *const verbs[] = {
        [EVENT_READ] = "reads",
        [EVENT_WRITE] = "writes",
        [EVENT_FREE] = "frees",
        [EVENT_LOAD] = "loads",
        [EVENT_STORE] = "stores",
        [EVENT_UPDATE] = "updates",
        [EVENT_LOCK] = "locks",
        [EVENT_UNLOCK] = "unlocks",
        [EVENT_READ_LOCK] = "read-locks",
        [EVENT_READ_UNLOCK] = "unlocks",
        [EVENT_TRY_FAILED] = "fails to take",
        [EVENT_WAIT] = "waits on",
        [EVENT_SIGNAL] = "signals",
        [EVENT_POST] = "posts",
        [EVENT_TAKE] = "takes",
        [EVENT_FENCE] = "fences",
        [EVENT_YIELD] = "yields",
    };
    enum event_kind kind = event->event.kind;
    struct place_name name = trace_name(trace, event);
    const char *object = kind == EVENT_FREE ? object_text(trace, event->event.address) : name.shown;
    if (!object && event->block && kind != EVENT_FREE && kind < EVENT_LOCK)
        object = intern_printf("offset %" PRIu64 " of %s", event->event.address - event->block,
                               block_text(trace, event->block));
    if (!object)
        object = kind == EVENT_FREE ? "a block" : kind >= EVENT_LOCK ? "a lock or queue" : "memory";
    if (event->event.address & TRACE_ABSTRACT && kind < EVENT_LOCK)
        return "calls into the system";
    bool failed = event - trace->raw->events == trace->raw->fatal_event;
    return intern_printf("%s %s%s", verbs[kind], object,
                         kind == EVENT_FREE || kind >= EVENT_LOCK || failed ? ""
                         : event->event.size > sizeof event->after
                             ? intern_printf(" (%u bytes)", event->event.size)
                             : intern_printf(" = %s", steps_value(trace, event, event->after)));
}

/* Returns words for the store that a stale access missed, or "" if the event is not one. */
static const char *stale_text(const struct annotated_trace *trace, int index)
{
    const struct failure_trace *raw = trace->raw;
    const struct traced_event *event = trace_event(trace, index);
    for (const struct stale_access *stale = raw->stale; stale < raw->stale + raw->stale_count;
         stale++) {
        const struct traced_event *newer = trace_event(trace, (int)stale->newer);
        if ((int)stale->event == index)
            return intern_printf(event->event.kind == EVENT_LOAD
                                     ? " (stale: it misses thread %s's store of %s)"
                                     : " (it lands before thread %s's store of %s)",
                                 steps_thread_name(trace, newer->event.thread),
                                 steps_value(trace, newer, newer->after));
    }
    return "";
}

static void add_step(struct finding *finding, const struct annotated_trace *trace,
                     const struct traced_event *event, const char *action)
{
    struct location location = trace_locate(trace, event);
    const char *thread = steps_thread_name(trace, event->event.thread);
    const struct shown_step *last =
        finding->steps->len ? finding->steps->pdata[finding->steps->len - 1] : NULL;
    if (last && last->thread == thread && last->action == action &&
        last->location.file == location.file && last->location.line == location.line)
        return;
    *APPEND(finding->steps, struct shown_step) =
        (struct shown_step){thread, location, action, debuginfo_source(trace->debuginfo, location)};
}

struct focus {
    unsigned count;
    const struct event *events[MAX_FOCUS];
};

static bool in_focus(const struct focus *focus, const struct event *event)
{
    for (unsigned i = 0; i < focus->count; i++)
        if (events_overlap(focus->events[i], event))
            return true;
    return false;
}

static bool shows_blocking(const struct annotated_trace *trace, int index)
{
    const struct traced_event *event = trace_event(trace, index);
    bool sleeps = !event->event.size;
    bool waiting = trace->raw->kind == KIND_HANG && !sleeps &&
                   (event->event.kind == EVENT_WAIT || event->event.kind == EVENT_SIGNAL);
    bool locking = trace->raw->kind == KIND_DEADLOCK || trace->raw->kind == KIND_LOCK_MISUSE;
    return event->stack >= 0 &&
           (waiting || (locking && trace->annotations[index].action != LOCK_NONE));
}

static bool is_shared_data(const struct annotated_trace *trace, int index)
{
    return trace_is_data(trace, index) && trace_event(trace, index)->stack >= 0;
}

static void widen(struct focus *focus, const struct annotated_trace *trace, int index)
{
    if (focus->count < MAX_FOCUS && is_shared_data(trace, index) &&
        !in_focus(focus, &trace_event(trace, index)->event))
        focus->events[focus->count++] = &trace_event(trace, index)->event;
}

/* Returns the data whose accesses are shown: that at the two ends of the suspect's window, and that
 * on each side of a preemption. */
static struct focus find_focus(const struct annotated_trace *trace, const struct suspect *cause)
{
    struct focus focus = {0};
    int length = trace_length(trace);
    if (trace->raw->fatal_event != NO_EVENT)
        widen(&focus, trace, trace->raw->fatal_event);
    if (cause->closes == NO_EVENT || trace->raw->kind == KIND_DEADLOCK)
        return focus;
    for (uint32_t i = 0; i < trace->raw->stale_count; i++)
        widen(&focus, trace, (int)trace->raw->stale[i].event);
    widen(&focus, trace, cause->opens);
    unsigned before = focus.count;
    for (int at = cause->closes; at < length && focus.count == before; at++)
        if (trace_event(trace, at)->event.thread == trace_event(trace, cause->closes)->event.thread)
            widen(&focus, trace, at);
    for (int at = cause->opens; at != NO_EVENT && at < cause->closes && focus.count < FEW_FOCI;
         at = trace->annotations[at].next)
        widen(&focus, trace, at);
    for (int at = 0; at < length; at++)
        if (trace_event(trace, at)->pauses || trace_event(trace, at)->resumes)
            widen(&focus, trace, at);
    return focus;
}

/* If this is the last step that is shown before another thread runs, returns words for what the
 * thread does next. */
static const char *turn_ending(const struct annotated_trace *trace, int index, const bool *shown)
{
    const struct traced_event *event = trace_event(trace, index);
    bool unlocks = false;
    int at = index + 1;
    for (;
         at < trace_length(trace) && trace_event(trace, at)->event.thread == event->event.thread &&
         trace_event(trace, at)->call == event->call;
         at++) {
        if (shown[at])
            return "";
        unlocks |= trace->annotations[at].action == LOCK_GIVES &&
                   trace_event(trace, at)->event.pc != event->event.pc;
    }
    for (; at < trace_length(trace); at++)
        if (trace_event(trace, at)->event.thread == event->event.thread &&
            trace_event(trace, at)->call == event->call)
            return unlocks ? ", unlocks" : "";
    bool returns = trace_call_state(trace, event->call) == CALL_RETURNED;
    return returns ? ", returns" : unlocks ? ", unlocks" : "";
}

/* Whether the access only repeats one that is shown since the thread last resumed. */
static bool repeats(const struct annotated_trace *trace, int index, const bool *shown)
{
    const struct traced_event *event = trace_event(trace, index);
    for (int at = index - 1;
         at >= 0 && trace_event(trace, at)->event.thread == event->event.thread &&
         trace_event(trace, at)->call == event->call;
         at--)
        if (shown[at] && trace_event(trace, at)->event.address == event->event.address &&
            event->event.kind < EVENT_LOCK &&
            (event->event.address & TRACE_ABSTRACT
                 ? !event_writes(event->event.kind) || trace_same_place(trace, at, index)
                 : trace_event(trace, at)->after == event->after &&
                       (!event_writes(event->event.kind) ||
                        trace_event(trace, at)->event.kind == event->event.kind)))
            return true;
    return false;
}

static void choose_events(const struct annotated_trace *trace, const struct suspect *cause,
                          bool *shown)
{
    const struct traced_race *race = trace->raw->kind == KIND_DATA_RACE ? trace_race(trace) : NULL;
    if (race) {
        shown[race->earlier] = shown[race->later] = true;
        return;
    }
    struct focus focus = find_focus(trace, cause);
    unsigned count = 0;
    int length = trace_length(trace);
    for (int i = 0; i < length; i++) {
        bool waits = i == cause->opens && trace_event(trace, i)->event.kind == EVENT_WAIT;
        shown[i] = i == trace->raw->fatal_event || waits || shows_blocking(trace, i) ||
                   (is_shared_data(trace, i) && in_focus(&focus, &trace_event(trace, i)->event) &&
                    !repeats(trace, i, shown));
        count += shown[i];
    }
    if (!count && cause->closes != NO_EVENT)
        shown[cause->closes] = true;
    /* When there are too many events, those nearest to the cause stay. */
    for (int low = 0, high = length - 1; count > MAX_STEPS && low <= high;) {
        int at = cause->closes - low > high - cause->closes ? low++ : high--;
        if (at != trace->raw->fatal_event) {
            count -= shown[at];
            shown[at] = false;
        }
    }
}

static void add_waits(struct finding *finding, const struct annotated_trace *trace)
{
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        const struct traced_wait *wait = &trace->raw->waits[thread];
        /* The one call of a program is duet's own, and waits for the threads that matter. */
        if (!wait->waits || (!thread && wait->event.stack < 0) ||
            (wait->holder < 0 && (wait->event.call == NO_CALL) != trace->api->is_program))
            continue;
        const char *lock = trace_name(trace, &wait->event).shown;
        add_step(finding, trace, &wait->event,
                 wait->holder < 0
                     ? "waits for ever"
                     : intern_printf("wants %s, which %s%s holds", lock ? lock : "a lock",
                                     wait->holder == (int)thread ? "it" : "thread ",
                                     wait->holder == (int)thread
                                         ? ""
                                         : steps_thread_name(trace, (unsigned)wait->holder)));
    }
}

void steps_fill(struct finding *finding, const struct annotated_trace *trace,
                const struct suspect *cause)
{
    g_autofree bool *shown = g_new0(bool, (size_t)trace_length(trace) + 1);
    choose_events(trace, cause, shown);
    for (uint32_t i = 0; i < trace->raw->stale_count; i++)
        shown[trace->raw->stale[i].event] = shown[trace->raw->stale[i].newer] = true;
    for (int i = 0; i < trace_length(trace); i++)
        if (shown[i] &&
            !(trace->api->is_program && trace_event(trace, i)->event.thread <= MAX_TEST_THREADS))
            add_step(finding, trace, trace_event(trace, i),
                     intern_printf(
                         "%s%s%s", action_text(trace, trace_event(trace, i)), stale_text(trace, i),
                         trace->raw->kind == KIND_DATA_RACE ? "" : turn_ending(trace, i, shown)));
    if (finding->kind == KIND_DEADLOCK || finding->kind == KIND_HANG)
        add_waits(finding, trace);
}
