/* Picks the few events that show a failure, and puts them into words. */
#include "base/bits.h"
#include "cluster/story.h"

#include <inttypes.h>

enum { MAX_FOCUS = 4, MAX_STEPS = 14 };

const char *steps_thread_name(unsigned thread)
{
    return thread > MAX_TEST_THREADS ? intern_printf("bg%u", thread - MAX_TEST_THREADS)
           : thread                  ? intern_printf("%u", thread)
                                     : "main";
}

const char *steps_value(const struct told_event *event, struct place_name name, uint64_t value)
{
    if (name.is_pointer || (!name.shown && value >> 40 && value >> 47 == 0))
        return value ? intern_printf("0x%" PRIx64, value & UINT32_MAX) : "NULL";
    struct type type = {.size = MAX(event->event.size, 1), .is_signed = name.is_signed};
    return intern_printf(name.is_signed ? "%" PRId64 : "%" PRIu64, type_fit(&type, value));
}

static const char *action_text(const struct story *story, const struct told_event *event)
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
    struct place_name name = story_name(story, event);
    const char *object = name.shown           ? name.shown
                         : kind == EVENT_FREE ? "a block"
                         : kind >= EVENT_LOCK ? "a lock or queue"
                                              : "memory";
    if (event->event.address & TRACE_ABSTRACT && kind < EVENT_LOCK)
        return "calls into the system";
    bool failed = event - story->narrative->events == story->narrative->fatal_event;
    return intern_printf("%s %s%s", verbs[kind], object,
                         kind == EVENT_FREE || kind >= EVENT_LOCK || failed ? ""
                         : event->event.size > sizeof event->after
                             ? intern_printf(" (%u bytes)", event->event.size)
                             : intern_printf(" = %s", steps_value(event, name, event->after)));
}

static void add_step(struct finding *finding, const struct story *story,
                     const struct told_event *event, const char *action)
{
    struct location location = story_locate(story, event);
    *APPEND(finding->steps, struct shown_step) =
        (struct shown_step){steps_thread_name(event->event.thread), location, action,
                            debuginfo_source(story->debuginfo, location)};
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

static bool is_telling(const struct story *story, int index)
{
    const struct told_event *event = story_event(story, index);
    bool waiting = story->narrative->kind == KIND_HANG &&
                   (event->event.kind == EVENT_WAIT || event->event.kind == EVENT_SIGNAL);
    bool locking =
        story->narrative->kind == KIND_DEADLOCK || story->narrative->kind == KIND_LOCK_MISUSE;
    return event->moment >= 0 &&
           (waiting || (locking && story->annotations[index].action != LOCK_NONE));
}

static bool is_shared_data(const struct story *story, int index)
{
    const struct told_event *event = story_event(story, index);
    return event->shared && event->moment >= 0 && !(event->event.address & TRACE_ABSTRACT) &&
           event->event.kind < EVENT_LOCK && story->annotations[index].action == LOCK_NONE;
}

static void widen(struct focus *focus, const struct story *story, int index)
{
    if (focus->count < MAX_FOCUS && is_shared_data(story, index) &&
        !in_focus(focus, &story_event(story, index)->event))
        focus->events[focus->count++] = &story_event(story, index)->event;
}

/* The data that the suspect touched last before the other thread ran, and first after. */
static struct focus find_focus(const struct story *story, const struct suspect *cause)
{
    struct focus focus = {0};
    int length = story_length(story);
    if (story->narrative->fatal_event != NO_EVENT)
        widen(&focus, story, story->narrative->fatal_event);
    if (cause->event == NO_EVENT || story->narrative->kind == KIND_DEADLOCK)
        return focus;
    unsigned before = focus.count;
    for (int at = story->annotations[cause->event].previous;
         at != NO_EVENT && focus.count == before; at = story->annotations[at].previous)
        widen(&focus, story, at);
    before = focus.count;
    for (int at = cause->event; at < length && focus.count == before; at++)
        if (story_event(story, at)->event.thread == story_event(story, cause->event)->event.thread)
            widen(&focus, story, at);
    for (int at = 0; at < length; at++)
        if (story_event(story, at)->pauses || story_event(story, at)->resumes)
            widen(&focus, story, at);
    return focus;
}

/* How the thread's turn goes on after its last step that is shown. */
static const char *turn_ending(const struct story *story, int index, const bool *shown)
{
    const struct told_event *event = story_event(story, index);
    bool unlocks = false;
    int at = index + 1;
    for (;
         at < story_length(story) && story_event(story, at)->event.thread == event->event.thread &&
         story_event(story, at)->call == event->call;
         at++) {
        if (shown[at])
            return "";
        unlocks |= story->annotations[at].action == LOCK_GIVES &&
                   story_event(story, at)->event.pc != event->event.pc;
    }
    for (; at < story_length(story); at++)
        if (story_event(story, at)->event.thread == event->event.thread &&
            story_event(story, at)->call == event->call)
            return unlocks ? ", unlocks" : "";
    bool returns = story_call_state(story, event->call) == CALL_RETURNED;
    return returns ? ", returns" : unlocks ? ", unlocks" : "";
}

/* A read that tells the thread nothing new in this turn is left out. */
static bool repeats(const struct story *story, int index, const bool *shown)
{
    const struct told_event *event = story_event(story, index);
    for (int at = index - 1;
         at >= 0 && story_event(story, at)->event.thread == event->event.thread &&
         story_event(story, at)->call == event->call;
         at--)
        if (shown[at] && story_event(story, at)->event.address == event->event.address &&
            story_event(story, at)->after == event->after &&
            (!event_writes(event->event.kind) ||
             story_event(story, at)->event.kind == event->event.kind) &&
            event->event.kind < EVENT_LOCK)
            return true;
    return false;
}

static void choose_events(const struct story *story, const struct suspect *cause, bool *shown)
{
    const struct told_race *race =
        story->narrative->kind == KIND_DATA_RACE ? story_race(story) : NULL;
    if (race) {
        shown[race->earlier] = shown[race->later] = true;
        return;
    }
    struct focus focus = find_focus(story, cause);
    unsigned count = 0;
    int length = story_length(story);
    for (int i = 0; i < length; i++) {
        shown[i] = i == story->narrative->fatal_event || is_telling(story, i) ||
                   (is_shared_data(story, i) && in_focus(&focus, &story_event(story, i)->event) &&
                    !repeats(story, i, shown));
        count += shown[i];
    }
    if (!count && cause->event != NO_EVENT)
        shown[cause->event] = true;
    /* Of too many, those nearest to the cause stay. */
    for (int low = 0, high = length - 1; count > MAX_STEPS && low <= high;) {
        int at = cause->event - low > high - cause->event ? low++ : high--;
        if (at != story->narrative->fatal_event) {
            count -= shown[at];
            shown[at] = false;
        }
    }
}

static void add_waits(struct finding *finding, const struct story *story)
{
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        const struct told_wait *wait = &story->narrative->waits[thread];
        if (!wait->waits || (wait->holder < 0 && wait->event.call == NO_CALL))
            continue;
        const char *lock = story_name(story, &wait->event).shown;
        add_step(finding, story, &wait->event,
                 wait->holder < 0
                     ? "waits for ever"
                     : intern_printf("wants %s, which %s%s holds", lock ? lock : "a lock",
                                     wait->holder == (int)thread ? "it" : "thread ",
                                     wait->holder == (int)thread
                                         ? ""
                                         : steps_thread_name((unsigned)wait->holder)));
    }
}

void steps_fill(struct finding *finding, const struct story *story, const struct suspect *cause)
{
    g_autofree bool *shown = g_new0(bool, (size_t)story_length(story) + 1);
    choose_events(story, cause, shown);
    for (int i = 0; i < story_length(story); i++)
        if (shown[i])
            add_step(finding, story, story_event(story, i),
                     intern_printf("%s%s", action_text(story, story_event(story, i)),
                                   story->narrative->kind == KIND_DATA_RACE
                                       ? ""
                                       : turn_ending(story, i, shown)));
    if (finding->kind == KIND_DEADLOCK || finding->kind == KIND_HANG)
        add_waits(finding, story);
}
