#include "driver/failures.h"

/* The other half of the log is kept for the search. */
enum { MAX_POSTED = MAX_FAILURES / 2 };

static const char *limit_passed(const struct failure_log *log, const char *test,
                                const char *schedule)
{
    if (failure_log_count(log) >= MAX_POSTED)
        return intern_printf("a run replays at most %d stored tests", MAX_POSTED);
    if (strlen(test) >= TEST_TEXT_SIZE)
        return intern_printf("its test is longer than the limit of %d KiB", TEST_TEXT_SIZE >> 10);
    if (strlen(schedule) >= SCHEDULE_TEXT_SIZE)
        return intern_printf("its schedule is longer than the limit of %d KiB",
                             SCHEDULE_TEXT_SIZE >> 10);
    return NULL;
}

struct failure_record *failures_post(struct subject *subject, const char *test,
                                     const char *schedule, enum kind kind, const char **problem)
{
    *problem = limit_passed(failures_log(subject), test, schedule);
    if (*problem)
        return NULL;
    struct failure_record *record = failure_log_append(failures_log(subject));
    g_strlcpy(record->test, test, sizeof record->test);
    g_strlcpy(record->schedule, schedule, sizeof record->schedule);
    record->kind = kind;
    record->stored = true;
    record->state = RECORD_PENDING;
    return record;
}

const char *failures_problem(const struct failure_record *record)
{
    if (record->state != RECORD_TAKEN)
        return "no worker replayed it";
    if (result_passed(record->result) || result_failed(record->result))
        return NULL;
    return record->message[0] ? intern_printf("%.*s", MESSAGE_SIZE, record->message)
                              : "a worker ended in it";
}

GPtrArray *failures_confirmed(const struct subject *subject)
{
    GPtrArray *failures = g_ptr_array_new_with_free_func(g_free);
    for (struct failure_record *record = failures_begin(subject); record < failures_end(subject);
         record++)
        if (record_is_confirmed(record))
            failure_log_read(failures_log(subject), record, APPEND(failures, struct failure));
    return failures;
}
