/* Shrinks a witness to the fewest calls, simplest values and fewest preemptions that fail the same
 * way. The explorer tries few preemptions first, so the first such failure has the fewest. */
#include "search/explore.h"
#include "search/prefix.h"
#include "search/witness.h"

enum { TRY_EFFORT = 400000, MIN_EFFORT = 600000, TOTAL_EFFORT = 100000000 };

static struct {
    enum kind kind;
    uint64_t hint;
    bool exact; /* the hint has to stay, or two causes in one cluster could become one */
    bool hit;
    uint64_t deadline; /* in engine.effort */
    struct test test;
    struct schedule schedule;
} best;

static uint32_t take_failure(const struct failure *failure)
{
    if (failure->kind == best.kind && (!best.exact || failure->hint == best.hint)) {
        best.hit = true;
        best.hint = failure->hint;
        test_copy(&best.test, &worker.test);
        schedule_copy(&best.schedule, &failure->schedule);
    }
    return 1;
}

static bool is_hit(void)
{
    return best.hit;
}

/* Whether the worker's test still fails, which makes it the best. */
static bool fails(unsigned faults)
{
    static struct test wanted;
    test_copy(&wanted, &worker.test);
    best.hit = false;
    prefix_rebuild();
    if (worker.test.prefix != wanted.prefix || !wanted.concurrent)
        return false;
    worker.test.concurrent = wanted.concurrent;
    worker.test.observers = wanted.observers;
    if (!worker.request->test[0] && !gen_valid(&worker.gen, &prefix_scope))
        return false;
    runner_keep();
    explore(&(struct exploration){.faults = faults,
                                  .effort = TRY_EFFORT,
                                  .failed = take_failure,
                                  .satisfied = is_hit,
                                  .by_hint = true});
    return best.hit;
}

/* Observers are made afresh for each variant. */
static bool shrink_once(uint32_t *index)
{
    static struct test base;
    test_copy(&base, &best.test);
    base.observers = 0;
    for (; engine.effort < best.deadline && gen_smaller(worker.api, &base, *index, &worker.test);
         ++*index) {
        bool same =
            test_length(&worker.test) == test_length(&base) &&
            memcmp(worker.test.calls, base.calls, test_length(&base) * sizeof *base.calls) == 0;
        best.exact = best.kind == KIND_DATA_RACE || base.concurrent <= 2;
        if (!same && fails(best.schedule.faults))
            return true;
    }
    return false;
}

static void shrink_observers(void)
{
    for (uint32_t left = best.test.observers; left > 1; left = MIN(left - 1, best.test.observers)) {
        test_copy(&worker.test, &best.test);
        test_remove(worker.api, &worker.test, best.test.prefix + best.test.concurrent + left - 2);
        if (worker.test.observers)
            fails(best.schedule.faults);
    }
}

void shrink_witness(struct witness *witness)
{
    if (!test_parse(worker.api, witness->test, &best.test, witness->error) ||
        !schedule_parse(witness->schedule, &best.schedule))
        return;
    best.kind = witness->kind;
    best.hint = witness->hint;
    best.deadline =
        engine.effort + MAX(MIN_EFFORT, TOTAL_EFFORT / (board_witness_count(worker.board) + 4));
    best.exact = best.kind == KIND_DATA_RACE || best.test.concurrent <= 2;
    sites_adopt(&best.schedule);
    if (best.schedule.faults) {
        test_copy(&worker.test, &best.test);
        fails(0);
    }
    for (bool shrunk = !worker.request->test[0]; shrunk;) {
        shrunk = false;
        for (uint32_t index = 0; shrink_once(&index);)
            shrunk = true;
    }
    best.exact = true;
    shrink_observers();
    worker_write_witness(witness, &best.test, &best.schedule);
}
