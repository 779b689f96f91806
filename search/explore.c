#include "search/explore.h"

#include "base/table.h"
#include "runner/effects.h"
#include "runner/modules.h"
#include "runner/snapshot.h"

enum {
    MEMO_PASS = 1,
    MEMO_DOUBT = 2,
    MEMO_FAILURE = MEMO_DOUBT + DOUBT_COUNT,
    MIN_EXECUTIONS = 6,
    SAMPLE_SHARE = 8,
    SLACK_FACTOR = 16,
    SLACK_WORK = 8192
};

/* What has been decided about outcomes and races of this test. */
static struct table memos = {.limit = 1 << 18};
static struct failure failure;

struct progress {
    const struct exploration *exploration;
    struct plan plan;
    struct explored explored;
    uint64_t stop_at; /* executions */
    uint32_t observers;
    bool restart;
};

uint64_t explore_work_budget(uint64_t serial_work)
{
    return SLACK_FACTOR * serial_work + SLACK_WORK;
}

static bool is_excused(uint32_t event)
{
    int call = runner_call_at(event);
    if (modules_hold(trace.events[event].pc) && !modules_compiled(trace.events[event].pc))
        return true;
    return call != NO_CALL &&
           worker.api->functions[test_concurrent(&worker.test)[call].function].weakness == WEAK_ANY;
}

void explore_excuse_races(struct races *races)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < races->count; i++)
        if (!is_excused(races->list[i].earlier) && !is_excused(races->list[i].later))
            races->list[kept++] = races->list[i];
    races->count = kept;
}

static uint64_t hint_of(const struct race *race)
{
    return race_hint(modules_encode(trace.events[race->earlier].pc),
                     modules_encode(trace.events[race->later].pc));
}

uint64_t explore_switches_key(const struct failure *described)
{
    uint64_t key = 0;
    for (uint32_t i = 0; i < described->switch_count; i++)
        key += described->switches[i];
    return key;
}

static void list_switches(void)
{
    failure.switch_count = 0;
    for (uint32_t i = 1; i < trace.step_count && failure.switch_count < MAX_SWITCHES; i++) {
        const struct event *last = &trace.events[trace.steps[i].event - 1];
        if ((trace.steps[i].flags & STEP_PREEMPTS) && trace.steps[i].event)
            failure.switches[failure.switch_count++] =
                hash_mix(last->pc + last->thread, last->address);
    }
}

/* The hint is the first race, or else the last place that the first preempted thread passed. */
static void describe(const struct races *races)
{
    uint32_t step = 1;
    while (step < trace.step_count && !(trace.steps[step].flags & STEP_PREEMPTS))
        step++;
    uint32_t event = step < trace.step_count ? trace.steps[step].event : 0;
    failure.preempted = event ? runner_call_at(event - 1) : NO_CALL;
    failure.hint = races->count ? hint_of(races->list)
                   : event      ? modules_encode(trace.events[event - 1].pc)
                                : 0;
    list_switches();
    schedule_copy(&failure.schedule, &engine.schedule);
    sites_record(&failure.schedule);
}

static uint32_t report(struct progress *progress, enum kind kind)
{
    failure.kind = kind;
    progress->explored.kinds |= bit(kind);
    uint32_t tag = progress->exploration->failed(&failure);
    worker.test.observers = progress->observers;
    if (kind != KIND_DATA_RACE && progress->exploration->after_failure)
        progress->stop_at = MIN(progress->stop_at, progress->explored.executions +
                                                       progress->exploration->after_failure);
    if (progress->exploration->satisfied && progress->exploration->satisfied())
        progress->stop_at = 0;
    return MEMO_FAILURE + tag;
}

static uint64_t outcome_key(const struct execution *execution)
{
    if (engine.ending.end == END_AT_REST && !effects_active())
        return execution_hash(execution) + snapshot_hash();
    if (engine.ending.end == END_AT_REST)
        return hash_bytes(0, engine.schedule.choices, engine.schedule.length);
    uintptr_t place = engine.ending.end == END_FAILED && trace_length() ? trace.next[-1].pc
                                                                        : engine.ending.thread;
    return hash_mix(hash_bytes(place, execution->faults_met, worker.test.concurrent),
                    engine.ending.end);
}

/* The judge runs other executions, so all that is needed of this one is taken down first. */
__attribute__((noinline)) static void judge_anew(struct progress *progress,
                                                 const struct execution *execution,
                                                 const struct races *races, uint64_t key)
{
    uint64_t hints[MAX_RACES];
    for (uint32_t i = 0; i < races->count; i++)
        hints[i] = hint_of(&races->list[i]);
    describe(races);
    uint32_t memo = *table_at(&memos, key);
    if (!memo) {
        struct ruling ruling = judge_execution(&progress->plan, execution, &failure.schedule);
        progress->explored.misuse = ruling.misuse;
        memo = ruling.judgement == JUDGED_FAIL   ? report(progress, ruling.kind)
               : ruling.judgement == JUDGED_PASS ? MEMO_PASS
                                                 : MEMO_DOUBT + ruling.doubt;
        *table_at(&memos, key) = memo;
        if (ruling.judgement == JUDGED_UNKNOWN && !ruling.misuse && !worker_spent())
            worker.tally->doubts[ruling.doubt]++;
    }
    for (uint32_t i = 0; i < races->count && memo == MEMO_PASS; i++) {
        if (*table_at(&memos, hints[i]) || (progress->explored.misuse = judge_is_misuse()))
            continue;
        failure.hint = hints[i];
        uint32_t race_memo = report(progress, KIND_DATA_RACE);
        *table_at(&memos, hints[i]) = race_memo;
    }
    if (progress->explored.misuse)
        progress->stop_at = 0;
}

static void repeat(const struct progress *progress, uint32_t memo)
{
    if (progress->exploration->repeated)
        progress->exploration->repeated(memo - MEMO_FAILURE);
}

/* True when this passing execution's races have all been reported. */
static bool repeat_races(const struct progress *progress, const struct races *races)
{
    uint32_t first = 0;
    for (uint32_t i = races->count; i-- > 0;)
        if (!(first = *table_at(&memos, hint_of(&races->list[i]))))
            return false;
    repeat(progress, first);
    return true;
}

static inline void run_once(struct progress *progress)
{
    static struct execution execution;
    struct scheduler *scheduler = progress->plan.scheduler;
    struct explored *explored = &progress->explored;
    struct races races;
    runner_execute(&progress->plan, &execution);
    scheduler->finish(scheduler);
    explored->executions++;
    worker.tally->executions++;
    explored->faults_offered |= engine.faults_offered;
    races_find(&races, true);
    progress->restart = races.new_sites;
    if (UNLIKELY(progress->restart || engine.ending.end == END_ABANDONED))
        return;
    uint64_t key = outcome_key(&execution);
    uint32_t memo = *table_at(&memos, key);
    if (UNLIKELY(races.count))
        explore_excuse_races(&races);
    if (memo == MEMO_PASS && (!races.count || repeat_races(progress, &races)))
        return;
    if (memo >= MEMO_FAILURE &&
        (progress->exploration->by_hint || progress->exploration->unreduced)) {
        describe(&races);
        key = hash_mix(key, progress->exploration->by_hint ? failure.hint
                                                           : explore_switches_key(&failure));
        memo = *table_at(&memos, key);
    }
    if (memo >= MEMO_FAILURE)
        repeat(progress, memo);
    else if (memo < MEMO_DOUBT)
        judge_anew(progress, &execution, &races, key);
}

/* True when the scheduler ran out of schedules. */
static bool run_with(struct progress *progress, struct scheduler *scheduler, uint64_t effort)
{
    uint64_t end = engine.effort + MIN(effort, UINT64_MAX / 2),
             least = progress->explored.executions + MIN_EXECUTIONS;
    progress->plan.scheduler = scheduler;
    while (!progress->restart && scheduler->start(scheduler)) {
        uint64_t executions = progress->explored.executions;
        if ((engine.effort >= end && executions >= least) || executions >= progress->stop_at ||
            worker_spent())
            return false;
        run_once(progress);
    }
    return !progress->restart;
}

/* A new site changes what every schedule means, the serial ones too, so all starts again. */
struct explored explore(const struct exploration *exploration)
{
    static struct explorer *explorer;
    struct progress progress = {exploration,
                                {.faults = exploration->faults, .fault_budget = 1},
                                {0},
                                UINT64_MAX,
                                worker.test.observers,
                                true};
    if (!explorer)
        explorer = explorer_new();
    while (progress.restart) {
        uint64_t serial_work = judge_begin();
        progress.restart = false;
        progress.explored.misuse = !serial_work;
        if (!serial_work)
            break;
        table_clear(&memos);
        progress.plan.work_budget = explore_work_budget(serial_work);
        if (exploration->scheduler) {
            run_with(&progress, exploration->scheduler, exploration->effort);
        } else if (run_with(&progress, explorer_begin(explorer, !exploration->unreduced),
                            exploration->effort)) {
            progress.explored.complete = explorer_complete(explorer);
        } else if (exploration->samples) {
            struct sampler sampler = sampler_make(rng_next(&worker.gen.rng), false);
            run_with(&progress, &sampler.scheduler, exploration->effort / SAMPLE_SHARE);
        }
    }
    return progress.explored;
}
