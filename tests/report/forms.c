/* The forms of a report, read by the programs that users read them with. */
#include "report/report.h"
#include "tests/fixture.h"

#include <string.h>

#define BROWSER                                                                                    \
    "chromium --headless --no-sandbox --disable-gpu --disable-background-networking "              \
    "--user-data-dir=profile --dump-dom "

static const cJSON *first_of(const cJSON *parent, const char *key)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItem(parent, key), 0);
}

static void run_on_store(void)
{
    fixture_begin();
    fixture_copy_target("kv-store");
    EXPECT_EXIT(1, "duet run *.[hc] --seed 1 -j 1 --tests 6000");
    EXPECT_EXIT(1, "duet mark %s expected --why approximate && duet run *.[hc] --tap >tap " QUICK,
                fixture_id(4));
}

TEST(junit_tap_and_sarif_agree)
{
    run_on_store();
    EXPECT_EXIT(0, "xmllint --xpath 'concat(count(//failure), //@failures, count(//skipped))' "
                   "duet-out/junit.xml");
    EXPECT_PART(output(), "441");
    EXPECT_EXIT(1, "prove -e cat ./tap");
    EXPECT_PART(output(), "Failed: 4)");
    CU_ASSERT(!strstr(output(), "Parse errors"));
    const cJSON *run = first_of(fixture_json("duet-out/report.sarif"), "runs");
    const cJSON *flow = first_of(first_of(run, "results"), "codeFlows");
    CU_ASSERT_EQUAL(cJSON_GetArraySize(cJSON_GetObjectItem(run, "results")), 5);
    CU_ASSERT_EQUAL(cJSON_GetArraySize(cJSON_GetObjectItem(flow, "threadFlows")), 2);
    CU_ASSERT_PTR_NOT_NULL(
        first_of(cJSON_GetArrayItem(cJSON_GetObjectItem(run, "results"), 4), "suppressions"));
}

TEST(a_run_that_tested_nothing_passes_in_no_form)
{
    fixture_begin();
    fixture_write("none.h", "int undefined(int n);\n");
    EXPECT_EXIT(3, "duet run none.h --tap " QUICK);
    EXPECT_PART(output(), "not ok 1 - gap (nothing-raced): the search");
    EXPECT_PART(output(), "not ok 2 - gap (not-raced): undefined");
    EXPECT_EXIT(0, "grep -q 'failures=\"2\"' duet-out/junit.xml");
    EXPECT_EXIT(0, "grep -q 'executionSuccessful\":.false' duet-out/report.sarif");
    EXPECT_EXIT(0, "cd duet-out; grep -l 'undefined.* is declared\\|undefined</code><td>is "
                   "declared' report.sarif report.html junit.xml | wc -l");
    EXPECT_TEXT(output(), "3\n");
}

TEST(the_page_filters_in_a_browser)
{
    run_on_store();
    fixture_write("choose", "<script>filters.elements.kind.value = 'deadlock';"
                            "filters.dispatchEvent(new Event('input'));</script>");
    EXPECT_EXIT(0, "cat duet-out/report.html choose >page.html && " BROWSER "page.html >dom 2>log");
    EXPECT_EXIT(0, "grep '<details' dom | grep -v hidden | grep -o 'data-kind=\"[a-z-]*\"'");
    EXPECT_TEXT(output(), "data-kind=\"deadlock\"\n");
    EXPECT_EXIT(0, "grep -q '>1 of 5 shown<' dom && grep -q 'switch from thread' dom && "
                   "! grep -E '(src|href)=' dom");
}

TEST(a_subjects_text_stays_text)
{
    fixture_begin();
    fixture_write(
        "<i>'$(touch x)*/a \xff.h",
        "static int count;\n"
        "static inline const char *name(const char *text)\n{\n"
        "    int n = ++count; // </code><script>document.title='run'</script> \xff\x01 ]]>\n"
        "    return n == 1 ? \"<script>*/ \\\"'\\377\\033[2J\\nok 9\" : text;\n}\n");
    fixture_write(
        "duet.json",
        "{\"headers\": [\"*/*.h\"], \"arguments\": {\"name.0\": [\"\\\"*/ <b> #\\\"\"]}}");
    EXPECT_EXIT(1, "duet run " QUICK " >terminal; duet mark $(duet list | cut -c 1-6) bug --why "
                   "'</p><script>' && duet run --tap >tap " QUICK);
    EXPECT_EXIT(0,
                "cd duet-out; xmllint --noout junit.xml && cat report.html report.sarif ../tap "
                "../terminal | iconv -f utf-8 >all && ! grep -q \"$(printf '[\\001\\033]')\" all");
    EXPECT_EXIT(
        0, "iconv -f utf-8 duet-out/report.json >all && test $(grep -c '^\\(not \\)*ok' tap) = 1");
    EXPECT_EXIT(0, BROWSER
                "duet-out/report.html 2>log | grep -c '<script>\\|<i>\\|<b> \\|<title>run'");
    EXPECT_TEXT(output(), "1\n");
    EXPECT(fixture_reproduce(fixture_id(0), "cc") == 1, "%s", output());
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
    EXPECT_EXIT(1, "test -e x");
}

TEST(each_kind_has_a_reproducer_that_fails)
{
    static const char *const globs[] = {"leaky_*", "forgetful_*", "stranger_*", "relaxed_*",
                                        "twice_*", "overflow_*",  "livelock_*", "aba_*"};
    for (size_t i = 0; i < G_N_ELEMENTS(globs); i++) {
        fixture_begin();
        fixture_copy("tests/subjects");
        EXPECT_EXIT(1, "duet run kinds.h --only '%s' " QUICK " %s", globs[i],
                    g_str_equal(globs[i], "livelock_*") ? "--tests 20" : "");
        EXPECT(fixture_reproduce(fixture_id(0), "cc") == 1, "%s: %s", globs[i], output());
    }
}

TEST(lines_are_counted_where_they_ran)
{
    fixture_begin();
    fixture_write("half.h",
                  "static inline int half(int n)\n{\n    static volatile int never;\n"
                  "    if (never) {\n        n++;\n        n *= 2;\n    }\n    return n;\n}\n");
    EXPECT_EXIT(0, "duet run half.h --seed 1 -j 1 --tests 1");
    const cJSON *function = fixture_function("half");
    CU_ASSERT_EQUAL(json_number(function, "lines") - json_number(function, "lines_covered"), 2);
}

TEST(the_summary_counts_the_lines_that_were_raced_in_all_sources)
{
    fixture_begin();
    fixture_write("lib.h", "int next(void);\n");
    fixture_write("lib.c", "static _Atomic int count;\nstatic int unused(void) { return count; }\n"
                           "static int step(void) { return ++count; }\n"
                           "int next(void) { return count < 0 ? unused() : step(); }\n");
    EXPECT_EXIT(0, "duet run lib.h lib.c --seed 1 -j 1 --tests 3");
    EXPECT_PART(output(), "raced 1 of 1 function and 2 of 3 lines");
}

TEST(a_pair_with_a_data_race_has_failed_and_a_setter_is_not_offered_as_weak)
{
    fixture_begin();
    fixture_write("flag.h", "static int flag;\nstatic inline void clear(void) { flag = 0; }\n");
    EXPECT_EXIT(1, "duet run flag.h --seed 1 -j 1 --tests 10");
    EXPECT_PART(output(), "1 pair of functions: 1 failed");
    CU_ASSERT(!strstr(output(), "weak"));
    EXPECT_TEXT(json_text(first_of(fixture_json("duet-out/report.json"), "pairs"), "state"),
                "failed");
}

TEST(the_pairs_of_a_large_api_take_a_byte_each_and_are_read_back)
{
    enum { FUNCTIONS = 1500 };
    struct run *run = run_new();
    run->config = cJSON_CreateObject();
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        APPEND(run->functions, struct function_result)->name = intern_printf("%0120u", i);
        for (unsigned j = 0; j <= i; j++)
            pairs_raise(run, i, j, (i + j) % PAIR_STATE_FAILED);
    }
    pairs_raise(run, 7, FUNCTIONS - 1, PAIR_STATE_FAILED);
    g_autoptr(cJSON) json = report_to_json(run);
    fixture_begin();
    CU_ASSERT(json_write("report.json", json, NULL));
    CU_ASSERT_EQUAL(cJSON_GetArraySize(cJSON_GetObjectItem(json, "pairs")), 1);
    EXPECT_EXIT(0, "test $(wc -c <report.json) -lt 2000000");
    struct run *read = report_load("report.json", NULL);
    CU_ASSERT(read && read->pairs->len == run->pairs->len &&
              memcmp(read->pairs->data, run->pairs->data, run->pairs->len) == 0);
    run_free(read);
    run_free(run);
}
