#include "driver/search.h"

#include "base/bits.h"
#include "driver/confirm.h"
#include "driver/failures.h"
#include "driver/pool.h"

#define DEFAULT_SECONDS 30.0
#define STORED_SHARE 0.6  /* of all the time, for the replays before the search */
#define RESERVE_SHARE 0.3 /* of the search's time, that many failures may take from it */
#define GRACE_SHARE 0.4   /* of the time after the search, for its workers to stop */
#define HURRY_SECONDS 5.0 /* with less time left, confirming comes before shrinking */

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

struct deadline search_deadline(const struct search_settings *settings)
{
    bool by_default = !search_has_budget(settings) && settings->source != TESTS_SUITE;
    return deadline_after(by_default ? DEFAULT_SECONDS : settings->seconds);
}

static bool is_pending(const struct failure_record *record)
{
    return record->state == RECORD_PENDING && !record->stored;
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

static uint64_t share(uint64_t total, uint32_t workers)
{
    return (total + workers - 1) / workers;
}

struct search_request search_request(const struct search_settings *settings, uint32_t workers)
{
    return (struct search_request){.source = settings->source,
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
                                   .exchanges = workers > 1,
                                   .surveys = settings->surveys,
                                   .lists_tests = settings->lists_tests};
}

static struct pool_job search_job(const struct search_settings *settings, struct deadline deadline)
{
    uint32_t workers = settings->source == TESTS_GIVEN && !settings->sample ? 1 : settings->workers;
    return (struct pool_job){
        .request = {.job = JOB_SEARCH, .search = search_request(settings, workers)},
        .lines = settings->lines,
        .workers = workers,
        .deadline = {deadline.stop, deadline.stop + GRACE_SHARE * (deadline.end - deadline.stop)},
        .reserve = RESERVE_SHARE * MAX(deadline.stop - deadline_now(), 0),
        .progress = settings->cpu_seconds == 0};
}

bool search_unconfirmed(struct subject *subject, const struct search_settings *settings,
                        struct deadline deadline, GError **error)
{
    struct pool_job job = search_job(settings, deadline);
    job.reserve = 0;
    subject->memory = settings->memory;
    return pool_run(subject, &job, error);
}

static bool has_time(struct deadline deadline)
{
    return !pool_interrupted() && (deadline.stop == 0 || deadline_now() < deadline.stop);
}

/* With --first, the search goes on if the failure that stopped it is not confirmed. Stored failures
 * that did not fit into their share of the time get what is left at the end. */
bool search_subject(struct subject *subject, const struct search_settings *settings,
                    struct deadline deadline, GError **error)
{
    const struct pool_job search = search_job(settings, deadline);
    struct confirm_settings confirm = {.workers = settings->workers,
                                       .given = settings->source == TESTS_GIVEN,
                                       .deadline = deadline_part(deadline, STORED_SHARE)};
    subject->memory = settings->memory;
    if (!confirm_stored(subject, &confirm, error))
        return false;
    confirm.deadline = deadline;
    bool again = true;
    while (again && !(settings->first && has_harmful(subject, record_is_confirmed))) {
        if (!pool_run(subject, &search, error))
            return false;
        again = settings->first && has_harmful(subject, is_pending);
        confirm.hurried =
            pool_interrupted() ||
            (deadline.end > 0 && deadline.end - deadline_now() < HURRY_SECONDS + search.reserve);
        if (!confirm_new(subject, &confirm, error))
            return false;
        again &= has_time(deadline);
    }
    return confirm_stored(subject, &confirm, error);
}
