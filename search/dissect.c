/* For `duet explain`: posts a witness for each set of preemptions under which the first witness's
 * test fails, and looks for the repair of its state. */
#include "base/table.h"
#include "search/explore.h"
#include "search/given.h"
#include "search/prefix.h"
#include "search/repair.h"
#include "search/witness.h"

enum { DISSECT_EFFORT = 20000000, MAX_VARIANTS = 300 };

static struct table posted = {.limit = 1 << 16};
static enum kind wanted;

/* A schedule that has a preemption which fails alone adds nothing. */
static uint32_t take_failure(const struct failure *failure)
{
    bool known = failure->kind == KIND_DATA_RACE && wanted != KIND_DATA_RACE;
    for (uint32_t i = 0; i < failure->switch_count; i++)
        known |= *table_at(&posted, failure->switches[i]) != 0;
    if (known || worker.board->witness_count == MAX_VARIANTS ||
        (*table_at(&posted, explore_switches_key(failure)))++)
        return 1;
    struct witness *witness = &worker.board->witnesses[worker.board->witness_count++];
    witness->kind = failure->kind;
    if (worker_write_witness(witness, &worker.test, &failure->schedule))
        witness->state = WITNESS_FOUND;
    return 1;
}

static uint32_t ignore_failure(const struct failure *failure)
{
    (void)failure;
    return 1;
}

void dissect_witness(const struct witness *witness)
{
    static struct test test;
    static struct schedule schedule;
    char reason[REASON_SIZE];
    if (!test_parse(worker.api, witness->test, &test, reason) ||
        !schedule_parse(witness->schedule, &schedule) || !given_load(&test))
        return;
    wanted = witness->kind;
    sites_adopt(&schedule);
    repair_find(&schedule, &worker.board->repair);
    test_copy(&worker.test, &test);
    struct exploration exploration = {
        .faults = schedule.faults, .effort = DISSECT_EFFORT, .failed = ignore_failure};
    explore(&exploration);
    exploration.failed = take_failure;
    exploration.unreduced = true;
    explore(&exploration);
}
