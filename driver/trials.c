#include "driver/trials.h"

#include "driver/pool.h"

#define DEFAULT_SECONDS 2.0
#define SLOWDOWN 10.0         /* of a trial on a busy machine, against its CPU time */
#define COUNTED_SECONDS 600.0 /* for a trial whose budget is a count */

enum { SURVEY_FACTOR = 4 };

struct search_settings trials_budget(const struct search_settings *settings)
{
    struct search_settings budget = *settings;
    budget.cpu_seconds = search_has_budget(settings) || settings->source == TESTS_SUITE
                             ? settings->seconds
                             : DEFAULT_SECONDS;
    budget.seconds = 0;
    return budget;
}

struct search_settings trials_survey_budget(const struct search_settings *budget)
{
    struct search_settings survey = *budget;
    survey.workers = MIN(budget->workers, SURVEY_FACTOR);
    survey.cpu_seconds *= (double)SURVEY_FACTOR / survey.workers;
    survey.tests = MIN(survey.tests, INT64_MAX / SURVEY_FACTOR) * SURVEY_FACTOR;
    survey.executions = MIN(survey.executions, INT64_MAX / SURVEY_FACTOR) * SURVEY_FACTOR;
    return survey;
}

/* A given test runs as a suite, since a mutant may well keep it from running. */
static void post(struct trial *trial, const struct trials *trials, const struct mutant *mutant)
{
    trial->search = search_request(&trials->search, 1);
    trial->search.shard = 0;
    trial->search.shards = 1;
    trial->search.first = false;
    if (trial->search.source == TESTS_GIVEN)
        trial->search.source = TESTS_SUITE;
    trial->goes_on = trial->search.is_thrifty = trials->goes_on;
    trial->place_count = MIN(mutant->places->len, MAX_MUTANT_PLACES);
    memcpy(trial->places, mutant->places->data, trial->place_count * sizeof *trial->places);
}

static bool run_batch(struct subject *subject, const struct trials *trials, void **mutants,
                      uint32_t count, GError **error)
{
    const struct search_settings *search = &trials->search;
    struct trial *posted = subject->channel.output->trials;
    const struct pool_job job = {
        .request = {.job = JOB_MUTATE, .mutate = {count}},
        .lines = search->lines,
        .workers = MIN(search->workers, count),
        .deadline = trials->deadline,
        .item_seconds = search->cpu_seconds > 0 ? SLOWDOWN * search->cpu_seconds : COUNTED_SECONDS,
        .progress = true};
    channel_reset(&subject->channel);
    for (uint32_t i = 0; i < count; i++)
        post(&posted[i], trials, mutants[i]);
    if (!pool_run(subject, &job, error))
        return false;
    if (pool_interrupted()) {
        g_set_error(error, DUET_ERROR, STATUS_GAPS, "the search of the mutants was interrupted");
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        trials->take(trials->context, mutants[i], &posted[i].result);
    return true;
}

bool trials_run(struct subject *subject, const struct trials *trials, GError **error)
{
    g_autoptr(GPtrArray) reached = mutants_reached(trials->mutants);
    for (uint32_t first = 0; first < reached->len; first += MAX_TRIALS)
        if (!run_batch(subject, trials, reached->pdata + first,
                       MIN(reached->len - first, MAX_TRIALS), error))
            return false;
    return true;
}
