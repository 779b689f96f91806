/* The forms of a report, read by the programs that users read them with. */
#include "report/report.h"
#include "tests/fixture.h"

#include <string.h>

#define BROWSER                                                                                    \
    "timeout 120 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "  \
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
    EXPECT_EXIT(
        0, "cd duet-out; grep -l 'undefined.* is declared\\|undefined</code><td class=prose>is "
           "declared' report.sarif report.html junit.xml | wc -l");
    EXPECT_TEXT(output(), "3\n");
}

TEST(the_page_filters_and_links_in_a_browser)
{
    run_on_store();
    EXPECT_EXIT(
        0, "{ cat duet-out/report.html; echo '<script>'; cat \"$SOURCE/tests/report/page.js\"; "
           "echo '</script>'; } >page.html && " BROWSER "page.html >dom 2>log");
    EXPECT_EXIT(0, "grep -o '<title>[^<]*' dom");
    EXPECT_TEXT(output(), "<title>dead 0; words 1 1; cluster 1 1; expected 1 1; linked 5 5; back "
                          "expected 1 1; folded in print 0; as before true; wide 0\n");
    EXPECT_EXIT(1, "grep -E 'src=|href=\"[^#]' duet-out/report.html");
}

TEST(the_page_says_what_was_run_and_what_was_missed)
{
    fixture_begin();
    fixture_write("a.h", "static int count;\n"
                         "static inline int next(int step)\n{\n"
                         "    if (count < -999999 && step == count)\n"
                         "        return step;\n"
                         "    return ++count;\n}\n");
    EXPECT_EXIT(1, "duet run a.h --out 'my out' " QUICK);
    EXPECT_EXIT(0, "sed \"s/&apos;/'/g; s/&#39;/'/g\" 'my out/report.html'");
    EXPECT_PART(output(), "<code>duet run a.h --out 'my out' " QUICK "</code>");
    EXPECT_PART(output(), " expected --out 'my out' --why 'REASON'</code>");
    EXPECT_PART(output(), "<code>next || next</code><td><a href=\"#");
    EXPECT_PART(output(), "<code>a.h</code><td class=prose>5<td");
}

TEST(shards_miss_the_lines_that_all_of_them_miss)
{
    EXPECT_TEXT(lines_in_both("1-9, 12, 20-30", "3, 5-12, 31"), "3, 5-9, 12");
    EXPECT_TEXT(lines_in_both("1-9", ""), "");
}

/* The run starts below the repository's root, and the cause lies in prebuilt code. */
TEST(a_sarif_result_is_at_a_line_of_the_repository)
{
    fixture_begin();
    fixture_write("lib/serial.h", "/* Serial numbers. */\nint serial_next(void);\n");
    fixture_write("lib/serial.c", "int serial_next(void) { static int last; return ++last; }\n");
    EXPECT_EXIT(1, "mkdir .git && cd lib && cc -shared -fPIC serial.c -o libserial.so && "
                   "duet run serial.h libserial.so --seed 1 -j 1 --tests 20");
    EXPECT_EXIT(
        0,
        "grep -o '\"uri\".*\\|\"startLine\".*' lib/duet-out/report.sarif | tr -d '\\t' | sort -u");
    EXPECT_TEXT(output(), "\"startLine\":2\n\"uri\":\"lib/serial.h\",\n");
    EXPECT_EXIT(1, "cd lib && cc -g -O2 -shared -fPIC serial.c -o libserial.so && "
                   "objcopy --only-keep-debug libserial.so serial.debug && "
                   "objcopy --strip-debug --add-gnu-debuglink=serial.debug libserial.so && "
                   "duet run serial.h libserial.so --seed 1 -j 1 --tests 20");
    EXPECT_PART(output(), "serial.c:1  serial_next  stores last = 1");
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
