/* What the driver makes of the channel, with the test in the place of the workers. */
#include "driver/driver.h"
#include "report/report.h"
#include "tests/fixture.h"

static struct subject *open_header(const char *text)
{
    struct config *config = config_new();
    fixture_begin();
    fixture_write("lib.h", text);
    config_add_file(config, "lib.h", NULL);
    struct subject *subject = subject_open(config, "duet-out", NULL);
    CU_ASSERT_FATAL(subject && channel_reserve_workers(&subject->channel, 2));
    return subject;
}

static struct subject *open_subject(void)
{
    return open_header("static inline int one(void) { return 1; }\n");
}

static const char *notes_of(const struct run *run)
{
    g_autofree char *text = list_join(run->notes, "\n");
    return g_intern_string(text);
}

TEST(the_statistics_of_workers_add_up)
{
    struct subject *subject = open_subject();
    struct run *run = run_new();
    for (uint32_t i = 0; i < 2; i++) {
        struct statistics *statistics = &subject->channel.workers[i]->statistics;
        statistics->tests = 5;
        statistics->unknown[REASON_BUDGET] = 1 + i;
        statistics->functions[0] =
            (struct function_statistics){.calls = 3, .points = 9 - i, .raced = i};
        g_strlcpy(statistics->functions[0].note, i ? "second" : "first", MESSAGE_SIZE);
        hyperloglog_add(&statistics->distinct_tests, 7);
        hyperloglog_add(&statistics->distinct_tests, i);
    }
    collect_coverage(run, subject, &(struct search_settings){0});
    const struct function_result *function = run->functions->pdata[0];
    CU_ASSERT(run->stats.tests == 10 && run->stats.distinct_tests == 3 &&
              run->stats.undecided == 3);
    CU_ASSERT(function->calls == 6 && function->points == 9 && function->raced);
    EXPECT_TEXT(function->note, "first");
    EXPECT_TEXT(notes_of(run), "outcomes not judged because an execution outran its budget: 3");
    run_free(run);
    subject_close(subject);
}

static const char *gaps_of(const struct run *run)
{
    const char *text = "";
    FOR_EACH (const struct gap, gap, run->gaps)
        text = intern_printf("%s%s: %s\n", text, gap_kind_name(gap->kind), text_gap(gap));
    return text;
}

/* Returns the counts of a worker that has raced the subject's function. */
static struct statistics *race_function(const struct subject *subject)
{
    struct statistics *statistics = &subject->channel.workers[0]->statistics;
    statistics->functions[0].raced = true;
    return statistics;
}

TEST(each_rule_that_excused_something_has_its_count)
{
    struct subject *subject = open_subject();
    struct run *run = run_new();
    race_function(subject)->excused[1] = 2;
    subject->channel.workers[1]->statistics.excused[1] = 3;
    collect_coverage(run, subject, &(struct search_settings){0});
    g_autoptr(cJSON) json = report_to_json(run);
    const cJSON *excused = cJSON_GetObjectItem(json, "excused");
    CU_ASSERT_FATAL(cJSON_GetArraySize(excused) == 1);
    CU_ASSERT(*json_text(excused->child, "rule") && json_number(excused->child, "count") == 5);
    run_free(run);
    subject_close(subject);
}

TEST(unjudged_code_is_a_gap_unless_some_worker_judged_it)
{
    struct subject *subject = open_subject();
    struct feedback *feedback = &subject->channel.output->feedback;
    struct run *run = run_new();
    race_function(subject)->functions[0].unrepeatable = true;
    feedback->judged[feedback->judged_count++] = 1;
    feedback->unjudged[0] = (struct unjudged_code){1, 0, REASON_BUDGET, "runs on"};
    feedback->unjudged[1] = (struct unjudged_code){2, 0, REASON_UNMODELLED, "forks"};
    feedback->unjudged[2] = (struct unjudged_code){3, 0, REASON_UNMODELLED, "forks"};
    feedback->unjudged[3] = (struct unjudged_code){3, 0, REASON_NO_SERIAL_ORDER, "has no order"};
    feedback->unjudged_count = 4;
    collect_coverage(run, subject, &(struct search_settings){0});
    EXPECT_TEXT(gaps_of(run),
                "unrepeatable: one gave different results when the same calls ran again from the "
                "same state, so it has state that duet does not restore\n"
                "unmodelled: one has code that no judged execution ran: it forks\n"
                "unjudged: one has code that no judged execution ran: it has no order\n");
    run_free(run);
    subject_close(subject);
}

/* Returns the reason why the subject's function was not raced, given these counts of its own. */
static const char *reason_for(struct function_statistics counts, const char *stall)
{
    struct subject *subject = open_subject();
    struct run *run = run_new();
    subject->channel.workers[1]->statistics.functions[0] = counts;
    subject->channel.output->feedback.facts[0].returns = counts.successes;
    if (stall)
        *APPEND(subject->losses, struct worker_loss) = (struct worker_loss){0, true, stall};
    collect_coverage(run, subject, &(struct search_settings){0});
    const struct gap *gap = gaps_find(run->gaps, GAP_NOT_RACED, "one");
    const char *reason = gap ? gap->reason : "";
    run_free(run);
    subject_close(subject);
    return reason;
}

TEST(the_counts_of_a_function_say_why_it_was_not_raced)
{
    struct function_statistics counts = {0};
    EXPECT_TEXT(reason_for(counts, NULL), "was not reached before the budget ended");
    EXPECT_TEXT(reason_for(counts, "had not ended"), "had not ended");
    counts =
        (struct function_statistics){.calls = 3, .misuses = 1, .overruns = 2, .misuse = "aborts"};
    EXPECT_TEXT(reason_for(counts, NULL),
                "does not return within duet's limit for one call; in other calls it aborts");
    counts = (struct function_statistics){.calls = 3,
                                          .successes = 3,
                                          .tests = 2,
                                          .obstacle = result_not_runnable(REASON_MISUSE),
                                          .detail = "one aborts"};
    EXPECT_TEXT(reason_for(counts, NULL), "has no valid test: even in a serial order, one aborts");
    counts.obstacle = result_unknown(REASON_UNMODELLED);
    EXPECT_TEXT(reason_for(counts, NULL), "has no test that could be judged: one aborts");
}

TEST(the_function_that_used_up_the_budget_is_named)
{
    struct subject *subject = open_header("int one(void), two(void), slow(void);\n");
    struct function_statistics *counts = race_function(subject)->functions;
    struct run *run = run_new();
    counts[0] = (struct function_statistics){.calls = 1, .cost = 100, .raced = true};
    counts[2] = (struct function_statistics){.calls = 1, .cost = 50000000, .raced = true};
    collect_coverage(run, subject, &(struct search_settings){0});
    EXPECT_TEXT(gaps_of(run),
                "not-raced: two was not reached before the budget ended; slow used much of it\n");
    run_free(run);
    subject_close(subject);
}

TEST(full_tables_and_unconfirmed_failures_are_gaps)
{
    struct subject *subject = open_subject();
    struct run *run = run_new();
    race_function(subject);
    subject->channel.output->feedback.block_count = MAX_BLOCKS + 1;
    subject->channel.output->feedback.unjudged_count = MAX_UNJUDGED + 1;
    for (struct failure_record *record; (record = failure_log_append(failures_log(subject)));) {
        record->kind = KIND_HANG;
        record->state = RECORD_PENDING;
        strcpy(record->test, "{ one() } || { one() }");
    }
    record_conclude(failures_begin(subject), result_unknown(REASON_LIMIT), "it is too long");
    collect_coverage(run, subject, &(struct search_settings){0});
    EXPECT_TEXT(
        notes_of(run),
        "the counts of lines run are too low, since a run keeps at most 262144 basic blocks");
    EXPECT_TEXT(gaps_of(run),
                "unconfirmed: one || one showed a hang that is not confirmed: it is too long\n"
                "unconfirmed: one || one showed a hang that is not confirmed: the time ran out "
                "before its replay ended\n"
                "limit: the list of code overflowed, so duet cannot tell whether all code that ran "
                "was judged\n"
                "limit: the log of failures holds 2048, and there were more\n");
    run_free(run);
    subject_close(subject);
}

TEST(lines_that_do_not_fit_are_reported_in_both_directions)
{
    struct subject *subject = open_subject();
    g_autoptr(GError) input_error = NULL, output_error = NULL;
    g_autoptr(GPtrArray) lines = list_new();
    g_ptr_array_add(lines, g_strnfill(LINE_BUFFER_SIZE, 'x'));
    CU_ASSERT_PTR_NULL(pool_ask(subject, &(struct request){.job = JOB_COVER}, lines,
                                (struct deadline){0}, NULL, &input_error));
    EXPECT_PART(input_error ? input_error->message : "", "larger than the limit of 64 MiB");

    struct line_buffer *answers = &subject->channel.output->lines;
    line_buffer_add(answers, list_at(lines, 0));
    CU_ASSERT_PTR_NULL(pool_take_lines(subject, NULL, &output_error));
    EXPECT_PART(output_error ? output_error->message : "", "larger than the limit of 64 MiB");

    bool overflowed = false;
    line_buffer_add(answers, "kept");
    line_buffer_add(answers, list_at(lines, 0));
    g_autoptr(GPtrArray) taken = pool_take_lines(subject, &overflowed, NULL);
    CU_ASSERT(overflowed && taken->len == 1);
    subject_close(subject);
}

TEST(stored_verdicts_past_a_limit_are_gaps)
{
    g_autoptr(GString) text = g_string_new("{\"verdicts\": [");
    g_autofree char *long_test = g_strnfill(TEST_TEXT_SIZE, ' ');
    for (unsigned i = 0; i <= MAX_FAILURES / 2 + 1; i++)
        g_string_append_printf(text,
                               "%s{\"id\": \"%x\", \"status\": \"bug\", \"kind\": \"crash\", "
                               "\"function\": \"one\", \"test\": \"%s\"}",
                               i ? "," : "", i, i ? "absent()" : long_test);
    fixture_begin();
    fixture_write("lib.h", "static inline int one(void) { return 1; }\n");
    fixture_write(VERDICTS_FILE, g_string_append(text, "]}")->str);
    EXPECT_EXIT(3, "duet run lib.h --seed 1 -j 1 --tests 1");
    EXPECT_EXIT(0, "duet list");
    EXPECT_PART(output(), ": 0 (crash in one) could not be checked again: its test is longer than "
                          "the limit of 64 KiB\n");
    EXPECT_PART(output(), ": 401 (crash in one) could not be checked again: a run replays at most "
                          "1024 stored tests\n");
}
