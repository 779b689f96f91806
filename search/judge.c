#include "search/judge.h"

#include "runner/queue.h"
#include "search/observe.h"

enum { MAX_MATCHES = 256, VARIATIONS = 16 };

/* The search for serial orders that explain one outcome. Sets of calls are masks. */
struct inquiry {
    struct recording *seen;
    bool search;
    unsigned finished, omitted, excused;

    bool passed, incomplete;
    unsigned ever_fitted; /* in an order that omits nothing */
    uint8_t reached[MAX_CONCURRENT];
    unsigned fewest_misfits;
    struct blocking_evidence blocking;
    uint32_t match_count;
    struct recording *matches[MAX_MATCHES];
};

static unsigned all_calls(void)
{
    return bit(worker.test.concurrent) - 1;
}

static const struct function *function_of(unsigned call)
{
    return &worker.api->functions[test_concurrent(&worker.test)[call].function];
}

static bool each_order(unsigned calls, const uint16_t *preceding, order_visitor visit,
                       void *context)
{
    return oracle_each_order(test_concurrent(&worker.test), calls, preceding, visit, context);
}

static bool ends_badly(void *work, const struct order *order)
{
    const struct serial_set *set = serial_run(order, false);
    if (set->end == END_UNMODELLED)
        worker_note_ending(
            test_concurrent(&worker.test)[MAX(runner_current_call(engine.ending.thread), 0)]
                .function);
    if (!work)
        return set->end != END_AT_REST;
    *(uint64_t *)work = set->end == END_AT_REST ? set->work + 1 : 0;
    return true;
}

bool judge_is_misuse(void)
{
    return each_order(all_calls(), NULL, ends_badly, NULL);
}

uint64_t judge_begin(void)
{
    uint64_t work = 0;
    serial_begin();
    each_order(all_calls(), NULL, ends_badly, &work);
    return work;
}

int judge_lock_holder(unsigned thread)
{
    const struct event *wanted = &engine.threads[thread].pending;
    if (!has_bit(engine.stranded, thread) ||
        (wanted->kind != EVENT_LOCK && wanted->kind != EVENT_READ_LOCK))
        return -1;
    int held[MAX_THREADS] = {0}, holder = -1;
    for (uint32_t mark = 0; mark < trace.mark_count; mark++) {
        const struct event *event = &trace.events[trace.marks[mark]];
        if (event->address == wanted->address)
            held[event->thread] +=
                (event->kind == EVENT_LOCK || event->kind == EVENT_READ_LOCK) -
                (event->kind == EVENT_UNLOCK || event->kind == EVENT_READ_UNLOCK);
    }
    for (int id = 0; id < MAX_THREADS; id++)
        if (held[id] > 0 && (holder < 0 || holder == (int)thread))
            holder = id;
    return holder;
}

static bool waits_for_lock(void)
{
    FOR_EACH_BIT (thread, engine.stranded)
        if (judge_lock_holder(thread) >= 0)
            return true;
    return false;
}

static struct order with_faults(const struct order *order, const struct execution *execution)
{
    struct order faulty = *order;
    for (unsigned i = 0; i < order->count; i++)
        faulty.faults[order->calls[i]] = execution->faults_met[order->calls[i]];
    return faulty;
}

static void add_match(struct inquiry *inquiry, struct recording *serial)
{
    const struct recording *seen = inquiry->seen;
    inquiry->passed = !seen->effects && !serial->effects && seen->bytes == serial->bytes;
    for (uint32_t i = 0; i < inquiry->match_count; i++)
        if (!serial->effects && inquiry->matches[i]->bytes == serial->bytes)
            return;
    if (inquiry->match_count < MAX_MATCHES)
        inquiry->matches[inquiry->match_count++] = serial;
    else
        inquiry->incomplete = true;
}

static void weigh(struct inquiry *inquiry, struct recording *serial)
{
    const struct execution *seen = &inquiry->seen->execution;
    unsigned compared = inquiry->finished & ~inquiry->omitted;
    unsigned misfits =
        oracle_misfits(&seen->outcome, &serial->execution.outcome, compared & ~inquiry->excused) |
        (serial->execution.blocked & compared);
    if (!inquiry->omitted)
        inquiry->ever_fitted |= compared & ~misfits;
    if (count_bits(misfits) < count_bits(inquiry->fewest_misfits))
        inquiry->fewest_misfits = misfits;
    if (misfits)
        return;
    if (seen->blocked) {
        oracle_weigh_blocking(&inquiry->blocking, &serial->order, seen->blocked,
                              serial->execution.blocked);
        inquiry->passed = inquiry->blocking.explained_last;
    } else if (oracle_callbacks_fit(&seen->outcome, &serial->execution.outcome)) {
        add_match(inquiry, serial);
    }
}

static bool try_order(void *context, const struct order *order)
{
    struct inquiry *inquiry = context;
    struct order faulty = with_faults(order, &inquiry->seen->execution);
    const struct serial_set *set = serial_run(&faulty, inquiry->search);
    inquiry->incomplete |= !set->complete;
    for (unsigned call = 0; call < worker.test.concurrent; call++)
        inquiry->reached[call] |= set->reached[call];
    for (uint32_t i = 0; i < set->count && !inquiry->passed; i++)
        weigh(inquiry, &set->recordings[i]);
    return inquiry->passed;
}

/* The calls that may have failed with no effect: by a fault that no serial order reaches, by
 * contention that takes more than an injected fault, or by their documented weak result. */
static unsigned omissible(const struct inquiry *inquiry)
{
    const struct execution *seen = &inquiry->seen->execution;
    unsigned calls = 0;
    FOR_EACH_BIT (call, inquiry->finished) {
        const struct function *function = function_of(call);
        const struct result *result = &seen->outcome.results[call];
        unsigned met = seen->faults_met[call];
        bool weak =
            function->weakness == WEAK_RESULT && result->state == CALL_RETURNED && result->count &&
            result->values[0] ==
                type_fit(&function->result, subject.stubs->constants[function->weak_result]());
        if (weak || (met & ~(unsigned)inquiry->reached[call]) ||
            (has_bit(met, FAULT_CONTENTION) && !has_bit(inquiry->ever_fitted, call)))
            calls |= bit(call);
    }
    return calls;
}

static void inquire(struct inquiry *inquiry, struct recording *seen, unsigned excused, bool search)
{
    const struct execution *execution = &seen->execution;
    memset(inquiry, 0, offsetof(struct inquiry, matches));
    inquiry->seen = seen;
    inquiry->search = search;
    inquiry->excused = excused;
    inquiry->fewest_misfits = all_calls();
    FOR_EACH_BIT (call, all_calls() & ~execution->blocked)
        inquiry->finished |=
            execution->outcome.results[call].state != CALL_NOT_STARTED ? bit(call) : 0;
    unsigned calls = inquiry->finished | execution->blocked;
    if (each_order(calls, execution->outcome.preceding, try_order, inquiry))
        return;
    unsigned optional = omissible(inquiry);
    for (inquiry->omitted = optional; inquiry->omitted;
         inquiry->omitted = (inquiry->omitted - 1) & optional)
        if (each_order(calls & ~inquiry->omitted, execution->outcome.preceding, try_order, inquiry))
            return;
}

static enum kind judge_state(const struct inquiry *inquiry)
{
    struct recording *seen = inquiry->seen;
    const struct state *state = recording_state(seen);
    uint32_t most_leaked = 0;
    bool same = false;
    for (uint32_t i = 0; i < inquiry->match_count; i++) {
        const struct state *serial = recording_state(inquiry->matches[i]);
        most_leaked = MAX(most_leaked, serial->leaked);
        same |= serial->hash == state->hash && !seen->effects;
        if (same && state->leaked <= most_leaked)
            return KIND_COUNT;
    }
    enum kind kind =
        same ? KIND_COUNT : observe_difference(seen, inquiry->matches, inquiry->match_count);
    return kind == KIND_COUNT && state->leaked > most_leaked ? KIND_LEAK : kind;
}

static enum kind conclude(const struct inquiry *inquiry)
{
    if (inquiry->passed)
        return KIND_COUNT;
    if (inquiry->seen->execution.blocked)
        return oracle_judge_blocking(&inquiry->blocking);
    return inquiry->match_count ? judge_state(inquiry) : KIND_WRONG_RESULT;
}

/* Adds the calls whose results follow the clock or rand. */
static bool find_unsteady(void *context, const struct order *order)
{
    static struct execution usual, varied;
    unsigned *calls = context;
    struct plan plan = {.work_budget = SERIAL_BUDGET, .order = order};
    runner_execute(&plan, &usual);
    for (chance.variation = 1; chance.variation <= VARIATIONS; chance.variation++) {
        runner_execute(&plan, &varied);
        unsigned unsteady = oracle_misfits(&varied.outcome, &usual.outcome, all_calls());
        FOR_EACH_BIT (call, chance.time_read ? 0 : unsteady)
            subject.facts[test_concurrent(&worker.test)[call].function].varies = true;
        *calls |= unsteady;
    }
    chance.variation = 0;
    return *calls == all_calls();
}

static unsigned excused_calls(void)
{
    unsigned calls = 0;
    FOR_EACH_BIT (call, all_calls())
        if (function_of(call)->weakness == WEAK_ANY ||
            subject.facts[test_concurrent(&worker.test)[call].function].varies)
            calls |= bit(call);
    return calls;
}

static struct ruling unknown(enum doubt doubt)
{
    return (struct ruling){.judgement = JUDGED_UNKNOWN, .doubt = doubt};
}

static struct ruling rule(enum kind kind, unsigned unexplained)
{
    if (kind == KIND_COUNT)
        return (struct ruling){.judgement = JUDGED_PASS};
    if (judge_is_misuse())
        return (struct ruling){.judgement = JUDGED_UNKNOWN, .doubt = DOUBT_SERIAL, .misuse = true};
    return (struct ruling){.judgement = JUDGED_FAIL, .kind = kind, .unexplained = unexplained};
}

/* Most outcomes are explained by the usual schedule of an order, which is much cheaper than all. */
static struct ruling judge_outcome(struct recording *seen)
{
    static struct inquiry inquiry;
    const struct chance luck = chance;
    bool deadlocked = waits_for_lock();
    uint32_t observers = worker.test.observers;
    unsigned excused = excused_calls();
    inquire(&inquiry, seen, excused, false);
    enum kind kind = conclude(&inquiry);
    if (kind != KIND_COUNT && inquiry.incomplete) {
        worker.test.observers = observers;
        inquire(&inquiry, seen, excused, true);
        kind = conclude(&inquiry);
    }
    if (kind == KIND_WRONG_RESULT && !inquiry.match_count &&
        (luck.random_drawn || (luck.time_read && luck.time_moved))) {
        each_order(all_calls(), NULL, find_unsteady, &excused);
        inquire(&inquiry, seen, excused, true);
        kind = conclude(&inquiry);
    }
    if (kind != KIND_COUNT &&
        (inquiry.incomplete || (kind == KIND_WRONG_RESULT && luck.background_timer))) {
        worker.test.observers = observers;
        return unknown(DOUBT_SERIAL);
    }
    return rule(kind == KIND_HANG && deadlocked ? KIND_DEADLOCK : kind,
                inquiry.match_count ? 0 : inquiry.fewest_misfits);
}

struct fault_check {
    const struct execution *execution;
    uint8_t reached[MAX_CONCURRENT];
};

static bool fails_with_faults(void *context, const struct order *order)
{
    struct fault_check *check = context;
    struct order faulty = with_faults(order, check->execution);
    const struct serial_set *set = serial_run(&faulty, true);
    for (unsigned call = 0; call < worker.test.concurrent; call++)
        check->reached[call] |= set->reached[call];
    return set->fails;
}

/* A subject that cannot survive a fault even alone has no concurrency bug there. Nor is it held to
 * survive a failed allocation that no serial order makes. */
static bool fault_is_to_blame(const struct execution *execution)
{
    struct fault_check check = {execution, {0}};
    unsigned met = 0;
    for (unsigned call = 0; call < worker.test.concurrent; call++)
        met |= execution->faults_met[call];
    if (!met)
        return false;
    if (has_bit(met, FAULT_ALLOCATION) && engine_fault_is_shunned())
        return true;
    if (each_order(all_calls(), NULL, fails_with_faults, &check))
        return true;
    for (unsigned call = 0; call < worker.test.concurrent; call++)
        if (has_bit(execution->faults_met[call] & ~(unsigned)check.reached[call], FAULT_ALLOCATION))
            return true;
    return false;
}

/* A function that never returns without the lock is taken to mean it. */
static bool keeps_lock_by_mistake(const struct execution *execution)
{
    FOR_EACH_BIT (call, execution->holding) {
        const struct facts *facts = &subject.facts[test_concurrent(&worker.test)[call].function];
        if (!function_of(call)->lends_lock && !facts->lends_lock &&
            (facts->drops_lock || worker.request->job == JOB_REPLAY))
            return true;
    }
    return false;
}

struct ruling judge_execution(const struct plan *plan, const struct execution *execution,
                              const struct schedule *schedule)
{
    static struct recording seen;
    recording_make(&seen, plan, execution);
    seen.choices = schedule->choices;
    enum kind kind = engine.ending.kind;
    switch (engine.ending.end) {
    case END_AT_REST:
        return keeps_lock_by_mistake(execution) ? rule(KIND_LOCK_MISUSE, 0) : judge_outcome(&seen);
    case END_FAILED:
        return fault_is_to_blame(&seen.execution) ? unknown(DOUBT_SERIAL) : rule(kind, 0);
    case END_BUDGET:
        seen.plan.work_budget *= (uint64_t)HANG_FACTOR * engine.patience;
        recording_revisit(&seen);
        return engine.ending.end == END_BUDGET ? rule(KIND_HANG, 0) : unknown(DOUBT_BUDGET);
    default:
        worker_note_ending(
            test_concurrent(&worker.test)[MAX(runner_current_call(engine.ending.thread), 0)]
                .function);
        return unknown(DOUBT_UNMODELLED);
    }
}
