#include "search/exploration.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/code_log.h"
#include "search/judge.h"

#include <limits.h>

enum { MIN_EXECUTIONS = 6, UNJUDGEABLE_EXECUTIONS = 4 };

/* The reduction and the sampler take turns. Those of the reduction start at the cost FIRST_TURN and
 * double, and the sampler's are a share of them. After the last, the sampler gets a share of the
 * whole budget, and up to MAX_EXTRA_TURNS more while it shows something new. */
enum { FIRST_TURN = 1 << 18, TURN_SHARE = 4, SAMPLE_SHARE = 8, MAX_EXTRA_TURNS = 8 };

/* What is remembered of an outcome or a race. An unknown result has MEMO_UNKNOWN plus its reason,
 * and a failure has MEMO_FAILURE plus its tag. */
enum { MEMO_NONE, MEMO_PASS, MEMO_VOID, MEMO_UNKNOWN, MEMO_FAILURE = MEMO_UNKNOWN + REASON_COUNT };

struct explorer {
    struct dpor *dpor;
    struct table memos; /* by outcome, and by the signature of a race */
    struct failing_execution failure;
};

struct progress {
    struct search *search;
    struct explorer *explorer;
    const struct exploration *exploration;
    struct plan plan;
    struct explored explored;
    uint64_t last_execution; /* the number at which it stops */
    uint32_t observers;      /* those that the test came with */
    uint64_t least_budget;   /* the work that some execution has been seen to need */
    unsigned weaker_models;  /* those that have been seen to allow more than the plan's */
    bool lacks_stale;        /* see struct execution */
    bool restart;
    bool needless;     /* none of the faults is worth injecting any more */
    bool novel;        /* an execution has run new code, or its calls have had new results */
    bool with_fault;   /* the last execution had one injected */
    unsigned ran;      /* the calls that it made */
    uint32_t function; /* the call that it ended in, or else its first */
    struct ending ending;
};

struct explorer *explorer_new(void)
{
    struct explorer *explorer = memory_reserve(sizeof *explorer);
    explorer->dpor = dpor_new();
    explorer->memos.limit = 1 << 18;
    return explorer;
}

uint64_t failing_execution_key(const struct failing_execution *failure)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < failure->preemption_count; i++)
        key += failure->preemptions[i];
    return key;
}

static uint64_t signature_of(const struct race *race)
{
    return race_signature(race->earlier.code, race->later.code);
}

static uint32_t *memo_at(const struct progress *progress, uint64_t key)
{
    return table_at(&progress->explorer->memos, key);
}

/* The signature is that of the first race, or else the place of the first stale access or
 * preemption, or else that of the last event. */
static void describe(struct failing_execution *failure, const struct execution *execution,
                     const struct races *races)
{
    const struct trace *trace = &execution->trace;
    failure->preempted = NO_CALL;
    failure->signature =
        trace->event_count ? runner_locate(trace->events[trace->event_count - 1].pc) : 0;
    failure->preemption_count = 0;
    for (uint32_t i = 1; i < trace->step_count && failure->preemption_count < MAX_PREEMPTIONS;
         i++) {
        const struct step *step = &trace->steps[i];
        if (!(step->flags & STEP_PREEMPTS) || !step->event)
            continue;
        const struct event *last = &trace->events[step->event - 1];
        if (!failure->preemption_count) {
            failure->preempted = execution_call_at(execution, step->event - 1);
            failure->signature = runner_locate(last->pc);
        }
        failure->preemptions[failure->preemption_count++] =
            hash_mix(last->pc + last->thread, last->address);
    }
    if (trace->stale_count) {
        failure->preempted = execution_call_at(execution, trace->stale->event);
        failure->signature = runner_locate(trace->events[trace->stale->event].pc);
    }
    if (races->count)
        failure->signature = signature_of(races->list);
    execution_save_schedule(execution, &failure->schedule);
}

/* Hands the described failure to the listener, and returns its memo. */
static uint32_t report(struct progress *progress, enum kind kind)
{
    const struct exploration *exploration = progress->exploration;
    struct failure_listener *listener = exploration->listener;
    progress->explorer->failure.kind = kind;
    progress->explored.kinds |= bit(kind);
    progress->explored.judged |= progress->ran;
    uint32_t tag = listener->failed(listener, &progress->explorer->failure);
    progress->search->test.observers = progress->observers;
    if (kind != KIND_DATA_RACE && exploration->after_failure)
        progress->last_execution = MIN(progress->last_execution,
                                       progress->explored.executions + exploration->after_failure);
    if (listener->satisfied)
        progress->last_execution = 0;
    return MEMO_FAILURE + tag;
}

static void note_obstacle(struct progress *progress, struct result result, uint32_t function,
                          const char *message)
{
    struct explored *explored = &progress->explored;
    if (!result_passed(explored->obstacle) && result.reason != REASON_MISUSE)
        return;
    explored->obstacle = result;
    explored->function = function;
    snprintf(explored->message, sizeof explored->message, "%s", message);
}

static void void_test(struct progress *progress)
{
    const struct serial_ending *bad = judge_bad_ending(progress->search->judge);
    note_obstacle(progress, result_not_runnable(REASON_MISUSE), bad->function,
                  search_describe_ending(&bad->ending));
    progress->last_execution = 0;
}

static const char *describe_unknown(const struct progress *progress, enum reason reason)
{
    if (progress->ending.result.state == RESULT_UNKNOWN)
        return search_describe_ending(&progress->ending);
    return reason == REASON_NOT_REPEATED ? "gives other results each time that it runs"
           : reason == REASON_LIMIT      ? "passes one of duet's limits"
                                    : "has an outcome that no serial order can be compared with";
}

/* Counts the last execution by the memo of its outcome. */
static void account(struct progress *progress, uint32_t memo)
{
    struct search *search = progress->search;
    if (memo == MEMO_PASS || memo > MEMO_FAILURE) {
        progress->explored.judged |= progress->ran;
        code_log_judged(search);
    } else if (memo >= MEMO_UNKNOWN) {
        enum reason reason = memo - MEMO_UNKNOWN;
        const char *message = describe_unknown(progress, reason);
        note_obstacle(progress, result_unknown(reason), progress->function, message);
        if (!budget_spent(search))
            code_log_unjudged(search, progress->function, reason, message);
    }
}

/* A serial order that does not survive a fault voids only the executions that meet it. */
static uint32_t take_result(struct progress *progress, struct result result)
{
    struct statistics *statistics = progress->search->statistics;
    if (result_failed(result))
        return report(progress, result.kind);
    struct failure_listener *listener = progress->exploration->listener;
    if (result_passed(result) && listener->passed)
        listener->passed(listener, &progress->explorer->failure.schedule);
    if (result_passed(result))
        return MEMO_PASS;
    if (result.reason == REASON_MISUSE) {
        if (!progress->with_fault)
            void_test(progress);
        else if (progress->exploration->only_for_faults &&
                 !runner_useful_faults(progress->plan.faults))
            progress->needless = true;
        return MEMO_VOID;
    }
    statistics->unknown[result.reason] += !budget_spent(progress->search);
    if (result.reason == REASON_NOT_REPEATED)
        statistics->functions[progress->function].unrepeatable = true;
    return MEMO_UNKNOWN + result.reason;
}

/* Executions with the same key get the same judgement. */
static uint64_t outcome_key(const struct execution *execution, uint32_t calls)
{
    const struct history *history = &execution->history;
    const struct trace *trace = &execution->trace;
    if (result_passed(history->ending))
        return history_hash(history, calls) + runner_memory_digest();
    bool failed = result_failed(history->ending);
    uintptr_t place = failed && trace->event_count ? trace->events[trace->event_count - 1].pc
                                                   : execution->ending->thread;
    return hash_mix(hash_bytes(place, history->faults_met, calls),
                    failed ? REASON_NONE : history->ending.reason);
}

/* The same, but for the state and the order of the calls. */
static uint64_t results_key(const struct progress *progress, const struct execution *execution)
{
    return ~outcome_hash_results(&execution->history.outcome, progress->search->test.concurrent);
}

/* A data race needs no serial order, so it counts beside an unknown result too. */
static bool counts_races(uint32_t memo)
{
    return memo == MEMO_PASS || (memo >= MEMO_UNKNOWN && memo < MEMO_FAILURE);
}

/* Judging runs other executions, so this one is described first. */
__attribute__((noinline)) static void judge_anew(struct progress *progress,
                                                 const struct execution *execution,
                                                 const struct races *races, uint64_t key)
{
    struct judge *judge = progress->search->judge;
    struct failing_execution *failure = &progress->explorer->failure;
    describe(failure, execution, races);
    uint32_t memo = *memo_at(progress, key);
    if (memo == MEMO_NONE) {
        progress->novel |= !(*memo_at(progress, results_key(progress, execution)))++;
        struct result result = judge_execution(judge, &progress->plan, execution).result;
        if (judge_needed_budget(judge)) {
            progress->least_budget = judge_needed_budget(judge);
            progress->restart = true;
            return;
        }
        memo = take_result(progress, result);
        *memo_at(progress, key) = memo;
    }
    account(progress, memo);
    for (uint32_t i = 0; i < races->count && counts_races(memo); i++) {
        failure->signature = signature_of(&races->list[i]);
        if (*memo_at(progress, failure->signature) != MEMO_NONE)
            continue;
        uint32_t race_memo = take_result(progress, oracle_judge_race(judge_oracle(judge)));
        *memo_at(progress, failure->signature) = race_memo;
    }
}

static void repeat(const struct progress *progress, uint32_t memo)
{
    struct failure_listener *listener = progress->exploration->listener;
    if (listener->repeated && memo > MEMO_FAILURE)
        listener->repeated(listener, memo - MEMO_FAILURE);
}

/* If all the races have been reported, counts the first one again and returns true. */
static bool repeat_races(const struct progress *progress, const struct races *races)
{
    uint32_t memo = MEMO_NONE;
    for (uint32_t i = races->count; i-- > 0;)
        if ((memo = *memo_at(progress, signature_of(&races->list[i]))) == MEMO_NONE)
            return false;
    repeat(progress, memo);
    return true;
}

static unsigned calls_made(const struct outcome *outcome, uint32_t calls)
{
    unsigned made = 0;
    for (uint32_t call = 0; call < calls; call++) {
        enum call_state state = outcome->results[call].state;
        made |= state == CALL_RETURNED || state == CALL_UNFINISHED ? bit(call) : 0;
    }
    return made;
}

/* Takes an execution that is more than a repeat of a passing one. */
__attribute__((noinline)) static void
examine(struct progress *progress, const struct execution *execution, uint64_t key, uint32_t memo)
{
    struct search *search = progress->search;
    struct races races;
    oracle_filter_races(judge_oracle(search->judge), &execution->races, &races);
    progress->with_fault = execution->faults_injected;
    unsigned spinning = execution->spinning & execution->history.blocked;
    progress->ran = calls_made(&execution->history.outcome, search->test.concurrent) & ~spinning;
    progress->explored.spun |= spinning;
    progress->function = test_concurrent(&search->test)[MAX(execution->ending_call, 0)].function;
    progress->ending.result = execution->ending->result;
    if (progress->ending.result.state == RESULT_UNKNOWN)
        progress->ending = *execution->ending;
    enum failure_identity identity = progress->exploration->identity;
    if (memo > MEMO_FAILURE && identity != BY_OUTCOME) {
        struct failing_execution *failure = &progress->explorer->failure;
        describe(failure, execution, &races);
        key = hash_mix(key, identity == BY_SIGNATURE ? failure->signature
                                                     : failing_execution_key(failure));
        memo = *memo_at(progress, key);
    }
    if (memo == MEMO_NONE ||
        (counts_races(memo) && races.count && !repeat_races(progress, &races))) {
        judge_anew(progress, execution, &races, key);
        return;
    }
    account(progress, memo);
    repeat(progress, memo);
}

static inline void run_once(struct progress *progress)
{
    struct search *search = progress->search;
    const struct execution *execution = runner_execute(&search->test, &progress->plan);
    progress->explored.executions++;
    search->statistics->executions++;
    progress->explored.faults_offered |= execution->faults_offered;
    progress->weaker_models |= execution->weaker_models;
    progress->plan.probes &= ~execution->weaker_models;
    progress->lacks_stale |= execution->lacks_stale;
    progress->restart = execution->new_sites;
    if (UNLIKELY(progress->restart ||
                 result_has_reason(execution->history.ending, REASON_ABANDONED)))
        return;
    uint64_t key = outcome_key(execution, search->test.concurrent);
    uint32_t memo = *memo_at(progress, key);
    bool new_code = code_log_take(search, &execution->trace, memo == MEMO_PASS);
    progress->novel |= new_code;
    if (memo != MEMO_PASS || new_code || execution->races.count)
        examine(progress, execution, key, memo);
}

static bool must_stop(const struct progress *progress)
{
    return progress->restart || progress->needless ||
           progress->explored.executions >= progress->last_execution ||
           budget_spent(progress->search);
}

/* Runs schedules until the scheduler has none left, or the budget is spent. */
static void run_with(struct progress *progress, struct scheduler *scheduler, uint64_t budget)
{
    uint64_t end = runner_cost() + MIN(budget, UINT64_MAX / 2),
             least = progress->explored.executions + MIN_EXECUTIONS;
    progress->plan.scheduler = scheduler;
    while (!must_stop(progress) && (progress->explored.executions < least || runner_cost() < end) &&
           scheduler->start(scheduler))
        run_once(progress);
    progress->plan.scheduler = NULL;
}

/* The reduction finds shallow bugs first, and alone can finish. Samples find deep ones. */
static void take_turns(struct progress *progress, struct scheduler *reduction)
{
    const struct dpor *dpor = progress->explorer->dpor;
    struct sampler sampler = sampler_make(rng_next(search_rng(progress->search)));
    uint64_t budget = progress->exploration->budget, left = budget - MIN(budget, FIRST_TURN);
    for (uint64_t turn = FIRST_TURN; left && !dpor_ended(dpor) && !must_stop(progress);
         turn = MIN(2 * turn, UINT64_MAX / 4)) {
        run_with(progress, &sampler.scheduler, MIN(MAX(turn / TURN_SHARE, FIRST_TURN), left));
        run_with(progress, reduction, MIN(turn, left));
        left -= MIN(turn, left);
    }
    progress->novel = !dpor_ended(dpor) || dpor_outgrown(dpor);
    for (unsigned extra = 0; progress->novel && extra <= MAX_EXTRA_TURNS; extra++) {
        progress->novel = false;
        run_with(progress, &sampler.scheduler, budget / SAMPLE_SHARE);
    }
}

/* Explores under the plan's memory model. */
static void run_model(struct progress *progress)
{
    const struct exploration *exploration = progress->exploration;
    struct dpor *dpor = progress->explorer->dpor;
    struct scheduler *reduction = dpor_begin(dpor, !exploration->unreduced);
    uint64_t budget = exploration->budget;
    if (exploration->only_for_faults)
        dpor_put_faults_first(dpor);
    run_with(progress, reduction, exploration->samples ? MIN(budget, FIRST_TURN) : budget);
    if (exploration->samples && (!dpor_ended(dpor) || dpor_outgrown(dpor)))
        take_turns(progress, reduction);
    progress->explored.exhausted &=
        dpor_ended(dpor) && dpor_complete(dpor) && !progress->lacks_stale;
    progress->explored.bound = MIN(progress->explored.bound, dpor_exhausted_cost(dpor));
}

/* Explores the strongest memory model first, so that a failure needs the one that it is found
 * under. A weaker one follows only if it has been seen to allow more. */
static void run_schedules(struct progress *progress)
{
    const struct exploration *exploration = progress->exploration;
    struct plan *plan = &progress->plan;
    enum memory_model weakest = progress->search->memory;
    if (exploration->scheduler) {
        plan->memory = weakest;
        run_with(progress, exploration->scheduler, exploration->budget);
        return;
    }
    progress->explored.exhausted = true;
    progress->explored.bound = UINT_MAX;
    progress->weaker_models = bit(MEMORY_SC);
    progress->lacks_stale = false;
    for (unsigned memory = MEMORY_SC; memory <= weakest && !progress->restart; memory++) {
        if (!has_bit(progress->weaker_models, memory))
            continue;
        plan->memory = memory;
        plan->probes = (bit(weakest + 1) - bit(memory + 1)) & ~progress->weaker_models;
        run_model(progress);
        if ((progress->explored.kinds & ~bit(KIND_DATA_RACE)) && !exploration->every_model)
            break;
    }
}

/* A new scheduling point changes the meaning of every schedule, serial ones included. So the
 * exploration starts again when it learns one. */
struct explored explore(struct search *search, const struct exploration *exploration)
{
    struct progress progress = {
        .search = search,
        .explorer = search->explorer,
        .exploration = exploration,
        .plan = {.faults = exploration->faults, .fault_budget = 1, .races = RACES_LEARN},
        .last_execution = UINT64_MAX,
        .observers = search->test.observers};
    if (!exploration->only_for_faults)
        runner_forget_offers();
    do {
        progress.restart = false;
        struct result serial = judge_begin(search->judge, &progress.plan.work_budget);
        if (result_has_reason(serial, REASON_MISUSE)) {
            void_test(&progress);
            break;
        }
        /* Little but races and crashes can then be judged, and each run may be very slow. */
        if (serial.state == RESULT_UNKNOWN)
            progress.last_execution = progress.explored.executions + UNJUDGEABLE_EXECUTIONS;
        progress.plan.work_budget = MAX(progress.plan.work_budget, progress.least_budget);
        table_clear(&search->explorer->memos);
        run_schedules(&progress);
    } while (progress.restart);
    if (progress.needless) {
        progress.explored.exhausted = true;
        progress.explored.bound = UINT_MAX;
    }
    return progress.explored;
}

void explored_add(struct explored *explored, const struct explored *later)
{
    explored->executions += later->executions;
    explored->kinds |= later->kinds;
    explored->judged |= later->judged;
    explored->spun |= later->spun;
    explored->exhausted &= later->exhausted;
    explored->bound = MIN(explored->bound, later->bound);
    if (result_passed(explored->obstacle) && !result_passed(later->obstacle)) {
        explored->obstacle = later->obstacle;
        explored->function = later->function;
        memcpy(explored->message, later->message, sizeof explored->message);
    }
}
