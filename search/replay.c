/* Confirms a witness: runs its test and schedule with nothing learned from the search, and with
 * far more patience for threads that wait. */
#include "runner/spin.h"
#include "search/explore.h"
#include "search/narrate.h"
#include "search/witness.h"

enum { PATIENCE = 32, AFRESH_EFFORT = 30000000 };

static struct schedule schedule;
static enum kind wanted;
static bool refound;
static struct test refound_test;

static bool confirm(struct witness *witness)
{
    static struct execution execution;
    struct replayer replayer = replayer_make(&schedule);
    struct races races;
    sites_adopt(&schedule);
    spin_forget();
    engine.patience = PATIENCE;
    uint64_t serial_work = runner_prepare(&worker.test) ? judge_begin() : 0;
    if (!serial_work)
        return false;
    replayer.open_ended = wanted == KIND_HANG;
    struct plan plan = {&replayer.scheduler, schedule.faults, 1, explore_work_budget(serial_work),
                        NULL};
    runner_execute(&plan, &execution);
    replayer.scheduler.finish(&replayer.scheduler);
    witness->departed |= replayer.departed;
    if (replayer.departed || engine.ending.end == END_ABANDONED)
        return false;
    races_find(&races, false);
    explore_excuse_races(&races);
    struct ruling ruling = {JUDGED_FAIL, KIND_DATA_RACE, 0, false, 0};
    if (wanted != KIND_DATA_RACE) {
        static struct schedule taken;
        schedule_copy(&taken, &engine.schedule);
        ruling = judge_execution(&plan, &execution, &taken);
    } else if (!races.count || judge_is_misuse()) {
        return false;
    }
    if (ruling.judgement != JUDGED_FAIL || ruling.kind != wanted)
        return false;
    narrate(&witness->narrative, &plan, &ruling);
    return true;
}

/* After a change to the source, any harmful failure of the test counts; a lone race only if the
 * finding was one. */
static uint32_t take_failure(const struct failure *failure)
{
    if (!refound && (failure->kind != KIND_DATA_RACE || wanted == KIND_DATA_RACE)) {
        refound = true;
        wanted = failure->kind;
        schedule_copy(&schedule, &failure->schedule);
        test_copy(&refound_test, &worker.test);
    }
    return 1;
}

static bool is_refound(void)
{
    return refound;
}

static bool explore_afresh(void)
{
    struct exploration exploration = {
        .effort = AFRESH_EFFORT, .failed = take_failure, .satisfied = is_refound};
    unsigned faults = schedule.faults | (FAULTS_INJECTED & ~bit(FAULT_REUSE));
    refound = false;
    engine.patience = 1;
    sites_adopt(&(struct schedule){0});
    if (!runner_prepare(&worker.test))
        return false;
    explore(&exploration);
    exploration.faults = faults;
    if (!refound)
        explore(&exploration);
    if (refound)
        test_copy(&worker.test, &refound_test);
    return refound;
}

void replay_witness(struct witness *witness)
{
    if (!atomic_compare_exchange_strong(&witness->state, &(enum witness_state){WITNESS_FOUND},
                                        WITNESS_GONE))
        return;
    wanted = witness->kind;
    if (!test_parse(worker.api, witness->test, &worker.test, witness->error) ||
        !worker_defines(&worker.test, witness->error))
        return;
    witness->departed = !schedule_parse(witness->schedule, &schedule);
    if (!witness->departed && confirm(witness)) {
        witness->state = WITNESS_CONFIRMED;
    } else if (witness->stored && explore_afresh() && confirm(witness)) {
        witness->state = WITNESS_REFOUND;
        witness->kind = wanted;
    }
    if (witness->state != WITNESS_GONE)
        worker_write_witness(witness, &worker.test, &schedule);
}
