#include "cluster/cause.h"

#include "base/bits.h"

enum weight { WEIGHT_POSSIBLE = 2, WEIGHT_LIKELY = 3, WEIGHT_CERTAIN = 5 };
enum { MAX_LEADING = 12 };

struct stack {
    unsigned depth;
    struct frame frames[MAX_FRAMES];
};

static struct stack stack_of(const struct annotated_trace *trace, const struct traced_event *event)
{
    struct stack stack;
    stack.depth = trace_frames(trace, trace_stack(trace, event), stack.frames);
    return stack;
}

static const char *function_at(const struct annotated_trace *trace, const struct stack *stack,
                               unsigned level)
{
    return debuginfo_locate(trace->debuginfo, stack->frames[level].pc).function;
}

/* Returns how many frames, from the outermost, are the same invocations in both stacks. */
static unsigned common_depth(const struct annotated_trace *trace, const struct stack *a,
                             const struct stack *b)
{
    unsigned depth = 0;
    while (depth < MIN(a->depth, b->depth) &&
           function_at(trace, a, depth) == function_at(trace, b, depth) &&
           (!depth || a->frames[depth - 1].pc == b->frames[depth - 1].pc))
        depth++;
    return depth;
}

static bool is_exclusive(const struct annotated_trace *trace, int take)
{
    return take != NO_EVENT && trace->annotations[take].action == LOCK_TAKES;
}

void cause_note_helpers(const struct annotated_trace *trace, GHashTable *helpers)
{
    for (int i = 0; i < trace_length(trace); i++) {
        int take = trace->annotations[i].holder;
        if (trace_event(trace, i)->stack < 0 || !is_exclusive(trace, take) ||
            trace_event(trace, take)->stack < 0)
            continue;
        struct stack stack = stack_of(trace, trace_event(trace, i)),
                     taking = stack_of(trace, trace_event(trace, take));
        for (unsigned level = common_depth(trace, &stack, &taking); level < stack.depth; level++)
            g_hash_table_add(helpers, (void *)function_at(trace, &stack, level));
    }
}

/* Returns the lock operation that starts the event's stretch, or NO_EVENT if the stretch starts
 * with the call. */
static int stretch_start(const struct annotated_trace *trace, int index)
{
    int at = trace->annotations[index].previous;
    while (at != NO_EVENT && trace->annotations[at].action == LOCK_NONE)
        at = trace->annotations[at].previous;
    return at;
}

static const char *first_field(const struct annotated_trace *trace, int index,
                               const struct stack *stack, unsigned level)
{
    int start = stretch_start(trace, index);
    unsigned looked = 0;
    for (int i = start + 1; i < trace_length(trace) && looked < MAX_LEADING; i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->event.thread != trace_event(trace, index)->event.thread ||
            event->call != trace_event(trace, index)->call || event->on_stack || event->stack < 0)
            continue;
        if (i > index && stretch_start(trace, i) != start)
            break;
        struct stack other = stack_of(trace, event);
        if (common_depth(trace, stack, &other) <= level)
            continue;
        looked++;
        if (trace_name(trace, event).field)
            return trace_name(trace, event).field;
    }
    const char *own = trace_name(trace, trace_event(trace, index)).field;
    return own ? own : g_intern_string("");
}

static void add(struct annotated_trace *trace, struct suspect suspect)
{
    suspect.stale = trace->raw->memory != MEMORY_SC;
    for (unsigned i = 0; i < trace->suspects->len; i++) {
        struct suspect *known = &g_array_index(trace->suspects, struct suspect, i);
        if (known->function == suspect.function && known->field == suspect.field) {
            *known = suspect.weight > known->weight ? suspect : *known;
            return;
        }
    }
    g_array_append_val(trace->suspects, suspect);
}

/* Suspects the function that has the whole stretch, and each function that it calls on the way to
 * the event. It stops at a function that others call with a lock held, because there the caller
 * lacks the lock. */
static void suspect_stretch(struct annotated_trace *trace, GHashTable *helpers, int index,
                            enum weight weight)
{
    const struct traced_event *event = trace_event(trace, index);
    struct stack stack = stack_of(trace, event);
    int start = stretch_start(trace, index);
    unsigned top = 0;
    if (start != NO_EVENT) {
        struct stack starting = stack_of(trace, trace_event(trace, start));
        top = MAX(common_depth(trace, &stack, &starting), 1) - 1;
    }
    for (unsigned level = top; level < stack.depth; level++) {
        struct location location = debuginfo_locate(trace->debuginfo, stack.frames[level].pc);
        bool only_locks = trace->annotations[index].action != LOCK_NONE;
        if (level > top && (only_locks || !location.line ||
                            stack.frames[level].cfa < trace_name(trace, event).cfa ||
                            g_hash_table_contains(helpers, location.function)))
            return;
        add(trace, (struct suspect){location.function, first_field(trace, index, &stack, level),
                                    location, index, weight, .depth = level - top});
    }
}

/* Rates the protection of an access: 2 under an exclusive lock, 1 for a read under a read lock or
 * for an atomic, and 0 otherwise. */
static unsigned protection(const struct annotated_trace *trace, int index)
{
    int take = trace->annotations[index].holder;
    enum event_kind kind = trace_event(trace, index)->event.kind;
    if (is_exclusive(trace, take))
        return 2;
    return (take != NO_EVENT && !event_writes(kind)) || !event_is_plain(kind) ? 1 : 0;
}

/* A static inside a function is a cause by itself, whatever else the call leaves unprotected. */
static bool suspect_local_static(struct annotated_trace *trace, int index, bool central)
{
    struct place_name name = trace_name(trace, trace_event(trace, index));
    if (!name.scope || trace->annotations[index].holder != NO_EVENT)
        return false;
    struct location location = debuginfo_locate(trace->debuginfo, name.scope);
    if (central)
        add(trace, (struct suspect){location.function, name.field, location, index, WEIGHT_CERTAIN,
                                    .depth = 0});
    return true;
}

static void suspect_race(struct annotated_trace *trace, GHashTable *helpers,
                         const struct traced_race *race, bool central)
{
    const int sides[] = {(int)race->earlier, (int)race->later};
    enum weight weight = central ? WEIGHT_CERTAIN : WEIGHT_LIKELY;
    if (suspect_local_static(trace, sides[0], central) ||
        suspect_local_static(trace, sides[1], central))
        return;
    for (unsigned i = 0; i < 2; i++) {
        unsigned own = protection(trace, sides[i]), other = protection(trace, sides[!i]);
        enum event_kind kind = trace_event(trace, sides[i])->event.kind,
                        other_kind = trace_event(trace, sides[!i])->event.kind;
        /* A thread that frees a block has usually made it unreachable first, so the other side is
         * the likelier cause. */
        bool writes = other_kind == EVENT_FREE || (kind != EVENT_FREE && event_writes(kind));
        if (own < other)
            suspect_stretch(trace, helpers, sides[i], weight);
        else if (own == other)
            suspect_stretch(trace, helpers, sides[i], writes ? WEIGHT_LIKELY : WEIGHT_POSSIBLE);
    }
}

static bool same_stretch(const struct annotated_trace *trace, uint32_t a, uint32_t b)
{
    const struct traced_event *first = trace_event(trace, (int)a),
                              *second = trace_event(trace, (int)b);
    return first->event.thread == second->event.thread && first->call == second->call &&
           stretch_start(trace, (int)a) == stretch_start(trace, (int)b);
}

/* An earlier race in the same stretch may have made this race possible, so it is a suspect too. */
static void suspect_lone_race(struct annotated_trace *trace, GHashTable *helpers)
{
    const struct traced_race *own = trace_race(trace);
    if (!own)
        return;
    suspect_race(trace, helpers, own, true);
    for (const struct traced_race *race = trace->raw->races; race < own; race++)
        if (same_stretch(trace, race->later, own->later) ||
            same_stretch(trace, race->earlier, own->earlier))
            suspect_race(trace, helpers, race, false);
}

/* Whether the event is the last of its thread before a preemption, the first after, or fails. */
static bool is_at_switch(const struct annotated_trace *trace, uint32_t index)
{
    const struct traced_event *event = trace_event(trace, (int)index);
    return (int)index == trace->raw->fatal_event || event->pauses || event->resumes;
}

static bool is_near_switch(const struct annotated_trace *trace, uint32_t index)
{
    for (uint32_t i = 0; i < trace->raw->event_count; i++)
        if (is_at_switch(trace, i) && same_stretch(trace, i, index))
            return true;
    return false;
}

static void suspect_races(struct annotated_trace *trace, GHashTable *helpers)
{
    const struct failure_trace *raw = trace->raw;
    bool involved = false;
    for (const struct traced_race *race = raw->races; race < raw->races + raw->race_count; race++)
        involved |= is_near_switch(trace, race->earlier) || is_near_switch(trace, race->later);
    trace->by_race = involved;
    for (const struct traced_race *race = raw->races;
         involved && race < raw->races + raw->race_count; race++)
        suspect_race(trace, helpers, race,
                     is_at_switch(trace, race->earlier) || is_at_switch(trace, race->later));
}

/* The event's thread holds a lock. Returns an access that another thread makes with no lock just
 * before the event, and that conflicts with the lock holder's call. Returns NO_EVENT when there is
 * none. */
static int find_intruder(const struct annotated_trace *trace, int index)
{
    int take = trace->annotations[index].holder;
    uint64_t lock = trace_event(trace, take)->event.address;
    unsigned thread = trace_event(trace, index)->event.thread;
    for (int i = trace->annotations[index].previous + 1; i < index; i++) {
        if (!trace_is_data(trace, i) || trace->annotations[i].holder != NO_EVENT ||
            trace_holds(trace, i, lock))
            continue;
        for (int j = take; j < trace_length(trace); j++)
            if (trace_event(trace, j)->event.thread == thread &&
                trace_event(trace, j)->call == trace_event(trace, index)->call &&
                events_conflict(&trace_event(trace, i)->event, &trace_event(trace, j)->event))
                return i;
    }
    return NO_EVENT;
}

static bool follows_shared_event(const struct annotated_trace *trace, int index)
{
    for (int at = trace->annotations[index].previous; at != NO_EVENT;
         at = trace->annotations[at].previous)
        if (trace_event(trace, at)->shared)
            return true;
    return false;
}

/* When there is no race, the cause is a window: a call that should be atomic resumes after another
 * has run. If the call holds a lock across the window, the suspect is the thread that ignores the
 * lock. */
static void suspect_windows(struct annotated_trace *trace, GHashTable *helpers)
{
    for (int i = 0; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        int previous = trace->annotations[i].previous;
        if (previous == NO_EVENT || event->stack < 0)
            continue;
        enum event_kind before = trace_event(trace, previous)->event.kind;
        bool waited =
            event->event.kind == EVENT_LOCK &&
            (before == EVENT_TAKE ||
             (before == EVENT_UNLOCK && trace_event(trace, previous)->event.pc == event->event.pc));
        if (waited) {
            bool odd =
                event->call != NO_CALL && has_bit(trace->raw->unexplained, (unsigned)event->call);
            suspect_stretch(trace, helpers, i,
                            odd || trace->raw->faults ? WEIGHT_CERTAIN : WEIGHT_POSSIBLE);
        } else if (event->resumes && follows_shared_event(trace, i)) {
            int intruder =
                trace->annotations[i].holder == NO_EVENT ? NO_EVENT : find_intruder(trace, i);
            suspect_stretch(trace, helpers, intruder == NO_EVENT ? i : intruder,
                            event->call == NO_CALL ? WEIGHT_POSSIBLE : WEIGHT_CERTAIN);
        }
    }
}

/* Whether an update finds the value that its call loaded before a preemption, though another thread
 * has changed it meanwhile. */
static bool is_aba_victim(const struct annotated_trace *trace, int index)
{
    const struct traced_event *update = trace_event(trace, index);
    bool changed = false, preempted = false;
    if (update->event.kind != EVENT_UPDATE || trace->annotations[index].action != LOCK_NONE)
        return false;
    for (int i = index; i-- > 0;) {
        const struct traced_event *event = trace_event(trace, i);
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

/* The races that follow an ABA are only its effects. Every caller of the function that has the
 * update can suffer it, so that function is the only suspect. */
static void suspect_aba(struct annotated_trace *trace, GHashTable *helpers)
{
    for (int i = 0; i < trace_length(trace) && !trace->suspects->len; i++)
        if (is_aba_victim(trace, i))
            suspect_stretch(trace, helpers, i, WEIGHT_CERTAIN);
    if (trace->suspects->len)
        g_array_remove_range(trace->suspects, 0, trace->suspects->len - 1);
}

/* A signal that left a waiter behind should have been a broadcast. */
static void suspect_signals(struct annotated_trace *trace, GHashTable *helpers)
{
    for (unsigned thread = 0; thread < MAX_THREADS; thread++) {
        int wait = trace_length(trace) - 1;
        while (wait >= 0 && (trace_event(trace, wait)->event.thread != thread ||
                             trace_event(trace, wait)->event.kind != EVENT_WAIT))
            wait--;
        if (wait < 0 || !trace->raw->waits[thread].waits ||
            trace_call_state(trace, trace_event(trace, wait)->call) != CALL_UNFINISHED)
            continue;
        for (int i = wait + 1; i < trace_length(trace); i++)
            if (trace_event(trace, i)->event.kind == EVENT_POST &&
                trace_event(trace, i - 1)->event.kind == EVENT_SIGNAL &&
                trace_event(trace, i - 1)->event.address == trace_event(trace, wait)->event.address)
                suspect_stretch(trace, helpers, i - 1, WEIGHT_CERTAIN);
    }
}

static int last_event_of(const struct annotated_trace *trace, unsigned thread)
{
    int at = trace_length(trace) - 1;
    while (at >= 0 && trace_event(trace, at)->event.thread != thread)
        at--;
    return at;
}

/* Suspects the function in which a thread holds one lock and waits for another. Programs most often
 * mean to take locks in the order of their addresses, so the opposite order weighs more. */
static void suspect_lock_order(struct annotated_trace *trace, unsigned thread)
{
    const struct traced_event *wanted = &trace->raw->waits[thread].event;
    int last = last_event_of(trace, thread);
    int take = last == NO_EVENT ? NO_EVENT
               : trace->annotations[last].action == LOCK_TAKES ||
                       trace->annotations[last].action == LOCK_SHARES
                   ? last
                   : trace->annotations[last].holder;
    if (take == NO_EVENT)
        return;
    struct stack wanting = stack_of(trace, wanted),
                 taking = stack_of(trace, trace_event(trace, take));
    unsigned depth = common_depth(trace, &wanting, &taking);
    if (!depth)
        return;
    struct location location = debuginfo_locate(trace->debuginfo, wanting.frames[depth - 1].pc);
    const char *field = trace_name(trace, wanted).field;
    bool descends = wanted->event.address <= trace_event(trace, take)->event.address;
    add(trace, (struct suspect){location.function, g_intern_string(field ? field : ""), location,
                                take, descends ? WEIGHT_LIKELY : WEIGHT_POSSIBLE, .depth = 0});
}

/* Returns the function that goes on with a lock which a helper took for it. Without one, it returns
 * the call's own function. */
static const char *keeper_of(const struct annotated_trace *trace, int take)
{
    const struct traced_event *taken = trace_event(trace, take);
    struct stack taking = stack_of(trace, taken);
    unsigned depth = taking.depth;
    for (int i = take + 1; i < trace_length(trace); i++) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->call != taken->call || event->stack < 0)
            continue;
        struct stack stack = stack_of(trace, event);
        depth = MIN(depth, common_depth(trace, &taking, &stack));
    }
    return depth && depth < taking.depth ? function_at(trace, &taking, depth - 1)
                                         : trace_function(trace, taken->call);
}

static void suspect_kept_lock(struct annotated_trace *trace)
{
    for (int i = trace_length(trace); i-- > 0;) {
        const struct traced_event *event = trace_event(trace, i);
        if (event->call == NO_CALL || !has_bit(trace->raw->holding, (unsigned)event->call) ||
            (trace->annotations[i].action != LOCK_TAKES &&
             trace->annotations[i].action != LOCK_SHARES))
            continue;
        const char *field = trace_name(trace, event).field;
        add(trace, (struct suspect){keeper_of(trace, i), g_intern_string(field ? field : ""),
                                    trace_locate(trace, event), i, WEIGHT_CERTAIN, .depth = 0});
        return;
    }
}

/* Suspects the innermost function that reaches both unlocks, at the first of them. */
static void suspect_double_unlock(struct annotated_trace *trace)
{
    const struct traced_event *first = trace_event(trace, trace->raw->first_unlock);
    struct stack before = stack_of(trace, first),
                 again =
                     stack_of(trace, &(struct traced_event){.stack = trace->raw->failing_stack});
    unsigned depth = common_depth(trace, &before, &again);
    if (!depth)
        return;
    struct location location = debuginfo_locate(trace->debuginfo, before.frames[depth - 1].pc);
    const char *field = trace_name(trace, first).field;
    add(trace, (struct suspect){location.function, g_intern_string(field ? field : ""), location,
                                trace->raw->first_unlock, WEIGHT_CERTAIN, .depth = 0});
}

/* The order is missing on the side of the stale access, or on that of the store which it missed.
 * Any races are effects of that. */
static void suspect_stale(struct annotated_trace *trace, GHashTable *helpers)
{
    const struct failure_trace *raw = trace->raw;
    trace->by_race = raw->race_count;
    for (const struct stale_access *stale = raw->stale; stale < raw->stale + raw->stale_count;
         stale++) {
        suspect_stretch(trace, helpers, (int)stale->event, WEIGHT_CERTAIN);
        suspect_stretch(trace, helpers, (int)stale->newer, WEIGHT_LIKELY);
    }
}

/* The last resort suspects each concurrent call, at its first shared access. */
static void suspect_calls(struct annotated_trace *trace, GHashTable *helpers)
{
    for (int call = 0; call < (int)trace->test->concurrent; call++) {
        int at = 0;
        while (at < trace_length(trace) &&
               (trace_event(trace, at)->call != call || !trace_event(trace, at)->shared))
            at++;
        unsigned before = trace->suspects->len;
        enum weight weight =
            has_bit(trace->raw->unexplained, (unsigned)call) ? WEIGHT_LIKELY : WEIGHT_POSSIBLE;
        if (at < trace_length(trace))
            suspect_stretch(trace, helpers, at, weight);
        const char *function = trace_function(trace, call);
        if (trace->suspects->len == before)
            add(trace, (struct suspect){function,
                                        g_intern_string(""),
                                        {g_intern_string(""), function, 0},
                                        NO_EVENT,
                                        weight - 1,
                                        .depth = 0});
    }
}

void cause_find_suspects(struct annotated_trace *trace, GHashTable *helpers)
{
    enum kind kind = trace->raw->kind;
    if (trace->raw->stale_count)
        suspect_stale(trace, helpers);
    if (trace->suspects->len)
        return;
    if (trace->raw->first_unlock == NO_EVENT)
        suspect_aba(trace, helpers);
    else
        suspect_double_unlock(trace);
    if (kind == KIND_DATA_RACE && !trace->suspects->len)
        suspect_lone_race(trace, helpers);
    if (kind == KIND_LOCK_MISUSE && !trace->suspects->len)
        suspect_kept_lock(trace);
    for (unsigned thread = 0; kind == KIND_DEADLOCK && thread < MAX_THREADS; thread++)
        if (trace->raw->waits[thread].holder >= 0)
            suspect_lock_order(trace, thread);
    if (kind == KIND_HANG)
        suspect_signals(trace, helpers);
    if (!trace->suspects->len)
        suspect_races(trace, helpers);
    if (!trace->suspects->len)
        suspect_windows(trace, helpers);
    if (!trace->suspects->len)
        suspect_calls(trace, helpers);
}
