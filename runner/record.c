/* The failing execution runs twice. The first run, at full speed, shows which events are worth a
 * stack snapshot. The second run takes the snapshots. */
#include "runner/record.h"

#include "base/table.h"
#include "runner/excerpt.h"
#include "runner/fiber/engine.h"
#include "runner/fiber/stack.h"
#include "runner/memory/allocation.h"
#include "runner/program/program.h"
#include "runner/sequential.h"
#include "runner/settings.h"

#include <limits.h>

#include <errno.h>

enum {
    GRANULE = 4,
    SEVERAL = UINT8_MAX,
    MAX_GRANULES = 1024, /* of one event */
    LEADING_EVENTS = 6,
    LATE_STACKS = 64,
    PAUSE_STACKS = 64,
    MODEST_STACKS = 96,
    EARLY_STACKS = MAX_STACKS - LATE_STACKS - PAUSE_STACKS - 2 * MAX_RACES -
                   MAX_THREADS, /* the rest is for waits */
};

static struct traced_event events[MAX_TRACED_EVENTS];
static struct stack_snapshot stacks[MAX_STACKS];

static struct {
    struct failure_trace *failure;
    struct excerpt excerpt;
    uint32_t truncations;           /* the excerpt is of what follows the last of these */
    bool wanted[MAX_TRACED_EVENTS]; /* its events that get a stack snapshot */
    uint32_t next_event;            /* in the trace */
    uint32_t failing_event;         /* the event of the excerpt at which a debugger should stop */
    thread_set cut_off; /* the threads that were still preempted when the execution ended */
    uint32_t flaw; /* the event of the excerpt that is a flaw, or NOT_KEPT; see program/flaw.h */
    bool observing;
    uintptr_t failing_block; /* the heap block that the failing thread touched last, or 0 */
} recorder;

/* A debugger breaks on this name. */
__attribute__((noinline)) void duet_failing_step(void)
{
    __asm__ volatile("");
}

/* Returns the code of a set of threads when one is added to it. It is 0 for none, the id plus 1 for
 * one thread, and SEVERAL for more. */
static uint32_t with_thread(uint32_t set, unsigned thread)
{
    return set && set != thread + 1 ? SEVERAL : thread + 1;
}

/* The table holds, for each granule, the set of threads that touch it, and above that the set of
 * those that write it. With `add`, this adds the event to the table. Without, it returns whether
 * the event conflicts with another thread's. */
static bool visit_granules(struct table *granules, const struct event *event, bool add)
{
    uint64_t first = event->address / GRANULE,
             end = (event->address + event->size + GRANULE - 1) / GRANULE;
    bool writes = event_writes(event->kind);
    for (uint64_t granule = first; event->size && granule < MIN(end, first + MAX_GRANULES);
         granule++) {
        uint32_t *users = table_at(granules, granule);
        uint32_t touchers = with_thread(*users & SEVERAL, event->thread),
                 writers = with_thread(*users >> CHAR_BIT, event->thread);
        if (add)
            *users = touchers | (writes ? writers : *users >> CHAR_BIT) << CHAR_BIT;
        else if ((writes ? touchers : writers) == SEVERAL)
            return true;
    }
    return false;
}

static void find_shared_events(const struct trace *trace, uint32_t count)
{
    static struct table granules = {.limit = 1 << 22};
    table_clear(&granules);
    for (uint32_t i = 0; i < count; i++)
        visit_granules(&granules, &trace->events[recorder.excerpt.events[i]], true);
    for (uint32_t i = 0; i < count; i++)
        events[i].shared =
            visit_granules(&granules, &trace->events[recorder.excerpt.events[i]], false);
}

/* Wants the shared and the synchronising events, and returns how many it wants. A cause is named
 * after the first field that its stretch of code touches, so this also wants the first few events
 * of each call and after each lock or unlock. */
static uint32_t want_interactions(const struct execution *execution, uint32_t count)
{
    uint32_t total = 0;
    int calls[MAX_THREADS];
    unsigned leads[MAX_THREADS] = {0};
    memset(calls, NO_CALL, sizeof calls);
    for (uint32_t i = 0; i < count; i++) {
        const struct event *event = &execution->trace.events[recorder.excerpt.events[i]];
        int call = execution_call_at(execution, recorder.excerpt.events[i]);
        bool wanted = events[i].shared || (event->kind >= EVENT_LOCK && event->kind <= EVENT_POST);
        if ((event->kind >= EVENT_LOCK && event->kind <= EVENT_READ_UNLOCK) ||
            call != calls[event->thread])
            leads[event->thread] = LEADING_EVENTS;
        calls[event->thread] = call;
        if (leads[event->thread] && !engine_stacks_hold(event->address)) {
            leads[event->thread]--;
            wanted = true;
        }
        recorder.wanted[i] = wanted;
        total += wanted;
    }
    return total;
}

/* A function may start in the middle of a stretch. So a short trace gets more snapshots. */
static void want_more(const struct trace *trace, uint32_t count, uint32_t total)
{
    for (uint32_t i = 0; i < count && total < MODEST_STACKS; i++) {
        bool adds = !recorder.wanted[i] &&
                    !engine_stacks_hold(trace->events[recorder.excerpt.events[i]].address);
        recorder.wanted[i] |= adds;
        total += adds;
    }
}

static void mark_pauses(const struct trace *trace)
{
    for (uint32_t step = 1; step < trace->step_count; step++) {
        uint32_t paused = trace->steps[step].flags & STEP_PREEMPTS
                              ? excerpt_find(&recorder.excerpt, trace->steps[step].event - 1)
                              : NOT_KEPT;
        if (paused != NOT_KEPT)
            events[paused].pauses = true;
    }
}

/* When there are too many, the first ones and those before the first preemption show the cause, and
 * the last ones show the failure. */
static void keep_first_and_last(uint32_t count, uint32_t total)
{
    uint32_t paused = 0; /* how many are wanted up to that preemption */
    for (uint32_t i = 0; i < count && !(i && events[i - 1].pauses); i++)
        paused += recorder.wanted[i];
    for (uint32_t i = 0, seen = 0; i < count; i++) {
        seen += recorder.wanted[i];
        recorder.wanted[i] &= seen <= EARLY_STACKS || paused - seen < PAUSE_STACKS ||
                              total - seen < LATE_STACKS ||
                              total <= EARLY_STACKS + PAUSE_STACKS + LATE_STACKS;
    }
}

static void want_races(const struct races *races)
{
    struct failure_trace *failure = recorder.failure;
    for (uint32_t i = 0; i < races->count; i++) {
        uint32_t earlier = excerpt_find(&recorder.excerpt, races->list[i].earlier.event),
                 later = excerpt_find(&recorder.excerpt, races->list[i].later.event);
        if (earlier == NOT_KEPT || later == NOT_KEPT)
            continue;
        failure->races[failure->race_count++] = (struct traced_race){earlier, later};
        recorder.wanted[earlier] = recorder.wanted[later] = true;
    }
}

static void want_stale(const struct execution *execution)
{
    struct failure_trace *failure = recorder.failure;
    const struct trace *trace = &execution->trace;
    failure->memory = execution->history.stale ? execution->schedule->memory : MEMORY_SC;
    for (const struct stale_access *stale = trace->stale;
         stale < trace->stale + trace->stale_count && stale->event < failure->event_count;
         stale++) {
        failure->stale[failure->stale_count++] = *stale;
        recorder.wanted[stale->event] = recorder.wanted[stale->newer] = true;
    }
}

/* Wants a thread's events on both sides of each preemption. Returns the first event with which a
 * preempted thread resumes, or `count`. */
static uint32_t want_preemptions(const struct trace *trace, uint32_t count)
{
    uint32_t first_resumed = count;
    recorder.cut_off = 0;
    for (uint32_t i = 0; i < count; i++)
        recorder.wanted[i] |= events[i].pauses;
    for (uint32_t step = 1; step < trace->step_count; step++) {
        if (!(trace->steps[step].flags & STEP_PREEMPTS))
            continue;
        recorder.failure->preemptions++;
        unsigned preempted = trace->steps[step - 1].thread;
        uint32_t at = trace->steps[step].event;
        while (at < trace->event_count && trace->events[at].thread != preempted)
            at++;
        uint32_t resumed = excerpt_find(&recorder.excerpt, at);
        first_resumed = MIN(first_resumed, resumed);
        if (resumed != NOT_KEPT)
            events[resumed].resumes = recorder.wanted[resumed] = true;
        else if (at == trace->event_count)
            recorder.cut_off |= thread_bit(preempted);
    }
    return first_resumed;
}

static void choose_stacks(const struct execution *execution, const struct races *races)
{
    const struct failure_trace *failure = recorder.failure;
    uint32_t count = failure->event_count;
    find_shared_events(&execution->trace, count);
    uint32_t total = want_interactions(execution, count);
    mark_pauses(&execution->trace);
    keep_first_and_last(count, total);
    want_more(&execution->trace, count, total);
    want_races(races);
    want_stale(execution);
    recorder.failing_event = want_preemptions(&execution->trace, count);
    if (failure->kind == KIND_DATA_RACE && failure->race_count)
        recorder.failing_event = failure->races[0].later;
    if (result_failed(execution->history.ending)) {
        recorder.failing_event = UINT32_MAX;
        recorder.wanted[MAX(count, 1) - 1] = true;
    }
    recorder.flaw = excerpt_find(&recorder.excerpt, execution->flawed_event);
    if (recorder.flaw != NOT_KEPT) {
        recorder.failing_event = recorder.flaw;
        recorder.wanted[recorder.flaw] = true;
    }
}

/* Takes a stack snapshot, in place of `reused` unless that is NO_STACK. Returns its index, or
 * NO_STACK when there is no room. */
static int16_t take_stack(int16_t reused)
{
    struct failure_trace *failure = recorder.failure;
    if (reused == NO_STACK && failure->stack_count == MAX_STACKS)
        return NO_STACK;
    int16_t index = (int16_t)(reused == NO_STACK ? (int)failure->stack_count++ : reused);
    int error = errno; /* it is the subject's, and unwinding may change it */
    memset(&stacks[index], 0, sizeof stacks[index]);
    stack_capture(&stacks[index]);
    errno = error;
    return index;
}

/* The models keep their state in the worker's static variables; see end(3). */
static bool is_state_of_model(uintptr_t address)
{
    extern char etext, end;
    return address >= (uintptr_t)&etext && address < (uintptr_t)&end;
}

static void annotate(struct traced_event *entry, const struct event *event)
{
    const struct block *block = heap_find(event->address);
    /* An overflow is named by the block before it. */
    for (uintptr_t back = HEAP_ALIGNMENT; !block && back <= 4 * (uintptr_t)HEAP_ALIGNMENT;
         back += HEAP_ALIGNMENT)
        block = heap_find(event->address - back);
    entry->event = *event;
    entry->event.pc = modules_encode(event->pc);
    if (event->kind < EVENT_LOCK && is_state_of_model(event->address))
        entry->event.address |= TRACE_ABSTRACT;
    entry->block = block ? block->start : 0;
    entry->own_block = entry->block - heap_region_start(event->thread) < HEAP_REGION_SIZE;
    entry->on_stack = engine_stacks_hold(event->address);
    entry->call = (int16_t)execution_current_call(&runtime.execution, event->thread);
}

/* Returns where the excerpt has an event of the current trace, or NOT_KEPT. */
static uint32_t place_of(uint32_t event)
{
    return trace_current()->truncated == recorder.truncations
               ? excerpt_find(&recorder.excerpt, event)
               : NOT_KEPT;
}

/* Reads the values of the last event, which has happened by the time that any thread logs the next.
 * gcc's struct copies are the exception, but they are wider than the values that are kept. */
static void read_last_values(void)
{
    uint32_t next = recorder.next_event, place = place_of(next - 1);
    if (place == NOT_KEPT || recorder.observing)
        return;
    const struct event *event = &trace_current()->events[next - 1];
    struct traced_event *entry = &events[place];
    bool has_value = !(event->address & TRACE_ABSTRACT) && event->kind != EVENT_FREE;
    entry->event.value = event->value;
    entry->after = has_value && event_writes(event->kind) ? trace_peek(event->address, event->size)
                                                          : event->value;
}

static void on_failure(void)
{
    struct failure_trace *failure = recorder.failure;
    struct traced_event last = {0};
    if (trace_length())
        annotate(&last, &runtime.log.next[-1]);
    recorder.failing_block = last.block;
    failure->failing_thread = runtime.log.thread;
    if (!recorder.observing && place_of(trace_length() - 1) == failure->event_count - 1 &&
        runtime.log.next[-1].thread == runtime.log.thread)
        failure->fatal_event = (int)failure->event_count - 1;
    failure->failing_stack = take_stack(NO_STACK);
    duet_failing_step();
}

static void on_pending_event(const struct event *event)
{
    struct traced_wait *wait = &recorder.failure->waits[event->thread];
    annotate(&wait->event, event);
    if ((wait->waits || has_bit(recorder.cut_off, event->thread)) &&
        !runtime.engine.completing_spin)
        wait->event.stack = take_stack(wait->event.stack);
}

static void on_event(const struct event *event)
{
    uint32_t index = (uint32_t)(event - trace_current()->events);
    if (index == recorder.next_event)
        read_last_values();
    recorder.next_event = index + 1;
    uint32_t place = place_of(index);
    if (place == NOT_KEPT)
        return;
    struct traced_event *entry = &events[place];
    /* Each round of a spin to completion writes over the last. */
    bool repeats = runtime.engine.completing_spin && entry->event.pc == modules_encode(event->pc);
    annotate(entry, event);
    if (recorder.wanted[place] && !repeats)
        entry->stack = take_stack(entry->stack);
    if (place == recorder.failing_event)
        duet_failing_step();
}

static void watch(const struct event *event, bool pending)
{
    if (!event)
        on_failure();
    else if (recorder.observing)
        return;
    else if (pending)
        on_pending_event(event);
    else
        on_event(event);
}

static const struct execution *replay(const struct test *test, struct plan plan)
{
    plan.races = RACES_IGNORE;
    plan.scheduler->start(plan.scheduler);
    return runner_execute(test, &plan);
}

static void run_unwatched(const struct test *test, const struct plan *plan,
                          const struct races *races)
{
    struct failure_trace *failure = recorder.failure;
    const struct execution *execution = replay(test, *plan);
    excerpt_choose(&recorder.excerpt, execution, races);
    recorder.truncations = execution->trace.truncated;
    failure->event_count = recorder.excerpt.count;
    failure->holding = execution->history.holding;
    failure->abandons = execution->history.handover == HANDOVER_ABANDONED;
    failure->faults = execution->faults_injected;
    if (execution->history.unlocked_twice && execution->first_unlock < failure->event_count)
        failure->first_unlock = (int)execution->first_unlock;
    for (uint32_t i = 0; i < failure->event_count; i++)
        events[i] = (struct traced_event){.stack = NO_STACK};
    choose_stacks(execution, races);
    /* A program has no calls by which to tell where a thread is stuck in a loop. */
    thread_set waiting =
        execution->blocked_threads | (program_is_running() ? runtime.engine.spinning : 0);
    for (unsigned id = 0; id < MAX_THREADS; id++)
        failure->waits[id] = (struct traced_wait){
            has_bit(waiting, id), execution_lock_holder(execution, id), {.stack = NO_STACK}};
}

/* Appends the events that preempted threads were about to do. */
static void append_cut_off_events(void)
{
    struct failure_trace *failure = recorder.failure;
    FOR_EACH_BIT (thread, recorder.cut_off) {
        events[failure->event_count] = failure->waits[thread].event;
        events[failure->event_count].pending = true;
        events[failure->event_count++].resumes = true;
    }
}

static void run_watched(const struct test *test, const struct plan *plan)
{
    struct failure_trace *failure = recorder.failure;
    const struct ending *ending = &runtime.engine.ending;
    recorder.next_event = 0;
    recorder.failing_block = 0;
    runtime.log.watcher = watch;
    if (result_passed(replay(test, *plan)->history.ending))
        read_last_values();
    for (uint32_t i = 0; i < failure->stale_count; i++)
        events[failure->stale[i].event].after = failure->stale[i].value;
    append_cut_off_events();
    recorder.observing = true;
    runner_run_observers(test, failure->states);
    recorder.observing = false;
    runtime.log.watcher = NULL;
    if (result_failed(ending->result))
        memcpy(failure->message, ending->message, sizeof failure->message);
    memcpy(failure->output, program_output(), sizeof failure->output);
    if (runtime.execution.flawed_event != NO_FLAW)
        failure->failing_thread = (int)ending->thread;
    if (recorder.flaw != NOT_KEPT) {
        failure->fatal_event = (int)recorder.flaw;
        failure->failing_stack = events[recorder.flaw].stack;
    }
}

static void on_block(const struct block *block)
{
    struct failure_trace *failure = recorder.failure;
    int16_t *site = block->freed ? &failure->freed_stack : &failure->made_stack;
    if (block->start == recorder.failing_block)
        *site = take_stack(*site);
}

/* The block may be from the prefix, so that runs again too. */
static void find_block_sites(const struct test *test, const struct plan *plan)
{
    enum call_state states[MAX_CALLS];
    allocation_watch(on_block);
    runner_prepare(test);
    replay(test, *plan);
    runner_run_observers(test, states);
    allocation_watch(NULL);
}

void runner_record_failure(const struct test *test, const struct plan *plan, enum kind kind,
                           const struct races *races, struct failure_trace *trace)
{
    const struct races counted = *races; /* the next run may overwrite the original */
    recorder.failure = memset(trace, 0, sizeof *trace);
    trace->kind = kind;
    trace->failing_thread = trace->fatal_event = trace->first_unlock = -1;
    trace->failing_stack = trace->made_stack = trace->freed_stack = NO_STACK;
    for (unsigned i = 0; i < MAX_MODULES; i++)
        trace->biases[i] = runtime.modules[i].bias;
    trace->events = events;
    trace->stacks = stacks;
    runner_describe_results(trace->results);
    runner_prepare(test);
    for (uint32_t i = 0; i < test->prefix; i++)
        trace->states[i] = CALL_RETURNED;
    run_unwatched(test, plan, &counted);
    run_watched(test, plan);
    runner_describe_results(NULL);
    if (kind <= KIND_HEAP_OVERFLOW && recorder.failing_block)
        find_block_sites(test, plan);
}
