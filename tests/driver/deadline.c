/* Deadlines, and what a search leaves when its time is over. No test here measures a speed. */
#include "driver/driver.h"
#include "tests/fixture.h"

TEST(a_deadline_ends_within_the_allowed_overtime)
{
    static const double budgets[] = {0.01, 1, 30, 3600};
    for (size_t i = 0; i < G_N_ELEMENTS(budgets); i++) {
        struct deadline whole = deadline_after(budgets[i]), part = deadline_part(whole, 0.5);
        CU_ASSERT(whole.stop < whole.end && whole.end - whole.stop < 0.1 * budgets[i] + 2);
        CU_ASSERT(part.stop <= whole.stop && part.stop <= part.end && part.end <= whole.end);
    }
    struct deadline none = deadline_stopping_at(deadline_part(deadline_after(0), 0.5), 0.5);
    CU_ASSERT(none.stop == 0 && none.end == 0);
}

static const struct search_settings settings = {
    .seed = 1, .workers = 1, .shard = 1, .shards = 1, .threads = 2, .calls = 1, .tests = 30};

/* Returns a subject whose log has failures that are not yet shrunk or confirmed. */
static struct subject *log_failures(void)
{
    struct config *config = config_new();
    g_autoptr(GError) error = NULL;
    fixture_begin();
    fixture_copy("tests/subjects/gaps");
    config_add_file(config, "tickets.h", NULL);
    struct subject *subject = subject_open(config, "duet-out", &error);
    const struct search_request search = {
        .seed = 1, .shards = 1, .threads = 2, .calls = 1, .tests = settings.tests};
    CU_ASSERT_FATAL(
        subject &&
        pool_run(subject,
                 &(struct pool_job){.request = {.job = JOB_SEARCH, .search = search}, .workers = 1},
                 &error));
    CU_ASSERT_FATAL(failure_log_count(failures_log(subject)) > 0);
    return subject;
}

static struct run *confirm_and_collect(struct subject *subject, struct deadline deadline)
{
    g_autoptr(GError) error = NULL;
    struct run *run = collect_start(subject, &settings, &error);
    CU_ASSERT(confirm_new(
        subject, &(struct confirm_settings){.workers = 1, .hurried = true, .deadline = deadline},
        &error));
    collect_findings(run, subject, NULL);
    collect_coverage(run, subject, &settings);
    return run;
}

TEST(failures_that_the_time_leaves_unconfirmed_are_gaps)
{
    struct subject *subject = log_failures();
    struct run *run =
        confirm_and_collect(subject, (struct deadline){deadline_now(), deadline_now()});
    const struct gap *gap = gaps_find(run->gaps, GAP_UNCONFIRMED, "tickets_next || tickets_next");
    CU_ASSERT(run_status(run) == STATUS_GAPS && !run->findings->len);
    EXPECT_PART(gap ? gap->reason : "", "the time ran out");
    run_free(run);

    run = confirm_and_collect(subject, (struct deadline){0});
    CU_ASSERT(run->findings->len == 1 && !run->gaps->len);
    run_free(run);
    subject_close(subject);
    fixture_restore_signals();
}

TEST(a_subject_that_never_loads_does_not_outlast_the_time)
{
    fixture_begin();
    fixture_write("stuck.h", "int one(void);\n");
    fixture_write("stuck.c", "int one(void) { return 1; }\n"
                             "__attribute__((constructor)) static void stay(void) { for (;;); }\n");
    int status = shell("duet run stuck.h stuck.c -j 1 --time 0.1");
    EXPECT(status == 2 || status == 3, "exit %d:\n%s", status, output());
}

TEST(workers_that_die_as_they_start_give_the_cause_at_once)
{
    fixture_begin();
    fixture_write("lib.h", "static inline int one(void) { return 1; }\n");
    fixture_write("duet-worker", "#!/bin/sh\necho start >>../../../starts\necho 'no room' >&2\n"
                                 "kill -KILL $$\n");
    EXPECT_EXIT(4, "chmod +x duet-worker && cp \"$(command -v duet)\" "
                   "\"$(command -v duet)-first.so\" . && ./duet run lib.h " QUICK);
    EXPECT_PART(output(), "a worker ended as it started, with SIGKILL.");
    EXPECT_PART(output(), "no room");
    EXPECT_EXIT(0, "wc -l <starts");
    EXPECT_TEXT(output(), "3\n");
}
