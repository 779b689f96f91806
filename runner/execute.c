#include "runner/execute.h"

#include "runner/calls/callbacks.h"
#include "runner/calls/conduct.h"
#include "runner/calls/coverage.h"
#include "runner/calls/results.h"
#include "runner/calls/turns.h"
#include "runner/fiber/queue.h"
#include "runner/fiber/spin.h"
#include "runner/program/program.h"
#include "runner/race/races.h"
#include "runner/sequential.h"
#include "runner/threads/thread.h"
#include "runner/weak/weak.h"

static struct execution *const execution = &runtime.execution;

static struct {
    const struct plan *plan;
    uint32_t began[MAX_CONCURRENT], returned[MAX_CONCURRENT]; /* by call: numbers of steps */
} run;

static inline void make_call(unsigned call)
{
    struct thread *self = runtime.engine.current;
    struct history *history = &execution->history;
    int locks_before = self->locks_held;
    execution->current_calls[self->id] = (int)call;
    execution->first_events[call] = trace_length();
    run.began[call] = execution->trace.step_count;
    self->began = runtime.engine.options.real_time ? &run.began[call] : NULL;
    self->faults_met = 0;
    spin_begin_call();
    calls_make(runtime.subject.test->prefix + call, &history->outcome.results[call]);
    if (UNLIKELY(runtime.weak.lent))
        weak_settle();
    if (UNLIKELY(runtime.engine.completing_spin))
        spin_end_completion();
    if (runtime.engine.options.real_time) {
        run.returned[call] = execution->trace.step_count;
        runtime.log.step->flags |= STEP_ENDS_CALL | (self->began ? STEP_BEGINS_CALL : 0);
        self->began = NULL;
    }
    if (UNLIKELY(runtime.callbacks.made[self->id].questions) && conduct_has_retried())
        history->retried |= bit(call);
    history->faults_met[call] = (uint8_t)self->faults_met;
    history->holding |= self->locks_held > locks_before ? bit(call) : 0;
    execution->current_calls[self->id] = NO_CALL;
}

static void run_concurrently(void)
{
    runtime.engine.current->faults = run.plan->faults;
    FOR_EACH_BIT (call, execution->thread_calls[runtime.log.thread])
        make_call(call);
}

static void run_serially(void)
{
    struct thread *self = runtime.engine.current;
    for (unsigned i = 0; i < run.plan->order->count; i++) {
        unsigned call = run.plan->order->calls[i];
        if (!has_bit(execution->thread_calls[self->id], call))
            continue;
        turns_await(call);
        self->faults = run.plan->order->faults[call];
        unsigned offered = runtime.engine.faults_offered;
        runtime.engine.faults_offered = 0;
        make_call(call);
        execution->history.faults_reached[call] = (uint8_t)runtime.engine.faults_offered;
        runtime.engine.faults_offered |= offered;
        turns_pass();
    }
}

static void note_real_time(struct outcome *outcome, uint32_t count)
{
    unsigned returned = 0;
    for (unsigned call = 0; call < count; call++)
        returned |= outcome->results[call].state == CALL_RETURNED ? bit(call) : 0;
    FOR_EACH_BIT (later, returned) {
        unsigned earlier = 0;
        for (unsigned call = count; call-- > 0;)
            earlier = 2 * earlier + (run.returned[call] < run.began[later]);
        outcome->preceding[later] = (uint16_t)(earlier & returned);
    }
}

/* Clears the execution, and gives each thread its calls. */
static void begin(const struct test *test, const struct plan *plan)
{
    struct history *history = &execution->history;
    const struct order *order = plan->order;
    uint32_t count = test->concurrent;
    unsigned included = order ? 0 : bit(count) - 1;
    run.plan = plan;
    runtime.order = order;
    history->blocked = history->holding = history->split = history->retried = 0;
    history->failed_allocation = history->rests = 0;
    history->polls = history->reaches_allocation = history->waits_for_lock =
        history->unlocked_twice = false;
    history->has_threads = runtime.engine.sets.live;
    memset(history->clock.counts, 0, sizeof history->clock.counts);
    for (unsigned i = 0; order && i < order->count; i++)
        included |= bit(order->calls[i]);
    for (unsigned thread = 0; thread < FIRST_BACKGROUND; thread++) {
        execution->thread_calls[thread] = 0;
        execution->current_calls[thread] = NO_CALL;
    }
    for (unsigned call = 0; call < count; call++) {
        execution->thread_calls[test_concurrent(test)[call].thread] |= included & bit(call);
        history->outcome.results[call].state = CALL_NOT_STARTED;
        runtime.subject.variables[test->prefix + call].live = false;
        runtime.subject.returned[test->prefix + call].count = 0;
    }
    memset(history->outcome.preceding, 0, sizeof history->outcome.preceding);
    memset(history->faults_met, 0, sizeof history->faults_met);
    memset(history->faults_reached, 0, sizeof history->faults_reached);
    runtime.subject.test = test;
    callbacks_begin_execution();
    runtime.inputs = (struct inputs){0};
    coverage_begin_run();
}

/* Returns the thread whose lock or end a blocked thread waits for, or -1. */
static int awaited_thread(unsigned thread)
{
    int holder = execution_lock_holder(execution, thread);
    execution->history.waits_for_lock |= holder >= 0;
    return holder >= 0 ? holder : thread_awaited(execution->pending[thread].address);
}

/* A cycle of threads that wait for each other is a deadlock, whatever the serial orders do. */
static void find_deadlock(void)
{
    int awaited[MAX_THREADS];
    thread_set waiting = runtime.engine.blocked & ~runtime.engine.sets.timed, before;
    FOR_EACH_BIT (thread, runtime.engine.blocked)
        awaited[thread] = awaited_thread(thread);
    do {
        before = waiting;
        FOR_EACH_BIT (thread, before)
            if (awaited[thread] < 0 || !has_bit(waiting, (unsigned)awaited[thread]))
                waiting &= ~thread_bit(thread);
    } while (waiting != before);
    if (waiting && result_passed(execution->history.ending))
        execution->history.ending = result_fail(KIND_DEADLOCK);
}

/* Notes the calls that did not return, and what their threads were waiting for. */
__attribute__((noinline)) static void note_unfinished(void)
{
    const struct engine *engine = &runtime.engine;
    struct history *history = &execution->history;
    execution->spinning = 0;
    FOR_EACH_BIT (thread, engine->unfinished & TEST_THREADS) {
        int call = execution->current_calls[thread];
        if (call == NO_CALL)
            continue;
        history->blocked |= bit((unsigned)call);
        execution->spinning |= has_bit(engine->spinning, thread) ? bit((unsigned)call) : 0;
        history->faults_met[call] = (uint8_t)engine->threads[thread].faults_met;
    }
    history->polls = execution->spinning;
    /* The depth of its stack tells the callers of a function that waits apart. */
    FOR_EACH_BIT (id, engine->unfinished & BACKGROUND) {
        const struct thread *thread = &engine->threads[id];
        uintptr_t place = has_bit(engine->blocked, id) ? thread->pending.pc : 0;
        uintptr_t depth = place ? (uintptr_t)thread->stack_top - thread->context.sp : 0;
        history->rests |= (uint64_t)1 << hash_mix(place, depth) % 64;
    }
    FOR_EACH_BIT (thread, engine->blocked)
        execution->pending[thread] = engine->threads[thread].pending;
    /* Abandoned executions are common, and nothing judges them. */
    if (!result_has_reason(engine->ending.result, REASON_ABANDONED))
        find_deadlock();
}

/* Observers are to see the time that they would after the concurrent execution. */
static void conclude_clock(struct history *history)
{
    if (runtime.order && runtime.order->clock.end)
        time_set(runtime.order->clock.end);
    history->clock.end = time_after(0);
}

static void conclude_history(const struct test *test)
{
    struct history *history = &execution->history;
    struct outcome *outcome = &history->outcome;
    history->ending = runtime.engine.ending.result;
    history->inputs = runtime.inputs;
    if (UNLIKELY(runtime.callbacks.unlocked))
        history->split = callbacks_split_calls();
    conclude_clock(history);
    if (runtime.engine.unfinished | runtime.engine.blocked)
        note_unfinished();
    for (unsigned call = 0; call < test->concurrent; call++)
        if (outcome->results[call].state == CALL_RETURNED && outcome->results[call].fresh)
            results_number(test->prefix + call, &outcome->results[call]);
    if (runtime.engine.options.real_time)
        note_real_time(outcome, test->concurrent);
    history->handover = UNLIKELY(history->has_threads) ? callbacks_handover() : HANDOVER_NONE;
    outcome->background = runtime.callbacks.background;
    outcome->releases = runtime.callbacks.releases;
}

static void conclude(const struct test *test)
{
    const struct engine *engine = &runtime.engine;
    execution->ending_call = execution_current_call(execution, engine->ending.thread);
    execution->new_sites = false;
    execution->clock_width = runtime.happens_before.width;
    execution->work = engine->work + execution->trace.event_count;
    execution->faults_offered = engine->faults_offered;
    execution->faults_injected = engine->faults_injected;
    execution->last_fault = engine->last_fault;
    execution->blocked_threads = engine->blocked;
    conclude_history(test);
}

static void locate_access(struct racing_access *access)
{
    access->call = execution_call_at(execution, access->event);
    access->writes = event_writes(execution->trace.events[access->event].kind);
    access->code = modules_encode(execution->trace.events[access->event].pc);
}

static void find_races(bool learn)
{
    struct races *races = &execution->races;
    struct race_search found = races_end(learn ? &runtime.sites : NULL);
    execution->new_sites = found.new_sites;
    if (UNLIKELY(!found.complete) && result_passed(execution->history.ending)) {
        engine_note_limit("makes too many accesses to be checked for data races");
        execution->history.ending = runtime.engine.ending.result;
    }
    for (uint32_t i = 0; i < races->count; i++) {
        locate_access(&races->list[i].earlier);
        locate_access(&races->list[i].later);
    }
}

const struct execution *runner_execute(const struct test *test, const struct plan *plan)
{
    bool serial = plan->order != NULL;
    runner_rewind();
    begin(test, plan);
    if (plan->scheduler)
        plan->scheduler->trace = &execution->trace;
    runtime.engine.options = (struct engine_options){
        .scheduler = plan->scheduler,
        .faults = plan->faults,
        .fault_budget = plan->fault_budget,
        .work_budget = plan->work_budget,
        .real_time = !serial && test->concurrent > 2,
        .wakes_at_rest = plan->wakes_at_rest,
        .when_idle = serial ? turns_hand_over : NULL,
    };
    for (unsigned thread = 1; thread < FIRST_BACKGROUND; thread++)
        if (execution->thread_calls[thread])
            engine_spawn(thread, serial ? run_serially : run_concurrently);
    if (serial)
        turns_begin();
    weak_begin(plan->memory, plan->probes);
    execution->races.count = 0;
    if (plan->races != RACES_IGNORE)
        races_begin();
    engine_run();
    conclude(test);
    weak_conclude();
    execution->flawed_event = NO_FLAW;
    if (UNLIKELY(program_is_running()))
        program_conclude(execution);
    if (plan->scheduler)
        plan->scheduler->finish(plan->scheduler, execution);
    if (plan->races != RACES_IGNORE)
        find_races(plan->races == RACES_LEARN);
    return execution;
}

static void save_site(struct schedule *schedule, uintptr_t pc)
{
    if (!pc || !sites_contain(&runtime.sites, pc) || schedule->lacks_sites)
        return;
    uint32_t at = 0;
    schedule->sites[schedule->site_count] = modules_encode(pc);
    while (schedule->sites[at] != schedule->sites[schedule->site_count])
        at++;
    schedule->site_count += at == schedule->site_count;
    schedule->lacks_sites = schedule->site_count == MAX_SITES;
}

void execution_save_schedule(const struct execution *last, struct schedule *schedule)
{
    const struct trace *trace = &last->trace;
    schedule_copy(schedule, last->schedule);
    for (uint32_t i = 0; i < trace->visible_count; i++)
        if (trace->events[trace->visible[i]].flags & EVENT_POINT)
            save_site(schedule, trace->events[trace->visible[i]].pc);
    for (size_t i = 0; trace->truncated && i < runtime.sites.count; i++)
        save_site(schedule, runtime.sites.places[i]);
    FOR_EACH_BIT (id, runtime.engine.unfinished)
        save_site(schedule, runtime.engine.threads[id].site);
}

void runner_run_observers(const struct test *test, enum call_state states[MAX_CALLS])
{
    const struct history *history = &execution->history;
    uint32_t first = test->prefix + test->concurrent;
    for (uint32_t i = test->prefix; i < test_length(test); i++)
        states[i] = i < first ? history->outcome.results[i - test->prefix].state : CALL_NOT_STARTED;
    if (!result_passed(history->ending) || history->blocked)
        return;
    for (uint32_t i = first; i < test_length(test); i++) {
        const struct call_run *observer = runner_call(test, i, NULL, OBSERVER_BUDGET);
        states[i] = observer->result.state;
        if (observer->end != CALL_END_CLEAN && observer->end != CALL_END_SKIPPED)
            return;
    }
}
