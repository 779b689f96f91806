/* The suspects of one failure. A suspect is a stretch: the part of a call between two operations on
 * locks. It is named by a function and by the first field that it touches, so that neither the
 * partner call nor the schedule changes the name. */
#include "base/bits.h"
#include "cluster/story.h"

enum weight { WEIGHT_POSSIBLE = 2, WEIGHT_LIKELY = 3, WEIGHT_CERTAIN = 5 };
enum { MAX_LEADING = 12 };

struct stack {
    unsigned depth;
    struct frame frames[MAX_FRAMES];
};

static struct stack stack_of(const struct story *story, const struct told_event *event)
{
    struct stack stack;
    stack.depth = story_frames(story, story_moment(story, event), stack.frames);
    return stack;
}

static const char *function_at(const struct story *story, const struct stack *stack, unsigned level)
{
    return debuginfo_locate(story->debuginfo, stack->frames[level].pc).function;
}

/* How many frames, from the outermost, are the same invocations in both. */
static unsigned common_depth(const struct story *story, const struct stack *a,
                             const struct stack *b)
{
    unsigned depth = 0;
    while (depth < MIN(a->depth, b->depth) &&
           function_at(story, a, depth) == function_at(story, b, depth) &&
           (!depth || a->frames[depth - 1].pc == b->frames[depth - 1].pc))
        depth++;
    return depth;
}

static bool is_exclusive(const struct story *story, int take)
{
    return take != NO_EVENT && story->annotations[take].action == LOCK_TAKES;
}

void cause_note_helpers(const struct story *story, GHashTable *helpers)
{
    for (int i = 0; i < story_length(story); i++) {
        int take = story->annotations[i].holder;
        if (story_event(story, i)->moment < 0 || !is_exclusive(story, take) ||
            story_event(story, take)->moment < 0)
            continue;
        struct stack stack = stack_of(story, story_event(story, i)),
                     taking = stack_of(story, story_event(story, take));
        for (unsigned level = common_depth(story, &stack, &taking); level < stack.depth; level++)
            g_hash_table_add(helpers, (void *)function_at(story, &stack, level));
    }
}

/* The lock operation that starts the stretch, or NO_EVENT for the start of the call. */
static int stretch_start(const struct story *story, int index)
{
    int at = story->annotations[index].previous;
    while (at != NO_EVENT && story->annotations[at].action == LOCK_NONE)
        at = story->annotations[at].previous;
    return at;
}

static const char *first_field(const struct story *story, int index, const struct stack *stack,
                               unsigned level)
{
    int start = stretch_start(story, index);
    unsigned looked = 0;
    for (int i = start + 1; i < story_length(story) && looked < MAX_LEADING; i++) {
        const struct told_event *event = story_event(story, i);
        if (event->event.thread != story_event(story, index)->event.thread ||
            event->call != story_event(story, index)->call || event->on_stack || event->moment < 0)
            continue;
        if (i > index && stretch_start(story, i) != start)
            break;
        struct stack other = stack_of(story, event);
        if (common_depth(story, stack, &other) <= level)
            continue;
        looked++;
        if (story_name(story, event).field)
            return story_name(story, event).field;
    }
    const char *own = story_name(story, story_event(story, index)).field;
    return own ? own : g_intern_string("");
}

static void add(struct story *story, struct suspect suspect)
{
    for (unsigned i = 0; i < story->suspects->len; i++) {
        struct suspect *known = &g_array_index(story->suspects, struct suspect, i);
        if (known->function == suspect.function && known->field == suspect.field) {
            *known = suspect.weight > known->weight ? suspect : *known;
            return;
        }
    }
    g_array_append_val(story->suspects, suspect);
}

/* The function that has the whole stretch is a suspect, and so is each that it calls on the way to
 * the event, unless others call it with a lock held: then it is the caller that lacks the lock. */
static void suspect_stretch(struct story *story, GHashTable *helpers, int index, enum weight weight)
{
    const struct told_event *event = story_event(story, index);
    struct stack stack = stack_of(story, event);
    int start = stretch_start(story, index);
    unsigned top = 0;
    if (start != NO_EVENT) {
        struct stack starting = stack_of(story, story_event(story, start));
        top = MAX(common_depth(story, &stack, &starting), 1) - 1;
    }
    for (unsigned level = top; level < stack.depth; level++) {
        struct location location = debuginfo_locate(story->debuginfo, stack.frames[level].pc);
        bool only_locks = story->annotations[index].action != LOCK_NONE;
        if (level > top && (only_locks || !location.line ||
                            stack.frames[level].cfa < story_name(story, event).cfa ||
                            g_hash_table_contains(helpers, location.function)))
            return;
        add(story, (struct suspect){location.function, first_field(story, index, &stack, level),
                                    location, index, weight, level - top});
    }
}

/* 2 under a lock of its own, 1 under a read lock that is enough, 0 otherwise. */
static unsigned protection(const struct story *story, int index)
{
    int take = story->annotations[index].holder;
    enum event_kind kind = story_event(story, index)->event.kind;
    if (is_exclusive(story, take))
        return 2;
    return (take != NO_EVENT && !event_writes(kind)) || !event_is_plain(kind) ? 1 : 0;
}

/* A static inside a function is a cause by itself, whatever else the call leaves unprotected. */
static bool suspect_local_static(struct story *story, int index, bool central)
{
    struct place_name name = story_name(story, story_event(story, index));
    if (!name.scope || story->annotations[index].holder != NO_EVENT)
        return false;
    struct location location = debuginfo_locate(story->debuginfo, name.scope);
    if (central)
        add(story,
            (struct suspect){location.function, name.field, location, index, WEIGHT_CERTAIN, 0});
    return true;
}

static void suspect_race(struct story *story, GHashTable *helpers, const struct told_race *race,
                         bool central)
{
    const int sides[] = {(int)race->earlier, (int)race->later};
    enum weight weight = central ? WEIGHT_CERTAIN : WEIGHT_LIKELY;
    if (suspect_local_static(story, sides[0], central) ||
        suspect_local_static(story, sides[1], central))
        return;
    for (unsigned i = 0; i < 2; i++) {
        unsigned own = protection(story, sides[i]), other = protection(story, sides[!i]);
        enum event_kind kind = story_event(story, sides[i])->event.kind,
                        other_kind = story_event(story, sides[!i])->event.kind;
        /* Whoever frees has mostly taken the block out of reach first. */
        bool writes = other_kind == EVENT_FREE || (kind != EVENT_FREE && event_writes(kind));
        if (own < other)
            suspect_stretch(story, helpers, sides[i], weight);
        else if (own == other)
            suspect_stretch(story, helpers, sides[i], writes ? WEIGHT_LIKELY : WEIGHT_POSSIBLE);
    }
}

static bool same_stretch(const struct story *story, uint32_t a, uint32_t b)
{
    const struct told_event *first = story_event(story, (int)a),
                            *second = story_event(story, (int)b);
    return first->event.thread == second->event.thread && first->call == second->call &&
           stretch_start(story, (int)a) == stretch_start(story, (int)b);
}

/* An earlier race in the same stretch may be what lets this one happen. */
static void suspect_lone_race(struct story *story, GHashTable *helpers)
{
    const struct told_race *own = story_race(story);
    if (!own)
        return;
    suspect_race(story, helpers, own, true);
    for (const struct told_race *race = story->narrative->races; race < own; race++)
        if (same_stretch(story, race->later, own->later) ||
            same_stretch(story, race->earlier, own->earlier))
            suspect_race(story, helpers, race, false);
}

/* Whether the event is the last of its thread before a preemption, the first after, or fails. */
static bool is_at_switch(const struct story *story, uint32_t index)
{
    const struct told_event *event = story_event(story, (int)index);
    return (int)index == story->narrative->fatal_event || event->pauses || event->resumes;
}

static bool is_near_switch(const struct story *story, uint32_t index)
{
    for (uint32_t i = 0; i < story->narrative->event_count; i++)
        if (is_at_switch(story, i) && same_stretch(story, i, index))
            return true;
    return false;
}

static void suspect_races(struct story *story, GHashTable *helpers)
{
    const struct narrative *narrative = story->narrative;
    bool involved = false;
    for (const struct told_race *race = narrative->races;
         race < narrative->races + narrative->race_count; race++)
        involved |= is_near_switch(story, race->earlier) || is_near_switch(story, race->later);
    story->by_race = involved;
    for (const struct told_race *race = narrative->races;
         involved && race < narrative->races + narrative->race_count; race++)
        suspect_race(story, helpers, race,
                     is_at_switch(story, race->earlier) || is_at_switch(story, race->later));
}

/* An access by another thread, between two events, that conflicts with what the first one's thread
 * does under a lock that the other does not hold. */
static int find_intruder(const struct story *story, int index)
{
    int take = story->annotations[index].holder;
    uint64_t lock = story_event(story, take)->event.address;
    unsigned thread = story_event(story, index)->event.thread;
    for (int i = story->annotations[index].previous + 1; i < index; i++) {
        if (!story_is_data(story, i) || story->annotations[i].holder != NO_EVENT ||
            story_holds(story, i, lock))
            continue;
        for (int j = take; j < story_length(story); j++)
            if (story_event(story, j)->event.thread == thread &&
                story_event(story, j)->call == story_event(story, index)->call &&
                events_conflict(&story_event(story, i)->event, &story_event(story, j)->event))
                return i;
    }
    return NO_EVENT;
}

static bool follows_shared_event(const struct story *story, int index)
{
    for (int at = story->annotations[index].previous; at != NO_EVENT;
         at = story->annotations[at].previous)
        if (story_event(story, at)->shared)
            return true;
    return false;
}

/* With no race, a call was meant to be atomic and is not: it goes on after another has run. One
 * that holds a lock meanwhile is innocent of what the other sees without it. */
static void suspect_gaps(struct story *story, GHashTable *helpers)
{
    for (int i = 0; i < story_length(story); i++) {
        const struct told_event *event = story_event(story, i);
        int previous = story->annotations[i].previous;
        if (previous == NO_EVENT || event->moment < 0)
            continue;
        enum event_kind before = story_event(story, previous)->event.kind;
        bool waited =
            event->event.kind == EVENT_LOCK &&
            (before == EVENT_TAKE ||
             (before == EVENT_UNLOCK && story_event(story, previous)->event.pc == event->event.pc));
        if (waited) {
            bool odd = event->call != NO_CALL &&
                       has_bit(story->narrative->unexplained, (unsigned)event->call);
            suspect_stretch(story, helpers, i,
                            odd || story->narrative->faults ? WEIGHT_CERTAIN : WEIGHT_POSSIBLE);
        } else if (event->resumes && follows_shared_event(story, i)) {
            int intruder =
                story->annotations[i].holder == NO_EVENT ? NO_EVENT : find_intruder(story, i);
            suspect_stretch(story, helpers, intruder == NO_EVENT ? i : intruder,
                            event->call == NO_CALL ? WEIGHT_POSSIBLE : WEIGHT_CERTAIN);
        }
    }
}

/* Whether an update finds the value that its call loaded before a preemption, though another thread
 * has changed it meanwhile. */
static bool is_fooled(const struct story *story, int index)
{
    const struct told_event *update = story_event(story, index);
    bool changed = false, preempted = false;
    if (update->event.kind != EVENT_UPDATE || story->annotations[index].action != LOCK_NONE)
        return false;
    for (int i = index; i-- > 0;) {
        const struct told_event *event = story_event(story, i);
        bool own = event->event.thread == update->event.thread;
        preempted |= own && event->pauses;
        if (event->event.address != update->event.address)
            continue;
        if (own)
            return changed && preempted && event->call == update->call &&
                   !event_writes(event->event.kind) && event->event.value == update->event.value;
        changed |= event->after != update->event.value;
    }
    return false;
}

/* Races after an ABA are its effects. Every caller of the function with the update can be fooled,
 * so that function is the one suspect. */
static void suspect_aba(struct story *story, GHashTable *helpers)
{
    for (int i = 0; i < story_length(story) && !story->suspects->len; i++)
        if (is_fooled(story, i))
            suspect_stretch(story, helpers, i, WEIGHT_CERTAIN);
    if (story->suspects->len)
        g_array_remove_range(story->suspects, 0, story->suspects->len - 1);
}

/* A signal that left a waiter behind should have been a broadcast. */
static void suspect_signals(struct story *story, GHashTable *helpers)
{
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        int wait = story_length(story) - 1;
        while (wait >= 0 && (story_event(story, wait)->event.thread != thread ||
                             story_event(story, wait)->event.kind != EVENT_WAIT))
            wait--;
        if (wait < 0 || !story->narrative->waits[thread].waits ||
            story_call_state(story, story_event(story, wait)->call) != CALL_UNFINISHED)
            continue;
        for (int i = wait + 1; i < story_length(story); i++)
            if (story_event(story, i)->event.kind == EVENT_POST &&
                story_event(story, i - 1)->event.kind == EVENT_SIGNAL &&
                story_event(story, i - 1)->event.address == story_event(story, wait)->event.address)
                suspect_stretch(story, helpers, i - 1, WEIGHT_CERTAIN);
    }
}

static int last_event_of(const struct story *story, unsigned thread)
{
    int at = story_length(story) - 1;
    while (at >= 0 && story_event(story, at)->event.thread != thread)
        at--;
    return at;
}

/* The function in which a thread takes one lock and goes on to want another. Locks are most often
 * meant to be taken in the order of their addresses. */
static void suspect_lock_order(struct story *story, unsigned thread)
{
    const struct told_event *wanted = &story->narrative->waits[thread].event;
    int last = last_event_of(story, thread);
    int take = last == NO_EVENT ? NO_EVENT
               : story->annotations[last].action == LOCK_TAKES ||
                       story->annotations[last].action == LOCK_SHARES
                   ? last
                   : story->annotations[last].holder;
    if (take == NO_EVENT)
        return;
    struct stack wanting = stack_of(story, wanted),
                 taking = stack_of(story, story_event(story, take));
    unsigned depth = common_depth(story, &wanting, &taking);
    if (!depth)
        return;
    struct location location = debuginfo_locate(story->debuginfo, wanting.frames[depth - 1].pc);
    const char *field = story_name(story, wanted).field;
    bool descends = wanted->event.address <= story_event(story, take)->event.address;
    add(story, (struct suspect){location.function, g_intern_string(field ? field : ""), location,
                                take, descends ? WEIGHT_LIKELY : WEIGHT_POSSIBLE, 0});
}

static void suspect_kept_lock(struct story *story)
{
    for (int i = story_length(story); i-- > 0;) {
        const struct told_event *event = story_event(story, i);
        if (event->call == NO_CALL || !has_bit(story->narrative->holding, (unsigned)event->call) ||
            (story->annotations[i].action != LOCK_TAKES &&
             story->annotations[i].action != LOCK_SHARES))
            continue;
        const char *field = story_name(story, event).field;
        add(story, (struct suspect){story_function(story, event->call),
                                    g_intern_string(field ? field : ""), story_locate(story, event),
                                    i, WEIGHT_CERTAIN, 0});
        return;
    }
}

/* When nothing points anywhere: each concurrent call, at its first shared access. */
static void suspect_calls(struct story *story, GHashTable *helpers)
{
    for (int call = 0; call < (int)story->test->concurrent; call++) {
        int at = 0;
        while (at < story_length(story) &&
               (story_event(story, at)->call != call || !story_event(story, at)->shared))
            at++;
        unsigned before = story->suspects->len;
        enum weight weight = has_bit(story->narrative->unexplained, (unsigned)call)
                                 ? WEIGHT_LIKELY
                                 : WEIGHT_POSSIBLE;
        if (at < story_length(story))
            suspect_stretch(story, helpers, at, weight);
        const char *function = story_function(story, call);
        if (story->suspects->len == before)
            add(story, (struct suspect){function,
                                        g_intern_string(""),
                                        {g_intern_string(""), function, 0},
                                        NO_EVENT,
                                        weight - 1,
                                        0});
    }
}

void cause_find_suspects(struct story *story, GHashTable *helpers)
{
    enum kind kind = story->narrative->kind;
    suspect_aba(story, helpers);
    if (kind == KIND_DATA_RACE && !story->suspects->len)
        suspect_lone_race(story, helpers);
    if (kind == KIND_LOCK_MISUSE)
        suspect_kept_lock(story);
    for (unsigned thread = 0; kind == KIND_DEADLOCK && thread < MAX_THREADS; thread++)
        if (story->narrative->waits[thread].holder >= 0)
            suspect_lock_order(story, thread);
    if (kind == KIND_HANG)
        suspect_signals(story, helpers);
    if (!story->suspects->len)
        suspect_races(story, helpers);
    if (!story->suspects->len)
        suspect_gaps(story, helpers);
    if (!story->suspects->len)
        suspect_calls(story, helpers);
}
