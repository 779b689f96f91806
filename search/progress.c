#include "search/progress.h"

#include "base/bits.h"
#include "search/budget.h"
#include "search/code_log.h"
#include "search/judge.h"

/* What is remembered of an outcome or a race. An unknown result has MEMO_UNKNOWN plus its reason,
 * and a failure has MEMO_FAILURE plus its tag. */
enum { MEMO_NONE, MEMO_PASS, MEMO_VOID, MEMO_UNKNOWN, MEMO_FAILURE = MEMO_UNKNOWN + REASON_COUNT };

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
    /* A race says nothing of a call that could not be run to its end beside it. */
    bool is_partial = kind == KIND_DATA_RACE && progress->ending.result.state == RESULT_UNKNOWN;
    progress->explored.judged |= progress->ran & ~(is_partial ? progress->unfinished : 0);
    uint32_t tag = listener->failed(listener, &progress->explorer->failure);
    progress->search->test.observers = progress->observers;
    if (kind != KIND_DATA_RACE && exploration->after_failure)
        progress->last_of_model = MIN(progress->last_of_model,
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

void progress_void_test(struct progress *progress)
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
        /* A call that ends only because a fault cuts it short has not been checked. */
        progress->explored.judged |= progress->with_fault ? 0 : progress->ran;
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
        return has_bit(progress->stronger_kinds, result.kind) ? MEMO_VOID
                                                              : report(progress, result.kind);
    struct failure_listener *listener = progress->exploration->listener;
    if (result_passed(result) && listener->passed)
        listener->passed(listener, &progress->explorer->failure.schedule);
    if (result_passed(result))
        return MEMO_PASS;
    if (result.reason == REASON_MISUSE) {
        if (!progress->with_fault)
            progress_void_test(progress);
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
    progress->unfinished = execution->history.blocked;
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

void progress_run_once(struct progress *progress)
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
