/* The samples in tests/formats, which earlier releases stored. These tests use only the command
 * line, so that they guard every later change of ids and formats. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run --seed 1 -j 1 "

static const struct sample {
    const char *folder;
    const char *options; /* of the run that wrote its report */
    int findings;
} samples[] = {
    {"1/queue", "--tests 500", 2},
    {"1/store", "--tests 6000", 5},
    {"1/kinds", "--tests 1500 --memory sc --skip 'aba_*'", 7},
    {"1/vector", "--tests 1500", 1},
    {"1/ledger", "--tests 1500 --seeds duet-seeds", 1},
};

#define END (samples + G_N_ELEMENTS(samples))

/* The sample's report stays in ./report.json, and a copy of it is the last run. */
static void begin_with(const char *folder)
{
    fixture_begin();
    fixture_copy(intern_printf("tests/formats/%s", folder));
    EXPECT_EXIT(
        0, "sed -i \"s|@PROJECT@|$PWD|g\" *.json && mkdir duet-out && cp report.json duet-out");
}

static const cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

/* Expects `now` to have every value of `stored`. A later format may add members to objects. */
static void expect_kept(const cJSON *stored, const cJSON *now, const char *path)
{
    const cJSON *item;
    int index = 0;
    if (!stored->child || !now) {
        EXPECT(cJSON_IsObject(stored) ? cJSON_IsObject(now) : cJSON_Compare(stored, now, true),
               "%s is lost or changed", path);
        return;
    }
    EXPECT(!cJSON_IsArray(stored) || cJSON_GetArraySize(stored) == cJSON_GetArraySize(now),
           "%s has another length", path);
    cJSON_ArrayForEach (item, stored) {
        if (!item->string)
            expect_kept(item, cJSON_GetArrayItem(now, index), intern_printf("%s[%d]", path, index));
        else if (!g_str_equal(item->string, "format"))
            expect_kept(item, member(now, item->string),
                        intern_printf("%s.%s", path, item->string));
        index++;
    }
}

/* Merging one run loads its report and writes it again. Each note gets the directory's name. */
TEST(every_field_of_a_stored_report_survives)
{
    for (const struct sample *sample = samples; sample < END; sample++) {
        begin_with(sample->folder);
        g_autoptr(cJSON) stored = json_parse_file("report.json", NULL);
        CU_ASSERT_EQUAL(cJSON_GetArraySize(member(stored, "findings")), sample->findings);
        shell("duet merge duet-out --out merged; sed -i 's/\"duet-out: /\"/g' merged/report.json");
        expect_kept(stored, fixture_json("merged/report.json"), sample->folder);
    }
}

TEST(stored_findings_list_show_and_replay)
{
    for (const struct sample *sample = samples; sample < END; sample++) {
        begin_with(sample->folder);
        g_autoptr(cJSON) stored = json_parse_file("report.json", NULL);
        const cJSON *finding, *step;
        cJSON_ArrayForEach (finding, member(stored, "findings")) {
            const char *id = json_text(finding, "id");
            const char *title = intern_printf("%s in %s", json_text(finding, "kind"),
                                              json_text(member(finding, "location"), "function"));
            EXPECT_EXIT(0, "duet list | grep '^%s  %s .* %s'", id, json_text(finding, "status"),
                        title);
            EXPECT_EXIT(0, "duet show %s", id);
            EXPECT_PART(output(), json_text(finding, "test"));
            EXPECT_PART(output(), json_text(finding, "why"));
            cJSON_ArrayForEach (step, member(finding, "steps"))
                EXPECT_PART(output(), json_text(step, "action"));
            EXPECT_EXIT(1, "duet replay %s", id);
            EXPECT_PART(output(), intern_printf("finding %s  %s", id, title));
        }
    }
}

/* Without the last run, only the verdicts' own tests and the search lead to the findings. */
TEST(stored_verdicts_still_hold)
{
    for (const struct sample *sample = samples; sample < END; sample++) {
        begin_with(sample->folder);
        g_autoptr(cJSON) stored = json_parse_file("duet-verdicts.json", NULL);
        const cJSON *verdict;
        CU_ASSERT_EQUAL(cJSON_GetArraySize(member(stored, "verdicts")), sample->findings);
        int status = shell("grep -q '\"bug\"' duet-verdicts.json") == 0;
        EXPECT_EXIT(status, "rm duet-out/report.json && " RUN "%s", sample->options);
        EXPECT(!strstr(output(), "matches no finding") && strstr(output(), ": 0 new"), "%s",
               output());
        cJSON_ArrayForEach (verdict, member(stored, "verdicts")) {
            EXPECT_EXIT(0, "duet show %s", json_text(verdict, "id"));
            EXPECT_PART(output(), intern_printf("Marked %s: %s", json_text(verdict, "status"),
                                                json_text(verdict, "why")));
        }
        EXPECT_EXIT(
            0,
            "sed -i 's/\"bug\"/\"expected\"/' duet-verdicts.json && cp report.json duet-out && " RUN
            "%s",
            sample->options);
        EXPECT_PART(output(), intern_printf("0 new, 0 marked bug, %d expected", sample->findings));
    }
}

TEST(marking_a_finding_keeps_the_other_stored_verdicts_whole)
{
    begin_with("1/store");
    g_autoptr(cJSON) stored = json_parse_file("duet-verdicts.json", NULL);
    const cJSON *first = member(stored, "verdicts")->child;
    EXPECT_EXIT(0, "duet mark %s %s --why '%s'", json_text(first, "id"), json_text(first, "status"),
                json_text(first, "why"));
    expect_kept(stored, fixture_json("duet-verdicts.json"), "verdicts");
}

/* A report has the configuration as duet understood it. */
TEST(every_key_of_a_stored_configuration_is_read)
{
    begin_with("1/queue");
    g_autoptr(cJSON) stored = json_parse_file("report.json", NULL);
    CU_ASSERT_EQUAL(cJSON_GetArraySize(fixture_json("duet.json")), 16);
    CU_ASSERT_EQUAL(cJSON_GetArraySize(member(stored, "config")), 16);
    EXPECT_EXIT(1, RUN "--tests 1");
    expect_kept(member(stored, "config"), member(fixture_json("duet-out/report.json"), "config"),
                "config");
}

TEST(every_line_of_a_stored_suite_runs)
{
    begin_with("1/queue");
    EXPECT_EXIT(0, "grep -vc '^#' duet-suite.txt");
    EXPECT_TEXT(output(), "134\n");
    EXPECT_EXIT(1, "rm -r duet-out duet-verdicts.json && " RUN "--suite duet-suite.txt");
    EXPECT(!strstr(output(), "stale-test"), "%s", output());
    EXPECT_PART(output(), " in 134 tests ");
    EXPECT_PART(output(), "raced 8 of 10 functions");
}

/* A seed is a prefix, and --test refuses a prefix that does not run. */
TEST(every_line_of_stored_seeds_runs)
{
    begin_with("1/ledger");
    EXPECT_EXIT(0,
                "rm -r duet-out duet-verdicts.json; grep -hv '^#' duet-seeds/*.txt | while read -r "
                "seed; do " RUN
                "--test \"$seed; { ledger_open() } || { ledger_open() }\" >log && echo ran; done");
    EXPECT_TEXT(output(), "ran\nran\n");
    EXPECT_EXIT(1, RUN "--tests 1500 --seeds duet-seeds");
    EXPECT_TEXT(fixture_titles(), "wrong-result in ledger_post");
}
