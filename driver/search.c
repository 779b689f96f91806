#include "driver/search.h"

#include "base/bits.h"
#include "driver/failures.h"
#include "driver/pool.h"

#define DEFAULT_SECONDS 30.0

static const char *const strategy_names[STRATEGY_COUNT] = {"guided", "ballerina", "random"};

const char *strategy_name(enum strategy strategy)
{
    return strategy_names[strategy];
}

bool strategy_parse(const char *name, enum strategy *strategy)
{
    unsigned index = index_of(name, strategy_names, STRATEGY_COUNT);
    if (index < STRATEGY_COUNT)
        *strategy = index;
    return index < STRATEGY_COUNT;
}

bool search_has_budget(const struct search_settings *settings)
{
    return settings->seconds > 0 || settings->cpu_seconds > 0 || settings->tests ||
           settings->executions;
}

static bool is_pending(const struct failure_record *record)
{
    return record->state == RECORD_PENDING;
}

/* Whether a record in the given state is of a failure at which --first stops. */
static bool has_harmful(const struct subject *subject,
                        bool (*in_state)(const struct failure_record *))
{
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (in_state(record) && record->kind != KIND_DATA_RACE && !record->expected)
            return true;
    return false;
}

static bool work_on_pending(struct subject *subject, const struct request *request,
                            uint32_t workers, GError **error)
{
    uint32_t pending = 0;
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        pending += is_pending(record);
    return !pending ||
           pool_run(subject,
                    &(struct pool_job){.request = *request, .workers = MIN(workers, pending)},
                    error);
}

static uint64_t share(uint64_t total, uint32_t workers)
{
    return (total + workers - 1) / workers;
}

static struct pool_job search_job(const struct search_settings *settings)
{
    uint32_t workers = settings->source == TESTS_GIVEN && !settings->sample ? 1 : settings->workers;
    struct search_request search = {.source = settings->source,
                                    .strategy = settings->strategy,
                                    .shape = settings->shape,
                                    .seed = settings->seed,
                                    .shard = settings->shard - 1,
                                    .shards = settings->shards,
                                    .threads = settings->threads,
                                    .calls = settings->calls,
                                    .tests = share(settings->tests, workers),
                                    .executions = share(settings->executions, workers),
                                    .cpu_seconds = settings->cpu_seconds,
                                    .until_dry = !search_has_budget(settings),
                                    .first = settings->first,
                                    .sample = settings->sample,
                                    .lists_tests = settings->lists_tests};
    return (struct pool_job){.request = {.job = JOB_SEARCH, .search = search},
                             .lines = settings->lines,
                             .workers = workers,
                             .seconds = search.until_dry && search.source != TESTS_SUITE
                                            ? DEFAULT_SECONDS
                                            : settings->seconds,
                             .progress = settings->cpu_seconds == 0};
}

/* With --first, the search goes on if the failure that stopped it is not confirmed. */
bool search_subject(struct subject *subject, const struct search_settings *settings, GError **error)
{
    const struct request replay = {.job = JOB_REPLAY};
    const struct request shrink = {.job = JOB_SHRINK,
                                   .shrink = {.given = settings->source == TESTS_GIVEN}};
    struct pool_job search = search_job(settings);
    if (!work_on_pending(subject, &replay, settings->workers, error))
        return false;
    while (!(settings->first && has_harmful(subject, record_is_confirmed))) {
        gint64 start = g_get_monotonic_time();
        if (!pool_run(subject, &search, error))
            return false;
        double left = search.seconds - (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
        bool cut_short = settings->first && has_harmful(subject, is_pending) &&
                         (search.seconds == 0 || left > 0);
        if ((!pool_interrupted() && !work_on_pending(subject, &shrink, settings->workers, error)) ||
            !work_on_pending(subject, &replay, settings->workers, error))
            return false;
        if (!cut_short || pool_interrupted())
            break;
        search.seconds = search.seconds > 0 ? left : 0;
    }
    return true;
}
