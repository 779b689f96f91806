#include "worker/mutate.h"

#include "base/bits.h"
#include "base/memory.h"
#include "model/test_print.h"

#include <stdlib.h>

/* Several times a search's, so that a failure which the subject already has is not missed. */
enum { UNCHANGED_BUDGET = 4 * PAIR_BUDGET };

/* A trial that goes on after a kill ends once its failing tests have cost this much. Thousands of
 * tests may hang on one mutant, and a few of them are enough to keep. */
enum { FAILURES_BUDGET = 8000000 };

static void log_place(void *context, const struct mutation_place *place)
{
    struct place_log *log = context;
    uint32_t index = log->count++;
    if (index < MAX_PLACES)
        log->places[index] = *place;
}

/* Each worker finds much the same places. */
static void log_new_place(void *context, const struct mutation_place *place)
{
    const struct place_log *log = context;
    for (uint32_t i = 0; i < MIN(log->count, MAX_PLACES); i++)
        if (log->places[i].mutation == place->mutation && log->places[i].split == place->split &&
            memcmp(log->places[i].calls, place->calls, sizeof place->calls) == 0)
            return;
    log_place(context, place);
}

void mutate_survey(struct search *search)
{
    runner_watch_places(log_new_place, &search->shared->places);
}

void mutate_list_unreached(struct search *search)
{
    struct place_log *log = &search->shared->places;
    const struct feedback *feedback = &search->shared->feedback;
    const struct code_run ran[RUN_LISTS] = {
        {feedback->blocks, MIN(feedback->block_count, LENGTH(feedback->blocks))},
        {feedback->judged, MIN(feedback->judged_count, LENGTH(feedback->judged))}};
    runner_list_unreached(log->places, MIN(log->count, MAX_PLACES), ran, log_place, log);
}

struct trial *mutate_take_trial(struct worker_channel *channel)
{
    struct job_output *shared = channel->output;
    uint32_t index = shared->control.cursor++;
    if (index >= channel->input->request.mutate.trials)
        return NULL;
    channel->slot->status.item = (int)index;
    channel->output = memory_reserve(sizeof *channel->output);
    return &shared->trials[index];
}

struct referee {
    struct test_listener listener; /* first, so that pointers convert */
    struct search *search;
    struct trial *trial;
    uint64_t met, cost; /* runner_mutations_met and runner_cost after the last test */
    uint64_t cost_of_failures;
};

static uint32_t stop_at_harm(struct failure_listener *listener,
                             const struct failing_execution *failure)
{
    listener->satisfied |= failure->kind != KIND_DATA_RACE;
    return 1;
}

/* Returns the set of the ways in which the search's test fails on the unchanged subject. That is
 * all of them if it cannot run there. This is no part of the search or its budget. */
static unsigned explore_unchanged(const struct referee *referee)
{
    struct search *search = referee->search;
    struct failure_listener listener = {.failed = stop_at_harm};
    struct exploration exploration = {
        .listener = &listener, .samples = true, .budget = UNCHANGED_BUDGET};
    struct explored explored = {.kinds = ~0U};
    uint64_t executions = search->statistics->executions;
    double start = runner_cpu_seconds();
    search->budget.limited = false;
    runner_mutate(NULL, 0);
    if (runner_prepare(&search->test))
        explored = explore(search, &exploration);
    exploration.faults = explored.faults_offered & FAULTS_INJECTED;
    if (exploration.faults && !listener.satisfied && !explored_is_misuse(&explored))
        explored.kinds |= explore(search, &exploration).kinds;
    runner_mutate(referee->trial->places, referee->trial->place_count);
    runner_prepare(&search->test);
    search->budget.limited = true;
    search->statistics->executions = executions;
    search->budget.earlier_cpu_seconds -= runner_cpu_seconds() - start;
    return explored_is_misuse(&explored) || !explored.judged ? ~0U : explored.kinds;
}

static void note_kill(const struct referee *referee, unsigned kinds, struct first_failure first)
{
    struct search *search = referee->search;
    struct trial_result *result = &referee->trial->result;
    uint32_t line = search->shared->control.cursor - 1; /* a suite takes its tests by the cursor */
    if (referee->trial->goes_on && line < MAX_TRIAL_TESTS)
        result->killers[line / 8] |= (uint8_t)bit(line % 8);
    search->shared->control.stop = !referee->trial->goes_on;
    if (result->killed)
        return;
    char *text = test_text(search->api, &search->test);
    snprintf(result->test, sizeof result->test, "%s", text);
    free(text);
    result->kind = lowest_bit(harmful_kinds(kinds) ? harmful_kinds(kinds) : kinds);
    result->first = first;
    result->killed = true;
}

static void judge_test(struct test_listener *listener, const struct explored *explored)
{
    struct referee *referee = (struct referee *)listener;
    if (explored->kinds && !explored_is_misuse(explored) &&
        runner_mutations_met() != referee->met) {
        struct first_failure first = budget_so_far(referee->search);
        unsigned before = explore_unchanged(referee);
        if (!before || (harmful_kinds(explored->kinds) && !harmful_kinds(before)))
            note_kill(referee, explored->kinds, first);
        else if (harmful_kinds(explored->kinds) & ~before)
            referee->trial->result.hidden = true;
    }
    referee->cost_of_failures += explored->kinds ? runner_cost() - referee->cost : 0;
    if (referee->trial->result.killed && referee->cost_of_failures > FAILURES_BUDGET)
        referee->search->shared->control.stop = true;
    referee->met = runner_mutations_met();
    referee->cost = runner_cost();
}

void mutate_job(struct search *search, struct trial *trial)
{
    struct referee referee = {.listener = {judge_test}, .search = search, .trial = trial};
    search->request = &trial->search;
    search->budget.limited = true;
    search->test_listener = &referee.listener;
    runner_mutate(trial->places, trial->place_count);
    search_run(search);
    search->test_listener = NULL;
    if (!trial->result.killed)
        trial->result.first = budget_so_far(search);
    trial->result.finished = true;
}
