#include "runner/spin.h"

#include "base/table.h"
#include "runner/journal.h"
#include "runner/queue.h"

enum {
    MAX_PERIOD = 96,
    MAX_LOOKBACK = 2048,
    BURN_EVENTS = 8192,
    EAGER_SEARCHES = 24,
    LATER_SEARCHES = 31
};

struct loop {
    uint32_t length;
    uint64_t key;
    struct event events[MAX_PERIOD]; /* one round, starting at the point where it was found */
};

uint32_t spin_visits[SPIN_FILTER_SIZE], spin_epoch;

static struct loop loops[MAX_THREADS];
static struct table endless = {.limit = 1 << 12};

static struct call_start {
    uint64_t run;
    uint32_t event;
    unsigned searches; /* for a loop, since the last that found one */
} call_starts[MAX_THREADS];

static struct {
    unsigned thread; /* the last to burn */
    bool due, chosen;
    uint32_t event, mark; /* where the trace stood */
    uint64_t spent;
} burn;

void spin_forget(void)
{
    table_clear(&endless);
}

void spin_save(unsigned thread)
{
    if (has_bit(engine.sets.parked, thread))
        JOURNAL(loops[thread]);
}

static bool same_place(const struct event *event, uintptr_t address, uintptr_t pc)
{
    return event->pc == pc && (event->address == address || (event->address & TRACE_ABSTRACT));
}

static bool on_stack(unsigned thread, uintptr_t address)
{
    return (uintptr_t)engine.threads[thread].stack_top - address <= STACK_SIZE;
}

/* Counters and temporaries on the thread's own stack may change in a loop that only waits. */
static bool watched(const struct event *event)
{
    return !(event->address & TRACE_ABSTRACT) &&
           !(event_is_plain(event->kind) && !(event->flags & EVENT_POINT) &&
             on_stack(event->thread, event->address));
}

static bool same_event(const struct event *a, const struct event *b)
{
    return a->pc == b->pc && a->address == b->address && a->kind == b->kind &&
           a->kind != EVENT_WAIT && (a->value == b->value || !watched(a));
}

static bool loop_unchanged(const struct loop *loop)
{
    for (const struct event *event = loop->events; event < loop->events + loop->length; event++) {
        if (!watched(event) || trace_peek(event->address, event->size) == event->value)
            continue;
        const struct event *earlier = loop->events;
        while (earlier < event && !(events_overlap(earlier, event) && event_writes(earlier->kind)))
            earlier++;
        if (earlier == event)
            return false;
    }
    return true;
}

unsigned spin_unchanged(unsigned threads)
{
    FOR_EACH_BIT (id, threads)
        if (!loop_unchanged(&loops[id]))
            threads &= ~bit(id);
    return threads;
}

/* The current thread's latest events in this call, newest first. */
static uint32_t recent_events(const struct event *recent[2 * MAX_PERIOD])
{
    unsigned id = trace.thread;
    uint32_t count = 0, end = trace_length();
    uint32_t start = trace.wrapped ? 0 : call_starts[id].event;
    for (uint32_t at = end; at > start && end - at < MAX_LOOKBACK && count < 2 * MAX_PERIOD; at--)
        if (trace.events[at - 1].thread == id)
            recent[count++] = &trace.events[at - 1];
    return count;
}

static bool find_loop(struct loop *loop, uintptr_t address, uintptr_t pc)
{
    const struct event *recent[2 * MAX_PERIOD];
    struct call_start *call = &call_starts[trace.thread];
    if (call->run != engine.runs)
        *call = (struct call_start){.run = engine.runs};
    /* A long call that makes progress comes here at every point. */
    if (++call->searches > EAGER_SEARCHES && call->searches % LATER_SEARCHES &&
        trace.next < trace.checkpoint)
        return false;
    uint32_t count = recent_events(recent);
    for (uint32_t length = 1; 2 * length <= count; length++) {
        if (!same_place(recent[length - 1], address, pc))
            continue;
        uint32_t same = 0;
        while (same < length && same_event(recent[same], recent[same + length]))
            same++;
        if (same < length)
            continue;
        call->searches = 0;
        loop->length = length;
        loop->key = (uintptr_t)engine.current->stack_top - (uintptr_t)__builtin_frame_address(0);
        for (uint32_t i = 0; i < length; i++) {
            loop->events[i] = *recent[length - 1 - i];
            loop->key = hash_mix(loop->key, loop->events[i].pc);
        }
        return loop_unchanged(loop);
    }
    return false;
}

/* Every access is a checkpoint while a thread burns, so that the loop's end is seen at once. */
static void begin_burn(bool chosen)
{
    engine.burning = true;
    burn.chosen = chosen;
    burn.event = trace_length();
    burn.mark = trace.mark_count;
    burn.spent = 0;
    trace.checkpoint = trace.limit = trace.events;
}

void spin_end_burn(void)
{
    engine.burning = false;
    if (burn.chosen)
        engine_meet(FAULT_CONTENTION);
}

void spin_begin_call(void)
{
    call_starts[trace.thread] = (struct call_start){engine.runs, trace_length(), 0};
    if (engine.burning)
        spin_end_burn();
}

static bool in_loop(const struct loop *loop, uintptr_t address, uintptr_t pc)
{
    for (uint32_t i = 0; i < loop->length; i++)
        if (same_place(&loop->events[i], address, pc))
            return true;
    return false;
}

static unsigned others_runnable(void)
{
    return engine_runnable(~(engine.sets.held | engine.sets.resting | bit(trace.thread)));
}

enum burn_state { BURN_GOES_ON, BURN_OVER, BURN_STUCK };

/* Each round leaves the trace as it was, and takes a second, for loops that watch the clock. */
static enum burn_state continue_burn(const struct loop *loop, uintptr_t address, uintptr_t pc)
{
    if (!in_loop(loop, address, pc) || trace_length() - burn.event > 2 * MAX_PERIOD)
        return BURN_OVER;
    if (same_place(loop->events, address, pc)) {
        if (!loop_unchanged(loop))
            return BURN_OVER;
        trace.next = trace.events + burn.event;
        trace.mark_count = burn.mark;
        burn.spent += loop->length;
        engine.effort += loop->length;
        uint32_t *known = table_at(&endless, loop->key);
        if (*known || burn.spent > (uint64_t)BURN_EVENTS * engine.patience) {
            *known = true;
            return BURN_STUCK;
        }
        time_pass(NANOSECONDS);
    }
    bool gated = has_bit(engine.sets.gated, trace.thread) && !gate_open(engine.current->gate);
    return gated || (!burn.chosen && others_runnable()) ? BURN_OVER : BURN_GOES_ON;
}

bool spin_point(uintptr_t address, uintptr_t pc)
{
    unsigned id = trace.thread;
    struct loop *loop = &loops[id];
    if (engine.burning) {
        enum burn_state state = continue_burn(loop, address, pc);
        if (state == BURN_GOES_ON)
            return true;
        spin_end_burn();
        if (state == BURN_STUCK) {
            if (burn.chosen)
                engine_stop(END_ABANDONED);
            engine.sets.parked |= bit(id);
            engine.sets.stuck |= bit(id);
            return false;
        }
    }
    if (!find_loop(loop, address, pc))
        return false;
    bool gated = has_bit(engine.sets.gated, id) && !gate_open(engine.current->gate);
    if (!engine.stalled && !gated && others_runnable()) {
        unsigned useful = *table_at(&endless, loop->key) ? 1 : 3;
        if (engine_choose(&(struct choice){CHOICE_FAULT, 3, useful, 0, false})) {
            engine.stalled = true;
            begin_burn(true);
            return true;
        }
    }
    engine.sets.parked |= bit(id);
    return false;
}

unsigned spin_release(void)
{
    const struct thread_sets *sets = &engine.sets;
    unsigned threads = sets->live & sets->parked & ~(sets->stuck | sets->held);
    FOR_EACH_BIT (id, threads & sets->gated)
        if (!gate_open(engine.threads[id].gate))
            threads &= ~bit(id);
    if (!threads)
        return 0;
    unsigned later = engine.current ? threads & -bit(engine.current->id + 1) : 0;
    burn.thread = lowest_bit(later ? later : threads);
    burn.due = true;
    return bit(burn.thread);
}

void spin_resume(void)
{
    unsigned id = trace.thread;
    engine.sets.parked &= ~bit(id);
    engine.sets.stuck &= ~bit(id);
    if (burn.due && burn.thread == id)
        begin_burn(false);
    burn.due = false;
}
