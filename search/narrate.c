#include "search/narrate.h"

#include "base/table.h"
#include "runner/modules.h"
#include "runner/stack.h"
#include "search/explore.h"
#include "search/observe.h"

enum {
    GRANULE = 4,
    MAX_GRANULES = 1024,
    LEADING_EVENTS = 6,
    LATE_MOMENTS = 64,
    RESERVED_MOMENTS = 2 * MAX_THREADS
};

static struct narrative *told;
static uint32_t next_event, failing_event;
static bool wanted[MAX_TOLD_EVENTS]; /* the events that get a moment */
static unsigned cut_off;             /* the threads that a failure ends while they are preempted */
static bool observing;

__attribute__((noinline)) void duet_failing_step(void)
{
    __asm__ volatile("");
}

static struct execution execution;

static void run(const struct plan *plan)
{
    plan->scheduler->start(plan->scheduler);
    runner_execute(plan, &execution);
}

/* For each granule: the threads that touch it, and above them those that write it. */
static bool visit_granules(struct table *granules, const struct event *event, bool marks)
{
    uint64_t first = event->address / GRANULE,
             end = (event->address + event->size + GRANULE - 1) / GRANULE;
    uint32_t own = bit(event->thread),
             touch = own | (event_writes(event->kind) ? own << MAX_THREADS : 0);
    uint32_t conflicting =
        event_writes(event->kind) ? UINT16_MAX & ~own : (UINT16_MAX & ~own) << MAX_THREADS;
    for (uint64_t granule = first; event->size && granule < MIN(end, first + MAX_GRANULES);
         granule++) {
        uint32_t *users = table_at(granules, granule);
        if (marks)
            *users |= touch;
        else if (*users & conflicting)
            return true;
    }
    return false;
}

/* A cause is named after the first field in its stretch, so the events that lead one are wanted
 * too. Of many events, the first ones show the cause and the last ones the failure. */
static void choose_moments(const struct races *races)
{
    static struct table granules = {.limit = 1 << 22};
    uint32_t count = told->event_count, total = 0, seen = 0;
    int calls[MAX_THREADS];
    unsigned leads[MAX_THREADS] = {0};
    memset(calls, NO_CALL, sizeof calls);
    table_clear(&granules);
    for (uint32_t i = 0; i < count; i++)
        visit_granules(&granules, &trace.events[i], true);
    for (uint32_t i = 0; i < count; i++) {
        const struct event *event = &trace.events[i];
        told->events[i].shared = visit_granules(&granules, event, false);
        wanted[i] =
            told->events[i].shared || (event->kind >= EVENT_LOCK && event->kind <= EVENT_POST);
        bool boundary = (event->kind >= EVENT_LOCK && event->kind <= EVENT_READ_UNLOCK) ||
                        runner_call_at(i) != calls[event->thread];
        calls[event->thread] = runner_call_at(i);
        leads[event->thread] = boundary ? LEADING_EVENTS : leads[event->thread];
        if (leads[event->thread] && !engine_stacks_hold(event->address)) {
            leads[event->thread]--;
            wanted[i] = true;
        }
        total += wanted[i];
    }
    for (uint32_t i = 0; i < count; i++) {
        seen += wanted[i];
        wanted[i] &= seen <= MAX_MOMENTS - LATE_MOMENTS - 3 * RESERVED_MOMENTS ||
                     total - seen < LATE_MOMENTS;
    }
    for (uint32_t i = 0; i < races->count; i++) {
        if (races->list[i].later >= count)
            continue;
        told->races[told->race_count++] =
            (struct told_race){races->list[i].earlier, races->list[i].later};
        wanted[races->list[i].earlier] = wanted[races->list[i].later] = true;
    }
    failing_event = count;
    cut_off = 0;
    for (uint32_t step = 1; step < trace.step_count; step++) {
        if (!(trace.steps[step].flags & STEP_PREEMPTS))
            continue;
        told->preemptions++;
        uint32_t at = trace.steps[step].event;
        if (at - 1 < count)
            told->events[at - 1].pauses = wanted[at - 1] = true;
        while (at < count && trace.events[at].thread != trace.steps[step - 1].thread)
            at++;
        failing_event = MIN(failing_event, at);
        if (at < count)
            told->events[at].resumes = wanted[at] = true;
        else if (count == trace_length())
            cut_off |= bit(trace.steps[step - 1].thread);
    }
    if (told->kind == KIND_DATA_RACE && told->race_count)
        failing_event = told->races[0].later;
    if (engine.ending.end == END_FAILED) {
        failing_event = UINT32_MAX;
        wanted[MAX(count, 1) - 1] = true;
    }
}

static int16_t take_moment(int16_t reused)
{
    if (reused < 0 && told->moment_count == MAX_MOMENTS)
        return -1;
    int16_t index = (int16_t)(reused < 0 ? (int)told->moment_count++ : reused);
    stack_capture(&told->moments[index]);
    return index;
}

static void tell(struct told_event *entry, const struct event *event)
{
    const struct block *block = heap_find(event->address);
    /* An overflow is named by the block before it. */
    for (uintptr_t back = HEAP_ALIGNMENT; !block && back <= 4 * (uintptr_t)HEAP_ALIGNMENT;
         back += HEAP_ALIGNMENT)
        block = heap_find(event->address - back);
    entry->event = *event;
    entry->event.pc = modules_encode(event->pc);
    entry->block = block ? block->start : 0;
    entry->on_stack = engine_stacks_hold(event->address);
    entry->call = (int16_t)runner_current_call(event->thread);
}

/* By the next event of any thread, the last one has happened. gcc's struct copies are the
 * exception, but they are wider than the values that are kept. */
static void settle_last(void)
{
    if (!next_event || next_event > told->event_count || observing)
        return;
    const struct event *event = &trace.events[next_event - 1];
    struct told_event *entry = &told->events[next_event - 1];
    bool has_value = !(event->address & TRACE_ABSTRACT) && event->kind != EVENT_FREE;
    entry->event.value = event->value;
    entry->after = has_value && event_writes(event->kind) ? trace_peek(event->address, event->size)
                                                          : event->value;
}

static void watch(const struct event *event, bool blocked)
{
    if (!event) {
        told->failing_thread = trace.thread;
        if (!observing && trace_length() == told->event_count && trace_length() &&
            trace.next[-1].thread == trace.thread)
            told->fatal_event = (int)told->event_count - 1;
        told->failing_moment = take_moment(-1);
        duet_failing_step();
        return;
    }
    if (observing)
        return;
    if (blocked) {
        struct told_event *entry = &told->waits[event->thread].event;
        tell(entry, event);
        if (told->waits[event->thread].waits || has_bit(cut_off, event->thread))
            entry->moment = take_moment(entry->moment);
        return;
    }
    uint32_t index = (uint32_t)(event - trace.events);
    if (index == next_event)
        settle_last();
    next_event = index + 1;
    if (index < told->event_count && !trace.wrapped) {
        tell(&told->events[index], event);
        if (wanted[index])
            told->events[index].moment = take_moment(told->events[index].moment);
    }
    if (index == failing_event)
        duet_failing_step();
}

static void run_observers(enum call_state *states)
{
    struct result result;
    for (uint32_t i = worker.test.prefix + worker.test.concurrent; i < test_length(&worker.test);
         i++) {
        enum call_end end = runner_call(i, &result, NULL, OBSERVER_BUDGET);
        states[i] = result.state;
        if (end != CALL_END_CLEAN && end != CALL_END_SKIPPED)
            return;
    }
}

/* Fills in the state of each call after the prefix, running the observers if they are due. */
static void finish(enum call_state *states)
{
    const struct test *test = &worker.test;
    for (uint32_t i = test->prefix; i < test_length(test); i++)
        states[i] = i < test->prefix + test->concurrent
                        ? execution.outcome.results[i - test->prefix].state
                        : CALL_NOT_STARTED;
    observing = true;
    if (engine.ending.end == END_AT_REST && !execution.blocked)
        run_observers(states);
    observing = false;
}

static bool add_alternative(void *seen, const struct order *order)
{
    static char texts[MAX_CALLS][RESULT_TEXT_SIZE];
    static enum call_state states[MAX_CALLS];
    const struct test *test = &worker.test;
    char *line = told->alternatives[told->alternative_count];
    (void)seen;
    subject.texts = texts;
    runner_execute(&(struct plan){.work_budget = SERIAL_BUDGET, .order = order}, &execution);
    finish(states);
    FILE *out = fmemopen(line, sizeof *told->alternatives - 1, "w");
    for (uint32_t i = test->prefix; i < test_length(test); i++) {
        uint32_t thread = test->calls[i].thread;
        if (i > test->prefix)
            fputs(thread == test->calls[i - 1].thread ? "; " : thread ? " | " : "; then ", out);
        fputs(states[i] == CALL_RETURNED     ? (texts[i][0] ? texts[i] : "-")
              : states[i] == CALL_UNFINISHED ? "blocked"
                                             : "not run",
              out);
    }
    fclose(out);
    uint32_t same = 0;
    while (strcmp(told->alternatives[same], line) != 0)
        same++;
    told->alternative_count += same == told->alternative_count;
    return told->alternative_count == MAX_ALTERNATIVES;
}

/* A first run, at full speed, shows which events are worth a stack. */
static void survey(const struct plan *plan)
{
    struct races races;
    run(plan);
    races_find(&races, false);
    explore_excuse_races(&races);
    told->event_count = trace.wrapped ? 0 : MIN(trace_length(), MAX_TOLD_EVENTS);
    told->holding = execution.holding;
    told->faults = engine.faults_injected;
    for (uint32_t i = 0; i < told->event_count; i++)
        told->events[i] = (struct told_event){.moment = -1};
    choose_moments(&races);
    for (unsigned id = 0; id < MAX_THREADS; id++) {
        int holder = judge_lock_holder(id);
        told->waits[id] = (struct told_wait){has_bit(engine.stranded, id), holder, {.moment = -1}};
    }
}

void narrate(struct narrative *narrative, const struct plan *plan, const struct ruling *ruling)
{
    static struct execution concurrent;
    told = narrative;
    memset(told, 0, offsetof(struct narrative, states));
    told->alternative_count = told->race_count = told->moment_count = next_event = 0;
    told->kind = ruling->kind;
    told->unexplained = ruling->unexplained;
    told->failing_thread = told->fatal_event = told->failing_moment = -1;
    told->bias = modules[0].bias;
    subject.texts = told->results;
    runner_prepare(&worker.test);
    for (uint32_t i = 0; i < worker.test.prefix; i++)
        told->states[i] = CALL_RETURNED;
    for (uint32_t i = 0; i < worker.test.concurrent; i++) {
        const struct facts *facts = &subject.facts[test_concurrent(&worker.test)[i].function];
        told->readers |= facts->returns && !facts->mutates ? bit(i) : 0;
    }
    survey(plan);

    trace.watcher = watch;
    run(plan);
    if (engine.ending.end == END_AT_REST)
        settle_last();
    FOR_EACH_BIT (thread, told->event_count + MAX_THREADS < MAX_TOLD_EVENTS ? cut_off : 0) {
        told->events[told->event_count] = told->waits[thread].event;
        told->events[told->event_count++].resumes = true;
    }
    execution_copy(&concurrent, &execution);
    finish(told->states);
    trace.watcher = NULL;
    if (engine.ending.end == END_FAILED)
        memcpy(told->message, engine.ending.message, sizeof told->message);
    if (told->kind == KIND_WRONG_RESULT)
        oracle_each_order(test_concurrent(&worker.test), bit(worker.test.concurrent) - 1,
                          concurrent.outcome.preceding, add_alternative, NULL);
    subject.texts = NULL;
}
