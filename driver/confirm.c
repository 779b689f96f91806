#include "driver/confirm.h"

#include "driver/failures.h"
#include "driver/pool.h"

#define SHRINK_SHARE 0.55     /* of the time that is left */
#define SHRINK_STOP_SHARE 0.8 /* of that, after which workers keep what they have */

/* A failure that is confirmed as the search logged it, in case its smaller form is not. */
struct fallback {
    struct failure_record *record;
    char *test, *schedule;
    size_t trace;
};

static void free_fallback(void *data)
{
    struct fallback *fallback = data;
    g_free(fallback->test);
    g_free(fallback->schedule);
    g_free(fallback);
}

static GPtrArray *pending_records(const struct subject *subject, bool stored)
{
    GPtrArray *records = g_ptr_array_new();
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (record->state == RECORD_PENDING && record->stored == stored)
            g_ptr_array_add(records, record);
    return records;
}

static void change_states(const struct subject *subject, enum record_state from,
                          enum record_state to)
{
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (record->state == from)
            record->state = to;
}

/* Runs the job on these pending records, and on no others. */
static bool work_on(struct subject *subject, const GPtrArray *records, struct pool_job job,
                    GError **error)
{
    if (!records->len)
        return true;
    change_states(subject, RECORD_PENDING, RECORD_HELD);
    FOR_EACH (struct failure_record, record, records)
        record->state = RECORD_PENDING;
    job.workers = MIN(job.workers, records->len);
    bool done = pool_run(subject, &job, error);
    change_states(subject, RECORD_HELD, RECORD_PENDING);
    return done;
}

static struct pool_job replay_job(const struct confirm_settings *settings)
{
    return (struct pool_job){.request = {.job = JOB_REPLAY},
                             .workers = settings->workers,
                             .deadline = settings->deadline};
}

bool confirm_stored(struct subject *subject, const struct confirm_settings *settings,
                    GError **error)
{
    g_autoptr(GPtrArray) records = pending_records(subject, true);
    return work_on(subject, records, replay_job(settings), error);
}

/* Returns the first of the records in each cluster. */
static GPtrArray *choose_leaders(const struct subject *subject, const GPtrArray *records)
{
    GPtrArray *leaders = g_ptr_array_new();
    g_autoptr(GHashTable) clusters = g_hash_table_new(NULL, NULL);
    FOR_EACH (struct failure_record, record, records) {
        const char *key = intern_printf("%u %s", record->kind, failures_functions(subject, record));
        if (g_hash_table_add(clusters, (void *)key))
            g_ptr_array_add(leaders, record);
    }
    return leaders;
}

/* Replays one record of each cluster. They are all pending again afterwards. */
static bool make_fallbacks(struct subject *subject, const GPtrArray *records,
                           const struct confirm_settings *settings, GPtrArray *fallbacks,
                           GError **error)
{
    g_autoptr(GPtrArray) leaders = choose_leaders(subject, records);
    if (!work_on(subject, leaders, replay_job(settings), error))
        return false;
    FOR_EACH (struct failure_record, record, leaders) {
        if (record_is_confirmed(record))
            *APPEND(fallbacks, struct fallback) = (struct fallback){
                record, g_strdup(record->test), g_strdup(record->schedule), record->trace};
        record->result = result_unknown(REASON_WORKER_DIED);
        record->state = RECORD_PENDING;
    }
    return true;
}

static void fall_back(const struct fallback *fallback)
{
    struct failure_record *record = fallback->record;
    g_strlcpy(record->test, fallback->test, sizeof record->test);
    g_strlcpy(record->schedule, fallback->schedule, sizeof record->schedule);
    record->trace = fallback->trace;
    record->result = result_fail(record->kind);
    record->state = RECORD_TAKEN;
}

static bool shrink(struct subject *subject, const GPtrArray *records,
                   const struct confirm_settings *settings, GError **error)
{
    struct deadline deadline =
        deadline_stopping_at(deadline_part(settings->deadline, SHRINK_SHARE), SHRINK_STOP_SHARE);
    return work_on(subject, records,
                   (struct pool_job){.request = {.job = JOB_SHRINK, .shrink = {settings->given}},
                                     .workers = settings->workers,
                                     .deadline = deadline},
                   error);
}

bool confirm_new(struct subject *subject, const struct confirm_settings *settings, GError **error)
{
    g_autoptr(GPtrArray) logged = pending_records(subject, false);
    g_autoptr(GPtrArray) fallbacks = g_ptr_array_new_with_free_func(free_fallback);
    if ((settings->hurried && !make_fallbacks(subject, logged, settings, fallbacks, error)) ||
        !shrink(subject, logged, settings, error))
        return false;
    FOR_EACH (const struct fallback, fallback, fallbacks)
        if (g_str_equal(fallback->test, fallback->record->test) &&
            g_str_equal(fallback->schedule, fallback->record->schedule))
            fall_back(fallback);
    g_autoptr(GPtrArray) left = pending_records(subject, false);
    if (!work_on(subject, left, replay_job(settings), error))
        return false;
    FOR_EACH (const struct fallback, fallback, fallbacks)
        if (!record_is_confirmed(fallback->record))
            fall_back(fallback);
    return true;
}
