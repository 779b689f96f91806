#include "driver/failures.h"

#include "driver/pool.h"
#include "model/test_parse.h"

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

struct posting failures_posting(const struct finding *finding)
{
    return (struct posting){finding->test, finding->schedule, finding->kind, finding->verdict,
                            finding->preemptions};
}

struct failure_record *failures_post(struct subject *subject, const struct posting *posting,
                                     const char **problem)
{
    *problem = limit_passed(failures_log(subject), posting->test, posting->schedule);
    if (*problem)
        return NULL;
    struct failure_record *record = failure_log_append(failures_log(subject));
    g_strlcpy(record->test, posting->test, sizeof record->test);
    g_strlcpy(record->schedule, posting->schedule, sizeof record->schedule);
    record->kind = posting->kind;
    record->preemptions = posting->preemptions;
    record->has_verdict = posting->verdict != VERDICT_NEW;
    record->expected = posting->verdict == VERDICT_EXPECTED;
    record->stored = true;
    record->state = RECORD_PENDING;
    return record;
}

const char *failures_functions(const struct subject *subject, const struct failure_record *record)
{
    g_autofree struct test *test = g_new(struct test, 1);
    g_autoptr(GPtrArray) names = list_new();
    char problem[MESSAGE_SIZE];
    if (record->state == RECORD_EMPTY || !test_parse(subject->api, record->test, test, problem))
        return g_intern_string(WHOLE_SEARCH);
    for (uint32_t i = 0; i < test->concurrent; i++)
        list_add(names, subject->api->functions[test_concurrent(test)[i].function].name);
    list_sort(names);
    g_autofree char *text = list_join(names, " || ");
    return g_intern_string(text);
}

const char *failures_problem(const struct failure_record *record)
{
    if (record->state == RECORD_EMPTY)
        return "its worker ended before it had logged it";
    if (record->state != RECORD_TAKEN)
        return pool_interrupted() ? "duet was interrupted before its replay ended"
                                  : "the time ran out before its replay ended";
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
