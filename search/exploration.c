#include "search/exploration.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/judge.h"

enum { MIN_EXECUTIONS = 6, SAMPLE_SHARE = 8 };

/* What is remembered of an outcome or a race. A failure has MEMO_FAILURE plus its tag. */
enum { MEMO_NONE, MEMO_PASS, MEMO_UNJUDGED, MEMO_FAILURE };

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
    bool restart;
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

/* The signature is that of the first race, or else the place where the first preemption was. */
static void describe(struct failing_execution *failure, const struct execution *execution,
                     const struct races *races)
{
    const struct trace *trace = &execution->trace;
    failure->preempted = NO_CALL;
    failure->signature = 0;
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
    uint32_t tag = listener->failed(listener, &progress->explorer->failure);
    progress->search->test.observers = progress->observers;
    if (kind != KIND_DATA_RACE && exploration->after_failure)
        progress->last_execution = MIN(progress->last_execution,
                                       progress->explored.executions + exploration->after_failure);
    if (listener->satisfied)
        progress->last_execution = 0;
    return MEMO_FAILURE + tag;
}

static uint32_t take_result(struct progress *progress, struct result result)
{
    if (result_failed(result))
        return report(progress, result.kind);
    if (result_passed(result))
        return MEMO_PASS;
    if (result.reason == REASON_MISUSE) {
        progress->explored.misuse = true;
        progress->last_execution = 0;
    } else if (!budget_spent(progress->search)) {
        progress->search->statistics->unknown[result.reason]++;
    }
    return MEMO_UNJUDGED;
}

/* Executions with the same key get the same judgement. */
static uint64_t outcome_key(const struct execution *execution, uint32_t calls)
{
    const struct history *history = &execution->history;
    const struct trace *trace = &execution->trace;
    if (result_passed(history->ending) && !history->has_effects)
        return history_hash(history, calls) + runner_memory_digest();
    if (result_passed(history->ending))
        return hash_bytes(0, execution->schedule->decisions,
                          execution->schedule->length * sizeof(struct decision));
    bool failed = result_failed(history->ending);
    uintptr_t place = failed && trace->event_count ? trace->events[trace->event_count - 1].pc
                                                   : execution->ending->thread;
    return hash_mix(hash_bytes(place, history->faults_met, calls),
                    failed ? REASON_NONE : history->ending.reason);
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
        memo = take_result(progress, judge_execution(judge, &progress->plan, execution).result);
        *memo_at(progress, key) = memo;
    }
    for (uint32_t i = 0; i < races->count && memo == MEMO_PASS; i++) {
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

static inline void run_once(struct progress *progress)
{
    struct search *search = progress->search;
    const struct execution *execution = runner_execute(&search->test, &progress->plan);
    progress->explored.executions++;
    search->statistics->executions++;
    progress->explored.faults_offered |= execution->faults_offered;
    progress->restart = execution->new_sites;
    if (UNLIKELY(progress->restart ||
                 result_has_reason(execution->history.ending, REASON_ABANDONED)))
        return;
    uint64_t key = outcome_key(execution, search->test.concurrent);
    uint32_t memo = *memo_at(progress, key);
    struct races races;
    races.count = 0;
    if (UNLIKELY(execution->races.count))
        oracle_filter_races(judge_oracle(search->judge), &execution->races, &races);
    if (memo == MEMO_PASS && (!races.count || repeat_races(progress, &races)))
        return;
    enum failure_identity identity = progress->exploration->identity;
    if (memo > MEMO_FAILURE && identity != BY_OUTCOME) {
        struct failing_execution *failure = &progress->explorer->failure;
        describe(failure, execution, &races);
        key = hash_mix(key, identity == BY_SIGNATURE ? failure->signature
                                                     : failing_execution_key(failure));
        memo = *memo_at(progress, key);
    }
    if (memo > MEMO_FAILURE)
        repeat(progress, memo);
    else if (memo != MEMO_UNJUDGED)
        judge_anew(progress, execution, &races, key);
}

/* Returns true when the scheduler has run out of schedules. */
static bool run_with(struct progress *progress, struct scheduler *scheduler, uint64_t budget)
{
    uint64_t end = runner_cost() + MIN(budget, UINT64_MAX / 2),
             least = progress->explored.executions + MIN_EXECUTIONS;
    progress->plan.scheduler = scheduler;
    while (!progress->restart && scheduler->start(scheduler)) {
        uint64_t executions = progress->explored.executions;
        if ((executions >= least && runner_cost() >= end) ||
            executions >= progress->last_execution || budget_spent(progress->search))
            return false;
        run_once(progress);
    }
    return !progress->restart;
}

static void run_schedules(struct progress *progress)
{
    const struct exploration *exploration = progress->exploration;
    struct dpor *dpor = progress->explorer->dpor;
    if (exploration->scheduler) {
        run_with(progress, exploration->scheduler, exploration->budget);
    } else if (run_with(progress, dpor_begin(dpor, !exploration->unreduced), exploration->budget)) {
        progress->explored.complete = dpor_complete(dpor);
    } else if (exploration->samples) {
        struct random_scheduler random =
            random_scheduler_make(rng_next(search_rng(progress->search)), false);
        run_with(progress, &random.scheduler, exploration->budget / SAMPLE_SHARE);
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
    do {
        progress.restart = false;
        progress.plan.work_budget = judge_begin(search->judge);
        progress.explored.misuse = !progress.plan.work_budget;
        if (progress.explored.misuse)
            break;
        table_clear(&search->explorer->memos);
        run_schedules(&progress);
    } while (progress.restart);
    return progress.explored;
}
