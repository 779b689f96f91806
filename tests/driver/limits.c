/* What the driver makes of the channel, with the test in the place of the workers. */
#include "driver/driver.h"
#include "tests/fixture.h"

static struct subject *open_subject(void)
{
    struct config *config = config_new();
    fixture_begin();
    fixture_write("lib.h", "static inline int one(void) { return 1; }\n");
    config_add_file(config, "lib.h", NULL);
    struct subject *subject = subject_open(config, "duet-out", NULL);
    CU_ASSERT_FATAL(subject && channel_reserve_workers(&subject->channel, 2));
    return subject;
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

TEST(full_tables_are_noted_in_the_run)
{
    struct subject *subject = open_subject();
    struct run *run = run_new();
    subject->channel.output->feedback.block_count = MAX_BLOCKS + 1;
    while (failure_log_append(failures_log(subject)))
        continue;
    record_conclude(failures_begin(subject), result_unknown(REASON_LIMIT), "too long");
    collect_coverage(run, subject, &(struct search_settings){0});
    EXPECT_TEXT(
        notes_of(run),
        "the counts of lines run are too low, since a run keeps at most 262144 basic blocks\n"
        "failures left out because a fresh worker did not repeat them: 2047\n"
        "failures left out because a test or trace was too large to keep: 1\n"
        "there were more kinds of failure than one run keeps; fix some, or narrow the run with "
        "--only");
    run_free(run);
    subject_close(subject);
}

TEST(lines_that_do_not_fit_are_reported_in_both_directions)
{
    struct subject *subject = open_subject();
    g_autoptr(GError) input_error = NULL, output_error = NULL;
    g_autoptr(GPtrArray) lines = list_new();
    g_ptr_array_add(lines, g_strnfill(LINE_BUFFER_SIZE, 'x'));
    CU_ASSERT_PTR_NULL(
        pool_ask(subject, &(struct request){.job = JOB_COVER}, lines, NULL, &input_error));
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

TEST(stored_verdicts_past_a_limit_are_noted)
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
    EXPECT_EXIT(0, "duet run lib.h --seed 1 -j 1 --tests 1 >log && grep 'not be checked' log");
    EXPECT_TEXT(output(), "note: the verdict on 0 (crash in one) matches no finding; it could not "
                          "be checked: its test is longer than the limit of 64 KiB\n"
                          "note: the verdict on 401 (crash in one) matches no finding; it could "
                          "not be checked: a run replays at most 1024 stored tests\n");
}
