#include "search/exploration.h"

#include "base/bits.h"
#include "base/memory.h"
#include "search/budget.h"
#include "search/effort.h"
#include "search/judge.h"
#include "search/progress.h"

#include <limits.h>

enum { FIRST_EXECUTIONS = 3, MIN_EXECUTIONS = 6, UNJUDGEABLE_EXECUTIONS = 4 };

/* The reduction and the sampler take turns. Those of the reduction start at the cost FIRST_TURN and
 * double, and the sampler's are a share of them. After the last, the sampler gets a share of the
 * whole budget, and up to as much again as that budget while it shows something new. */
enum { FIRST_TURN = 1 << 18, TURN_SHARE = 4, SAMPLE_SHARE = 8 };

/* Learning sites again may take this share of the cost. */
enum { LEARNING_SHARE = 16 };

struct explorer *explorer_new(void)
{
    struct explorer *explorer = memory_reserve(sizeof *explorer);
    explorer->dpor = dpor_new();
    explorer->archive = archive_new();
    explorer->memos.limit = 1 << 18;
    return explorer;
}

static bool must_stop(const struct progress *progress)
{
    return progress->restart || progress->needless ||
           progress->explored.executions >=
               MIN(progress->last_execution, progress->last_of_model) ||
           budget_spent(progress->search);
}

/* A test gets some judged executions whatever they cost. */
static bool has_had_enough(const struct progress *progress)
{
    return must_stop(progress) || (progress->explored.executions >= progress->least_executions &&
                                   effort_is_spent(progress->search));
}

/* Runs schedules until the scheduler has none left, or the budget is spent. */
static void run_with(struct progress *progress, struct scheduler *scheduler, uint64_t budget)
{
    uint64_t end = runner_cost() + MIN(budget, UINT64_MAX / 2),
             least = progress->explored.executions + MIN_EXECUTIONS;
    progress->plan.scheduler = scheduler;
    while (!has_had_enough(progress) &&
           (progress->explored.executions < least || runner_cost() < end) &&
           scheduler->start(scheduler))
        progress_run_once(progress);
    progress->plan.scheduler = NULL;
}

/* The reduction finds shallow bugs first, and alone can finish. Samples find deep ones. */
static void take_turns(struct progress *progress, struct scheduler *reduction)
{
    const struct dpor *dpor = progress->explorer->dpor;
    struct sampler sampler =
        sampler_make(rng_next(search_rng(progress->search)), progress->explorer->archive);
    uint64_t budget = progress->exploration->budget, left = budget - MIN(budget, FIRST_TURN);
    for (uint64_t turn = FIRST_TURN; left && !dpor_ended(dpor) && !has_had_enough(progress);
         turn = MIN(2 * turn, UINT64_MAX / 4)) {
        run_with(progress, &sampler.scheduler, MIN(MAX(turn / TURN_SHARE, FIRST_TURN), left));
        run_with(progress, reduction, MIN(turn, left));
        left -= MIN(turn, left);
    }
    progress->novel = !dpor_ended(dpor) || dpor_outgrown(dpor);
    for (uint64_t start = runner_cost();
         progress->novel && runner_cost() - start < budget && !has_had_enough(progress);) {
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

/* A test that has failed goes on under a weaker model, or a leak would hide a crash. */
static void look_for_other_kinds(struct progress *progress)
{
    const struct exploration *exploration = progress->exploration;
    if (!exploration->every_model)
        progress->stronger_kinds = harmful_kinds(progress->explored.kinds);
    if (progress->last_of_model != UINT64_MAX)
        progress->last_of_model = progress->explored.executions + exploration->after_failure;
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
    progress->stronger_kinds = 0;
    for (unsigned memory = MEMORY_SC; memory <= weakest && !progress->restart; memory++) {
        if (!has_bit(progress->weaker_models, memory))
            continue;
        plan->memory = memory;
        plan->probes = (bit(weakest + 1) - bit(memory + 1)) & ~progress->weaker_models;
        if (memory != MEMORY_SC)
            look_for_other_kinds(progress);
        run_model(progress);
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
        .last_of_model = UINT64_MAX,
        .observers = search->test.observers};
    if (!exploration->only_for_faults)
        runner_forget_offers();
    do {
        uint64_t start = runner_cost();
        progress.restart = false;
        progress.least_executions = progress.explored.executions + FIRST_EXECUTIONS;
        struct result serial = judge_begin(search->judge, &progress.plan.work_budget);
        if (result_has_reason(serial, REASON_MISUSE)) {
            progress_void_test(&progress);
            break;
        }
        /* Little but races and crashes can then be judged, and each run may be very slow. */
        if (serial.state == RESULT_UNKNOWN)
            progress.last_execution = progress.explored.executions + UNJUDGEABLE_EXECUTIONS;
        progress.plan.work_budget = MAX(progress.plan.work_budget, progress.least_budget);
        table_clear(&search->explorer->memos);
        run_schedules(&progress);
        search->explorer->learning_cost += progress.restart ? runner_cost() - start : 0;
    } while (progress.restart);
    if (progress.needless) {
        progress.explored.exhausted = true;
        progress.explored.bound = UINT_MAX;
    }
    return progress.explored;
}

void explorer_forget_sites(struct search *search)
{
    struct explorer *explorer = search->explorer;
    if (!search->budget.limited || search->request->source != TESTS_GENERATED ||
        runner_cost() - explorer->sites_since < LEARNING_SHARE * explorer->learning_cost)
        return;
    runner_use_sites(NULL);
    explorer->sites_since = runner_cost();
    explorer->learning_cost = 0;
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
