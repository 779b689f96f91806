#include "worker/replay.h"

#include "base/bits.h"
#include "model/test_parse.h"
#include "worker/items.h"
#include "worker/record_trace.h"

enum { BUDGET_FACTOR = 32, AFRESH_BUDGET = 30000000 };

struct replay {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    struct failure_record *record;
    enum kind kind; /* the one that the schedule should give */
    struct schedule schedule;
    struct test refound; /* with the observers that show the new failure */
    struct failure_trace trace;
};

/* Whether the schedule gives the expected kind of failure. If so, this records its trace. */
static bool confirm(struct replay *replay)
{
    struct search *search = replay->search;
    const struct schedule *schedule = &replay->schedule;
    struct replay_scheduler scheduler =
        replay_scheduler_make(schedule->decisions, schedule->length);
    struct plan plan = {&scheduler.scheduler, schedule->faults, 1, .races = RACES_FIND};
    scheduler.open_ended = replay->kind == KIND_HANG;
    runner_use_sites(schedule);
    runner_forget_spins();
    runner_set_budget_factor(BUDGET_FACTOR);
    plan.work_budget = runner_prepare(&search->test) ? judge_begin(search->judge) : 0;
    if (!plan.work_budget)
        return false;
    const struct execution *execution = runner_execute(&search->test, &plan);
    replay->record->departed |= scheduler.departed;
    if (scheduler.departed || result_has_reason(execution->ending->result, REASON_ABANDONED))
        return false;
    struct races races;
    uint16_t preceding[MAX_CONCURRENT];
    memcpy(preceding, execution->history.outcome.preceding, sizeof preceding);
    struct judgement judgement = {.result = result_pass()};
    oracle_filter_races(judge_oracle(search->judge), &execution->races, &races);
    if (replay->kind != KIND_DATA_RACE)
        judgement = judge_execution(search->judge, &plan, execution);
    else if (races.count)
        judgement.result = oracle_judge_race(judge_oracle(search->judge));
    if (!result_has_kind(judgement.result, replay->kind))
        return false;
    record_trace(search, &plan, &judgement, &races, preceding, &replay->trace);
    return true;
}

/* After a change to the source, any harmful failure of the test counts. A data race alone counts
 * only if the stored failure was one. */
static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    struct replay *replay = (struct replay *)listener;
    if (!listener->satisfied &&
        (failure->kind != KIND_DATA_RACE || replay->kind == KIND_DATA_RACE)) {
        listener->satisfied = true;
        replay->kind = failure->kind;
        schedule_copy(&replay->schedule, &failure->schedule);
        test_copy(&replay->refound, &replay->search->test);
    }
    return 1;
}

/* Returns whether the test fails under some other schedule, which is then the replay's. */
static bool explore_afresh(struct replay *replay)
{
    struct search *search = replay->search;
    struct exploration exploration = {.listener = &replay->listener, .budget = AFRESH_BUDGET};
    unsigned faults = replay->schedule.faults | (FAULTS_INJECTED & ~bit(FAULT_REUSE));
    replay->listener.satisfied = false;
    runner_set_budget_factor(1);
    runner_use_sites(NULL);
    if (!runner_prepare(&search->test))
        return false;
    explore(search, &exploration);
    exploration.faults = faults;
    if (!replay->listener.satisfied)
        explore(search, &exploration);
    if (replay->listener.satisfied)
        test_copy(&search->test, &replay->refound);
    return replay->listener.satisfied;
}

static void store_failure(struct replay *replay)
{
    struct search *search = replay->search;
    struct failure_record *record = replay->record;
    record->kind = replay->kind;
    if (!failure_log_store_trace(&search->shared->failures, record, &replay->trace))
        record_conclude(record, result_unknown(REASON_LIMIT),
                        "the traces of the failures pass the limit of %d MiB",
                        TRACE_POOL_SIZE >> 20);
    else if (record_write(record, search->api, &search->test, &replay->schedule))
        record->result = result_fail(record->kind);
}

static void replay_record(struct replay *replay, struct failure_record *record)
{
    struct search *search = replay->search;
    char error[MESSAGE_SIZE];
    replay->record = record;
    replay->kind = record->kind;
    if (!test_parse(search->api, record->test, &search->test, error) ||
        !search_defines(search, &search->test, error)) {
        record_conclude(record, result_not_runnable(REASON_INVALID), "%s", error);
        return;
    }
    record->departed = !schedule_parse(record->schedule, &replay->schedule);
    if (!record->departed && confirm(replay)) {
        store_failure(replay);
    } else if (record->stored && explore_afresh(replay) && confirm(replay)) {
        record->refound = true;
        store_failure(replay);
    } else {
        record->result = result_pass();
    }
}

void replay_job(struct search *search)
{
    struct replay replay = {.listener = {.failed = take_failure}, .search = search};
    for (struct failure_record *record; (record = items_next_record(search));)
        if (record_take(record))
            replay_record(&replay, record);
}
