/* The concurrent calls of a test: at once, or in a serial order. */
#include "runner/callbacks.h"
#include "runner/queue.h"
#include "runner/results.h"
#include "runner/runner.h"
#include "runner/spin.h"

enum { TEST_THREADS = FOREGROUND & ~1 };

static struct {
    const struct plan *plan;
    struct execution *execution;
    unsigned calls[FIRST_BACKGROUND]; /* of each thread */
    int current[FIRST_BACKGROUND];
    uint32_t first_events[MAX_CONCURRENT];
    uint32_t began[MAX_CONCURRENT], returned[MAX_CONCURRENT]; /* steps */

    /* In a serial order. */
    unsigned started;
    uint32_t turns[MAX_CONCURRENT]; /* only addresses for events */
} run;

int runner_current_call(unsigned thread)
{
    return thread && thread < FIRST_BACKGROUND ? run.current[thread] : NO_CALL;
}

int runner_call_at(uint32_t event)
{
    unsigned thread = trace.events[event].thread;
    int found = NO_CALL;
    FOR_EACH_BIT (call, thread < FIRST_BACKGROUND ? run.calls[thread] : 0)
        if (run.execution->outcome.results[call].state != CALL_NOT_STARTED &&
            run.first_events[call] <= event)
            found = (int)call;
    return found;
}

static inline void make_call(unsigned call)
{
    struct thread *self = engine.current;
    struct execution *execution = run.execution;
    int locks_before = self->locks_held;
    run.current[self->id] = (int)call;
    run.first_events[call] = trace_length();
    run.began[call] = trace.step_count;
    self->began = engine.options.real_time ? &run.began[call] : NULL;
    self->faults_met = 0;
    spin_begin_call();
    calls_make(subject.test->prefix + call, &execution->outcome.results[call]);
    if (UNLIKELY(engine.burning))
        spin_end_burn();
    if (engine.options.real_time) {
        run.returned[call] = trace.step_count;
        trace.steps[trace.step_count - 1].flags |=
            STEP_ENDS_CALL | (self->began ? STEP_BEGINS_CALL : 0);
        self->began = NULL;
    }
    execution->faults_met[call] = (uint8_t)self->faults_met;
    execution->holding |= self->locks_held > locks_before ? bit(call) : 0;
    run.current[self->id] = NO_CALL;
}

static void run_concurrently(void)
{
    engine.current->faults = run.plan->faults;
    FOR_EACH_BIT (call, run.calls[trace.thread])
        make_call(call);
}

/* Lets one thread go: one whose blocked call can now go on, or else that of the next call. */
static bool hand_over(void)
{
    const struct order *order = run.plan->order;
    unsigned busy = 0;
    FOR_EACH_BIT (thread, TEST_THREADS)
        busy |= run.current[thread] != NO_CALL ? bit(thread) : 0;
    unsigned resumable = engine_runnable(busy);
    if (resumable) {
        engine.sets.held = TEST_THREADS & ~bit(engine_choose_thread(resumable));
        return true;
    }
    for (unsigned i = 0; i < order->count; i++) {
        unsigned call = order->calls[i], thread = test_concurrent(subject.test)[call].thread;
        if (has_bit(run.started, call) || has_bit(busy, thread))
            continue;
        run.started |= bit(call);
        engine.sets.held = TEST_THREADS & ~bit(thread);
        return true;
    }
    engine.sets.held = TEST_THREADS & ~busy;
    return false;
}

/* The events on turns tell the explorer that the calls cannot be reordered. */
static void run_serially(void)
{
    struct thread *self = engine.current;
    FOR_EACH_BIT (call, run.calls[self->id]) {
        engine_point(&run.turns[call], 0);
        trace_access(EVENT_TAKE, EVENT_ACQUIRES, &run.turns[call], sizeof *run.turns, 0);
        self->faults = run.plan->order->faults[call];
        unsigned offered = engine.faults_offered;
        engine.faults_offered = 0;
        make_call(call);
        run.execution->faults_reached[call] = (uint8_t)engine.faults_offered;
        engine.faults_offered |= offered;
        unsigned started = run.started;
        hand_over();
        FOR_EACH_BIT (next, run.started & ~started)
            trace_access(EVENT_POST, EVENT_RELEASES, &run.turns[next], sizeof *run.turns, 0);
    }
}

static void note_real_time(struct outcome *outcome, uint32_t count)
{
    for (unsigned later = 0; later < count; later++)
        for (unsigned earlier = 0; earlier < count; earlier++)
            if (outcome->results[earlier].state == CALL_RETURNED &&
                outcome->results[later].state == CALL_RETURNED &&
                run.returned[earlier] < run.began[later])
                outcome->preceding[later] |= (uint16_t)bit(earlier);
}

static void conclude(struct execution *execution, uint32_t count)
{
    struct outcome *outcome = &execution->outcome;
    FOR_EACH_BIT (thread, engine.unfinished & TEST_THREADS) {
        if (run.current[thread] == NO_CALL)
            continue;
        execution->blocked |= bit((unsigned)run.current[thread]);
        execution->faults_met[run.current[thread]] = (uint8_t)engine.threads[thread].faults_met;
    }
    for (unsigned call = 0; call < count; call++)
        if (outcome->results[call].state == CALL_RETURNED && outcome->results[call].fresh)
            results_number(subject.test->prefix + call, &outcome->results[call]);
    if (engine.options.real_time)
        note_real_time(outcome, count);
    outcome->background = callbacks.background;
    outcome->releases = callbacks.releases;
}

void runner_execute(const struct plan *plan, struct execution *execution)
{
    const struct test *test = subject.test;
    const struct order *order = plan->order;
    uint32_t count = test->concurrent;
    unsigned included = order ? 0 : bit(count) - 1;
    runner_rewind();
    run.plan = plan;
    run.execution = execution;
    run.started = execution->blocked = execution->holding = 0;
    for (unsigned i = 0; order && i < order->count; i++)
        included |= bit(order->calls[i]);
    for (unsigned thread = 0; thread < FIRST_BACKGROUND; thread++) {
        run.calls[thread] = 0;
        run.current[thread] = NO_CALL;
    }
    for (unsigned call = 0; call < count; call++) {
        run.calls[test_concurrent(test)[call].thread] |= included & bit(call);
        execution->outcome.results[call].state = CALL_NOT_STARTED;
        execution->outcome.preceding[call] = 0;
        execution->faults_met[call] = execution->faults_reached[call] = 0;
        subject.variables[test->prefix + call].live = false;
        subject.held[test->prefix + call].count = 0;
    }
    callbacks.background = callbacks.releases = 0;
    chance = (struct chance){.variation = chance.variation};
    coverage_fuel = COVERAGE_TANK;
    engine.options =
        (struct engine_options){plan->scheduler,   plan->faults,        plan->fault_budget,
                                plan->work_budget, !order && count > 2, order ? hand_over : NULL};
    for (unsigned thread = 1; thread < FIRST_BACKGROUND; thread++)
        if (run.calls[thread])
            engine_spawn(thread, order ? run_serially : run_concurrently);
    if (order)
        hand_over();
    engine_run();
    conclude(execution, count);
}

void execution_copy(struct execution *to, const struct execution *from)
{
    size_t results = sizeof from->outcome.results;
    memcpy(to, from, subject.test->concurrent * sizeof *from->outcome.results);
    memcpy((char *)to + results, (const char *)from + results, sizeof *from - results);
}

uint64_t execution_hash(const struct execution *execution)
{
    const struct outcome *outcome = &execution->outcome;
    uint64_t hash = outcome->background + outcome->releases + execution->holding;
    for (unsigned call = 0; call < subject.test->concurrent; call++) {
        const struct result *result = &outcome->results[call];
        hash = hash_mix(hash, (uint64_t)outcome->preceding[call] << 16 |
                                  (uint64_t)execution->faults_met[call] << 8 | result->state);
        if (result->state != CALL_RETURNED)
            continue;
        hash += result->unwritten | (uint64_t)result->fresh << 32;
        for (uint32_t i = 0; i < result->count; i++)
            hash = hash_mix(hash, result->values[i]);
    }
    return hash;
}
