#include "worker/replay.h"

#include "base/bits.h"
#include "model/test_parse.h"
#include "worker/advice.h"
#include "worker/items.h"
#include "worker/record_trace.h"

enum { BUDGET_FACTOR = 32, AFRESH_BUDGET = 30000000, LIKELY_PREEMPTIONS = 2, MAX_WORK = 1 << 24 };

struct replay {
    struct failure_listener listener; /* first, so that pointers convert */
    struct search *search;
    struct failure_record *record;
    enum kind kind; /* the one that the schedule should give */
    bool fails;     /* exploring the test afresh has found a failure */
    struct schedule schedule;
    struct test refound; /* with the observers that show the new failure */
    struct failure_trace trace;
};

/* Runs the schedule. The search may have raised its budget, so this doubles the plan's for as long
 * as that ends the run too early. A hang needs only to get through its schedule. */
static const struct execution *follow(struct replay *replay, struct replay_scheduler *scheduler,
                                      struct plan *plan)
{
    for (;; plan->work_budget *= 2) {
        scheduler->scheduler.start(&scheduler->scheduler);
        const struct execution *execution = runner_execute(&replay->search->test, plan);
        if (!result_has_reason(execution->ending->result, REASON_BUDGET) ||
            (replay->kind == KIND_HANG && !scheduler->departed) || plan->work_budget > MAX_WORK)
            return execution;
    }
}

/* Whether the schedule gives the expected kind of failure. If so, this records its trace. */
static bool confirm_within(struct replay *replay, uint64_t least_budget)
{
    struct search *search = replay->search;
    const struct schedule *schedule = &replay->schedule;
    struct replay_scheduler scheduler =
        replay_scheduler_make(schedule->decisions, schedule->length);
    struct plan plan = {&scheduler.scheduler, schedule->faults, 1, .races = RACES_FIND,
                        .memory = schedule->memory};
    scheduler.open_ended = replay->kind == KIND_HANG;
    runner_use_sites(schedule);
    runner_set_budget_factor(BUDGET_FACTOR);
    if (!runner_prepare(&search->test) ||
        result_has_reason(judge_begin(search->judge, &plan.work_budget), REASON_MISUSE))
        return false;
    plan.work_budget = MAX(plan.work_budget, least_budget);
    const struct execution *execution = follow(replay, &scheduler, &plan);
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

static bool confirm(struct replay *replay)
{
    if (confirm_within(replay, 0))
        return true;
    uint64_t needed = judge_needed_budget(replay->search->judge);
    return needed && confirm_within(replay, needed);
}

/* After a change to the source, any harmful failure of the test counts. A data race alone counts
 * only if the stored failure was one. One test may show several causes, so the search goes on for a
 * failure of the stored kind. */
static uint32_t take_failure(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    struct replay *replay = (struct replay *)listener;
    bool same = failure->kind == replay->record->kind;
    if (!listener->satisfied && (same || (!replay->fails && failure->kind != KIND_DATA_RACE))) {
        listener->satisfied = same;
        replay->fails = true;
        replay->kind = failure->kind;
        schedule_copy(&replay->schedule, &failure->schedule);
        test_copy(&replay->refound, &replay->search->test);
    }
    return 1;
}

/* Explores the test from nothing. If it fails under some schedule, that becomes the replay's. */
static struct explored explore_afresh(struct replay *replay)
{
    struct search *search = replay->search;
    struct exploration exploration = {
        .listener = &replay->listener, .samples = true, .budget = AFRESH_BUDGET};
    unsigned faults = replay->schedule.faults | (FAULTS_INJECTED & ~bit(FAULT_REUSE));
    enum memory_model asked = search->memory;
    search->memory = MAX(asked, replay->schedule.memory);
    replay->listener.satisfied = replay->fails = false;
    runner_use_sites(NULL);
    struct explored explored = explore(search, &exploration);
    exploration.faults = faults;
    if (!replay->fails && !explored_is_misuse(&explored)) {
        struct explored faulty = explore(search, &exploration);
        explored_add(&explored, &faulty);
    }
    search->memory = asked;
    if (replay->fails)
        test_copy(&search->test, &replay->refound);
    return explored;
}

static void store_failure(struct replay *replay)
{
    struct search *search = replay->search;
    struct failure_record *record = replay->record;
    record->kind = replay->kind;
    runner_set_budget_factor(1);
    if (replay->trace.memory != MEMORY_SC && runner_prepare(&search->test))
        advice_find(search, &replay->trace);
    if (!failure_log_store_trace(&search->shared->failures, record, &replay->trace))
        record_conclude(record, result_unknown(REASON_LIMIT),
                        "the traces of the failures pass the limit of %d MiB",
                        TRACE_POOL_SIZE >> 20);
    else if (record_write(record, search->api, &search->test, &replay->schedule))
        record->result = result_fail(record->kind);
}

static void conclude_not_repeated(struct failure_record *record)
{
    record_conclude(record, result_unknown(REASON_NOT_REPEATED), "a fresh worker %s",
                    record->departed ? "took another path under its schedule"
                                     : "did not fail under its schedule");
}

/* A test with too many schedules passes once those have run that are as simple as the failing one.
 */
static void conclude_exploration(struct replay *replay, const struct explored *explored)
{
    struct failure_record *record = replay->record;
    unsigned preemptions = record->preemptions ? record->preemptions : LIKELY_PREEMPTIONS;
    if (!result_passed(explored->obstacle))
        record_conclude(record, explored->obstacle, "%s%.60s %s",
                        explored_is_misuse(explored) ? "even in a serial order, " : "",
                        replay->search->api->functions[explored->function].name, explored->message);
    else if (!explored->exhausted && explored->bound <= preemptions)
        record_conclude(record, result_unknown(REASON_BUDGET),
                        "its test has too many schedules to run all with %u preemptions",
                        preemptions);
    else
        record->result = result_pass();
}

/* The source may have changed, so the schedule may no longer be the one that fails. */
static void check_stored(struct replay *replay)
{
    struct failure_record *record = replay->record;
    struct explored explored = explore_afresh(replay);
    if (!replay->fails)
        conclude_exploration(replay, &explored);
    else if ((record->refound = confirm(replay)))
        store_failure(replay);
    else
        conclude_not_repeated(record);
}

/* The search allowed the test because of what it had learnt of its calls, such as that they only
 * release a reference. So each thread's calls run first once, for this worker to learn that too. */
static bool is_valid_as_inferred(struct search *search)
{
    const struct test *test = &search->test;
    if (gen_valid(&search->gen, &search->scope))
        return true;
    for (uint32_t first = 0; first < test->concurrent; first++) {
        if (first && test_concurrent(test)[first].thread == test_concurrent(test)[first - 1].thread)
            continue;
        runner_rewind();
        for (uint32_t i = 0; i < test->concurrent; i++)
            if (runner_call(test, test->prefix + (first + i) % test->concurrent, NULL,
                            SEQUENTIAL_BUDGET)
                    ->end != CALL_END_CLEAN)
                break;
    }
    return gen_valid(&search->gen, &search->scope);
}

/* Runs a stored test's prefix. Returns false, with the record concluded, if the test cannot run or
 * must not. A verdict stands against what duet has only inferred. */
static bool load_stored(struct replay *replay)
{
    struct search *search = replay->search;
    struct failure_record *record = replay->record;
    char error[MESSAGE_SIZE];
    struct test test;
    test_copy(&test, &search->test);
    runner_set_budget_factor(1);
    bool allowed = gen_contract_allows(search->api, &test);
    if (allowed && !given_run_prefix(search, &test, error)) {
        record_conclude(record, result_not_runnable(REASON_MISUSE), "%s", error);
        return false;
    }
    if (allowed && (record->has_verdict || is_valid_as_inferred(search)))
        return true;
    record_conclude(record, result_not_runnable(REASON_FORBIDDEN),
                    "the contract does not let its calls run together");
    return false;
}

/* The search may have learnt only after the failure that a call keeps its lock on purpose. */
static bool lends_kept_lock(const struct replay *replay)
{
    const struct test *test = &replay->search->test;
    bool lends = false;
    for (uint32_t i = 0; i < test->concurrent; i++)
        lends |= replay->search->facts[test_concurrent(test)[i].function].lends_lock;
    return lends && replay->kind == KIND_LOCK_MISUSE;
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
    if (record->stored && !load_stored(replay))
        return;
    record->departed = !schedule_parse(record->schedule, &replay->schedule);
    if (!record->departed && confirm(replay))
        store_failure(replay);
    else if (!record->stored && lends_kept_lock(replay))
        record_conclude(record, result_not_runnable(REASON_FORBIDDEN),
                        "another function releases the lock");
    else if (!record->stored)
        conclude_not_repeated(record);
    else if (load_stored(replay))
        check_stored(replay);
}

void replay_job(struct search *search)
{
    struct replay replay = {.listener = {.failed = take_failure}, .search = search};
    for (struct failure_record *record; (record = items_next_record(search));)
        if (record_take(record))
            replay_record(&replay, record);
}
