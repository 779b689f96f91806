#include "runner/fiber/spin.h"

#include "base/table.h"
#include "runner/fiber/expiry.h"
#include "runner/fiber/queue.h"
#include "runner/memory/journal.h"
#include "runner/os/inputs.h"

enum {
    MAX_PERIOD = 96,
    MAX_LOOKBACK = 2048,
    COMPARED_ROUNDS = 4,
    EAGER_SEARCHES = 24,
    EAGER_FINDS = 256,
    LATER_SEARCHES = 31,
    RECURSION_BYTES = 64 << 10 /* of stack, which no loop takes */
};

/* The work after which a spin to completion is given up: for a loop that has been endless before;
 * for one that the scheduler chose, or in which nothing changes; and for all others in one call.
 * Replays use the same bounds, so that they take the same path. */
enum { KNOWN_BUDGET = 256, SHORT_BUDGET = 8192, LONG_BUDGET = 1 << 21 };

/* What is known of a loop: that it has outlasted SHORT_BUDGET, or that it has been stuck. */
enum loop_history { LOOP_NEW, LOOP_LONG, LOOP_ENDLESS };

struct loop {
    uint32_t length;
    uint64_t key;
    struct event events[MAX_PERIOD]; /* one round, starting at the point where it was found */
};

static struct loop loops[MAX_THREADS];
static struct table histories = {.limit = 1 << 12}; /* enum loop_history, by key */
static bool distrusts_histories;

static struct call_start {
    uint64_t run;
    uint32_t event;
    unsigned searches; /* how often find_loop has been called since it last found one */
    unsigned finds;
    bool recurses;   /* what looked like its loop has kept growing the stack */
    uint64_t waited; /* the work of its spins to completion that have ended */
} call_starts[MAX_THREADS];

/* The spin to completion that is under way, or about to start. */
static struct {
    unsigned thread;         /* the one that spin_release picked last */
    bool due;                /* that thread starts when it is next scheduled */
    bool chosen;             /* the scheduler chose it, although other threads could run */
    uint32_t event, visible; /* the lengths of the trace at its start */
    uint64_t spent;          /* the work so far, which the run's budget does not count */
    int64_t time;            /* the clock at its start */
    uint32_t blocks_left;    /* likewise */
    const char *first_stack; /* likewise */
    const char *stack;       /* from here up are the thread's variables and registers */
    uint64_t state;          /* a hash of those, in the rounds after SHORT_BUDGET */
    unsigned compared;       /* in how many rounds that has been taken */
} completion;

void spin_forget(void)
{
    table_clear(&histories);
}

void spin_distrust(void)
{
    distrusts_histories = true;
}

void spin_save(unsigned thread)
{
    if (has_bit(runtime.engine.sets.parked, thread))
        JOURNAL(loops[thread]);
}

static bool same_place(const struct event *event, uintptr_t address, uintptr_t pc)
{
    return event->pc == pc && (event->address == address || (event->address & TRACE_ABSTRACT));
}

static bool on_stack(unsigned thread, uintptr_t address)
{
    return (uintptr_t)runtime.engine.threads[thread].stack_top - address <= STACK_SIZE;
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

thread_set spin_unchanged(thread_set threads)
{
    FOR_EACH_BIT (id, threads)
        if (!loop_unchanged(&loops[id]))
            threads &= ~thread_bit(id);
    return threads;
}

/* The current thread's latest events in this call, newest first. They are listed as needed. */
struct recent {
    const struct event *next, *first; /* the list has what lies from `next` on */
    uint32_t count;
    const struct event *events[2 * MAX_PERIOD];
};

static void begin_recent(struct recent *recent)
{
    uint32_t end = trace_length();
    uint32_t start = trace_current()->truncated ? 0 : call_starts[runtime.log.thread].event;
    recent->next = runtime.log.next;
    recent->first = recent->next - MIN(end - MIN(start, end), (uint32_t)MAX_LOOKBACK);
    recent->count = 0;
}

/* Returns whether there are so many. */
static inline bool has_recent(struct recent *recent, uint32_t count)
{
    const struct event *next = recent->next;
    uint32_t listed = recent->count;
    for (unsigned id = runtime.log.thread; listed < count && next > recent->first;) {
        recent->events[listed] = --next;
        listed += next->thread == id;
    }
    recent->next = next;
    recent->count = listed;
    return listed >= count;
}

static bool find_loop(struct loop *loop, uintptr_t address, uintptr_t pc)
{
    struct call_start *call = &call_starts[runtime.log.thread];
    if (call->run != runtime.engine.runs)
        *call = (struct call_start){.run = runtime.engine.runs};
    /* A long call that makes progress comes here at every point, so most of its searches are
     * skipped. So are those of a call that other threads keep waking from its loop. */
    if (call->recurses || (++call->searches > EAGER_SEARCHES && call->searches % LATER_SEARCHES &&
                           runtime.log.next < runtime.log.checkpoint))
        return false;
    struct recent list;
    const struct event *const *recent = list.events;
    begin_recent(&list);
    has_recent(&list, MAX_PERIOD);
    for (uint32_t length = 1, longest = list.count; length <= longest; length++) {
        if (!same_place(recent[length - 1], address, pc))
            continue;
        uint32_t same = 0;
        while (same < length && has_recent(&list, same + length + 1) &&
               same_event(recent[same], recent[same + length]))
            same++;
        if (same < length)
            continue;
        if (++call->finds <= EAGER_FINDS)
            call->searches = 0;
        loop->length = length;
        loop->key =
            (uintptr_t)runtime.engine.current->stack_top - (uintptr_t)__builtin_frame_address(0);
        for (uint32_t i = 0; i < length; i++) {
            loop->events[i] = *recent[length - 1 - i];
            loop->key = hash_mix(loop->key, loop->events[i].pc);
        }
        return loop_unchanged(loop);
    }
    return false;
}

/* Every access is a checkpoint while a thread spins to completion, so that the end of the loop is
 * seen at once. */
static void begin_completion(bool chosen)
{
    runtime.engine.completing_spin = true;
    completion.chosen = chosen;
    completion.event = trace_length();
    completion.visible = trace_current()->visible_count;
    completion.spent = completion.compared = 0;
    completion.time = time_after(0);
    completion.first_stack = stack_pointer();
    completion.blocks_left = runtime.coverage.blocks_left;
    runtime.log.checkpoint = runtime.log.limit = trace_current()->events;
}

/* A loop of plain accesses alone waits for nothing: it only happens to read the same memory. */
static bool may_wait(const struct loop *loop)
{
    for (const struct event *event = loop->events; event < loop->events + loop->length; event++)
        if (!event_is_plain(event->kind))
            return true;
    return false;
}

void spin_end_completion(void)
{
    runtime.engine.completing_spin = false;
    call_starts[runtime.log.thread].waited += completion.spent;
    if (completion.chosen && may_wait(&loops[runtime.log.thread]))
        engine_meet(FAULT_CONTENTION);
}

static void spend(uint64_t work)
{
    completion.spent += work;
    runtime.engine.cost += work;
}

bool spin_spend(uint64_t work)
{
    if (completion.spent > 2 * (uint64_t)LONG_BUDGET) {
        spin_end_completion();
        return false;
    }
    spend(work);
    return true;
}

void spin_begin_call(void)
{
    runtime.engine.calls++;
    runtime.engine.current->calls++;
    expiry_reset();
    if (runtime.engine.completing_spin)
        spin_end_completion();
    call_starts[runtime.log.thread] =
        (struct call_start){.run = runtime.engine.runs, .event = trace_length()};
}

static bool in_loop(const struct loop *loop, uintptr_t address, uintptr_t pc)
{
    for (uint32_t i = 0; i < loop->length; i++)
        if (same_place(&loop->events[i], address, pc))
            return true;
    return false;
}

static thread_set others_runnable(void)
{
    return engine_runnable(~(runtime.engine.sets.held_back | runtime.engine.sets.awaiting_idle |
                             thread_bit(runtime.log.thread)));
}

/* Whether a round has read no input, and left even the thread's own variables as they were. The
 * loop then has no way to end. */
static bool repeats_exactly(void)
{
    if (completion.compared == COMPARED_ROUNDS)
        return false;
    uint64_t state = hash_bytes(inputs_digest(), completion.stack,
                                (size_t)(runtime.engine.current->stack_top - completion.stack));
    bool same = completion.compared++ && state == completion.state;
    completion.state = state;
    return same;
}

/* The bound on a whole call also ends a loop of finite spins, such as one that counts its retries.
 */
static bool is_stuck(const struct loop *loop)
{
    uint64_t waited = call_starts[runtime.log.thread].waited;
    if (completion.spent + waited <= KNOWN_BUDGET)
        return false;
    uint32_t *history = table_at(&histories, loop->key);
    if (completion.chosen) {
        if (completion.spent > SHORT_BUDGET && *history == LOOP_NEW)
            *history = LOOP_LONG;
        return completion.spent > SHORT_BUDGET;
    }
    if (*history == LOOP_ENDLESS && !distrusts_histories)
        return runtime.execution.presumed_stuck = true;
    bool stuck = (completion.spent > SHORT_BUDGET && repeats_exactly()) ||
                 completion.spent + waited > LONG_BUDGET;
    if (stuck)
        *history = LOOP_ENDLESS;
    return stuck;
}

/* How long the thread spun must leave no mark, since that depends on the loop's history. */
static void undo_completion(void)
{
    time_set(completion.time);
    runtime.coverage.blocks_left = completion.blocks_left;
    completion.spent = 0;
}

enum completion_state { COMPLETION_GOES_ON, COMPLETION_OVER, COMPLETION_STUCK };

/* Each round of the loop is removed from the trace. It also moves the clock on by a second, so that
 * a loop that watches the clock ends. */
static enum completion_state continue_completion(const struct loop *loop, uintptr_t address,
                                                 uintptr_t pc)
{
    if (!in_loop(loop, address, pc) || trace_length() - completion.event > 2 * MAX_PERIOD)
        return COMPLETION_OVER;
    if (same_place(loop->events, address, pc)) {
        bool recurses =
            !completion.chosen && completion.first_stack - completion.stack > RECURSION_BYTES;
        call_starts[runtime.log.thread].recurses = recurses;
        if (recurses || !loop_unchanged(loop))
            return COMPLETION_OVER;
        races_rewind(completion.event);
        runtime.log.next = trace_current()->events + completion.event;
        trace_current()->visible_count = completion.visible;
        spend(loop->length);
        if (is_stuck(loop)) {
            undo_completion();
            return COMPLETION_STUCK;
        }
        time_pass(NANOSECONDS);
    }
    bool waiting = has_bit(runtime.engine.sets.waiting, runtime.log.thread) &&
                   !wait_satisfied(runtime.engine.current->awaited);
    return waiting || (!completion.chosen && others_runnable()) ? COMPLETION_OVER
                                                                : COMPLETION_GOES_ON;
}

__attribute__((noinline)) static bool visit_point(uintptr_t address, uintptr_t pc)
{
    unsigned id = runtime.log.thread;
    struct loop *loop = &loops[id];
    if (runtime.engine.completing_spin) {
        enum completion_state state = continue_completion(loop, address, pc);
        if (state == COMPLETION_GOES_ON)
            return true;
        spin_end_completion();
        if (state == COMPLETION_STUCK) {
            if (completion.chosen)
                engine_stop(REASON_ABANDONED);
            runtime.engine.sets.parked |= thread_bit(id);
            runtime.engine.sets.stuck |= thread_bit(id);
            return false;
        }
    }
    if (!find_loop(loop, address, pc))
        return false;
    bool waiting = has_bit(runtime.engine.sets.waiting, id) &&
                   !wait_satisfied(runtime.engine.current->awaited);
    if (!runtime.engine.spin_chosen && !waiting && others_runnable()) {
        if (engine_choose_unusual(DECISION_SPIN, table_get(&histories, loop->key) == LOOP_NEW)) {
            runtime.engine.spin_chosen = true;
            begin_completion(true);
            return true;
        }
    }
    runtime.engine.sets.parked |= thread_bit(id);
    return false;
}

/* Its frame holds the thread's registers, and none of the counts that change with each round. */
bool spin_point(uintptr_t address, uintptr_t pc)
{
    __builtin_unwind_init();
    completion.stack = stack_pointer();
    bool completing = visit_point(address, pc);
    completion.stack = NULL;
    return completing;
}

thread_set spin_release(void)
{
    const struct thread_sets *sets = &runtime.engine.sets;
    thread_set threads = sets->live & sets->parked & ~(sets->stuck | sets->held_back);
    FOR_EACH_BIT (id, threads & sets->waiting)
        if (!wait_satisfied(runtime.engine.threads[id].awaited))
            threads &= ~thread_bit(id);
    if (!threads)
        return 0;
    thread_set later =
        runtime.engine.current ? threads & (~(thread_set)1 << runtime.engine.current->id) : 0;
    completion.thread = lowest_bit(later ? later : threads);
    completion.due = true;
    return thread_bit(completion.thread);
}

void spin_resume(void)
{
    unsigned id = runtime.log.thread;
    runtime.engine.sets.parked &= ~thread_bit(id);
    runtime.engine.sets.stuck &= ~thread_bit(id);
    if (completion.due && completion.thread == id)
        begin_completion(false);
    completion.due = false;
}
