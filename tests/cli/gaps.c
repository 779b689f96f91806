/* Each cause of a gap, as a user meets it, and its remedy. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run causes.h --seed 1 -j 1 "
#define TICKETS "duet run tickets.h --seed 1 -j 1 --tests 60 "

static void begin(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/gaps");
}

/* Returns "kind subject" for each gap of the last report, with "; " between them. */
static const char *gap_titles(const char *report)
{
    const char *text = "";
    const cJSON *gap, *gaps = cJSON_GetObjectItem(fixture_json(report), "gaps");
    cJSON_ArrayForEach (gap, gaps)
        text = intern_printf("%s%s%s %s", text, *text ? "; " : "", json_text(gap, "kind"),
                             json_text(gap, "subject"));
    return text;
}

static void expect_gaps(const char *titles, const char *last_reason)
{
    EXPECT_TEXT(gap_titles("duet-out/report.json"), titles);
    const cJSON *gaps = cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "gaps");
    EXPECT_PART(json_text(cJSON_GetArrayItem(gaps, cJSON_GetArraySize(gaps) - 1), "reason"),
                last_reason);
}

/* Writes a duet.json with the line that each remedy gives. */
static void accept_gaps(void)
{
    g_autoptr(GString) text = g_string_new("{\"format\": 1");
    const cJSON *gap, *gaps = cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "gaps");
    cJSON_ArrayForEach (gap, gaps) {
        const char *line = strstr(json_text(gap, "remedy"), "\"accept\"");
        if (EXPECT(line, "no line in: %s", json_text(gap, "remedy")))
            g_string_append_printf(text, ", %s", line);
    }
    fixture_write("duet.json", g_string_append(text, "}")->str);
}

static int count_in_report(const char *key)
{
    return cJSON_GetArraySize(cJSON_GetObjectItem(fixture_json("duet-out/report.json"), key));
}

TEST(each_gap_names_its_cause_and_its_remedies_work)
{
    static const struct {
        const char *macro, *titles, *reason;
        const char *closing; /* members of duet.json that follow the advice */
    } causes[] = {
        {"UNCALLABLE", "not-raced odd", "cannot be called: it takes more than",
         "\"skip\": [\"odd\"]"},
        {"UNDEFINED", "not-raced odd", "no source or library defines it",
         "\"sources\": [\"odd.c\"]"},
        {"MAKER_FAILS", "not-raced odd",
         "needs a struct box, and its maker box_new needs a struct shelf, and its maker shelf_new "
         "returns no "
         "object",
         "\"arguments\": {\"shelf_new.0\": [\"1000003\"]}"},
        {"MAKER_UNCALLABLE", "not-raced box_new; not-raced odd",
         "cannot be called: it needs a struct box", NULL},
        {"FAILS_ALONE", "not-raced odd", "fails even alone, on every call: it ",
         "\"arguments\": {\"odd.0\": [\"1000003\"]}"},
        {"OVERRUNS", "not-raced odd", "does not return within duet's limit",
         "\"cflags\": [\"-DROUNDS=3\"]"},
        {"FILLS_HEAP", "not-raced odd", "fills duet's heap", "\"cflags\": [\"-DROUNDS=3\"]"},
        {"SPINS", "not-raced odd", "spins for longer than duet waits",
         "\"cflags\": [\"-DROUNDS=3\"]"},
        {"UNMODELLED", "not-raced odd", "the sandbox refuses", NULL},
        {"UNMODELLED_PATH", "unmodelled odd",
         "has code at causes.h:", "\"arguments\": {\"odd.0\": [\"0\"]}"},
        {"KEEPS_LOCK", "not-raced odd_enter", "returns with a lock held", NULL},
        {"KILLS_WORKER", "not-raced odd", "in which a worker died", NULL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(causes); i++) {
        const char *run = intern_printf(
            RUN "--tests %d -D%s", strstr(causes[i].macro, "OVERRUNS") ? 4 : 40, causes[i].macro);
        begin();
        fixture_write("odd.c", "int odd(void) { return 1; }\n");
        EXPECT_EXIT(3, "%s", run);
        EXPECT_PART(output(), causes[i].reason);
        expect_gaps(causes[i].titles, causes[i].reason);
        accept_gaps();
        EXPECT_EXIT(0, "%s", run);
        EXPECT_PART(output(), " accepted gap");
        if (!causes[i].closing)
            continue;
        fixture_write("duet.json", intern_printf("{%s}", causes[i].closing));
        EXPECT_EXIT(0, "%s", run);
    }
}

TEST(a_failed_start_up_is_a_gap_although_the_search_goes_on)
{
    begin();
    EXPECT_EXIT(3, RUN "--tests 12 -DSTARTUP_FAILS");
    expect_gaps("not-raced lib_init", "returns an error whenever it returns");
    fixture_write("start.h", "static inline void start(void) { lib_init(1000003); }\n");
    fixture_write("duet.json", "{\"headers\": [\"causes.h\", \"start.h\"], \"setup\": \"start\", "
                               "\"only\": [\"good\"]}");
    EXPECT_EXIT(0, RUN "--tests 12 -DSTARTUP_FAILS");
}

TEST(a_budget_that_ends_first_is_a_gap_and_a_new_gap_fails_beside_an_accepted_one)
{
    begin();
    EXPECT_EXIT(3, RUN "--tests 1 -DMANY");
    EXPECT_PART(output(), "the budget ended before it was raced\n  Raise --tests");
    EXPECT_EXIT(0, RUN "--tests 12 -DMANY");
    fixture_write("duet.json", "{\"accept\": {\"not-raced\": [\"od?\"]}}");
    EXPECT_EXIT(0, RUN "--tests 12 -DUNMODELLED");
    EXPECT_EXIT(3, RUN "--tests 12 -DUNMODELLED_PATH");
    fixture_write("duet.json", "{\"accept\": {\"interrupted\": [\"*\"]}}");
    EXPECT_EXIT(2, RUN "--tests 12");
    EXPECT_PART(output(), "the kinds that it takes are: unchecked, ");
}

TEST(functions_that_need_not_race_are_no_gaps)
{
    begin();
    fixture_write("duet.json", "{\"exclusive\": [[\"odd\", \"*\"]]}");
    EXPECT_EXIT(0, RUN "--tests 12 -DMANY");
    CU_ASSERT(cJSON_IsFalse(cJSON_GetObjectItem(fixture_function("odd"), "raced")));
    EXPECT_EXIT(0, "rm duet.json; " RUN "--tests 12 -DUNMODELLED --only good");
    EXPECT_EXIT(0, RUN "-DUNDEFINED --test '{ good() } || { good() }'");
    EXPECT_EXIT(1, "duet run tickets.h causes.h -DMANY --seed 1 -j 1 --tests 60 --first");
    EXPECT_TEXT(gap_titles("duet-out/report.json"), "");
}

TEST(a_worker_that_dies_in_a_test_is_a_gap)
{
    begin();
    EXPECT_EXIT(3, RUN "--tests 12 -DKILLS_IN_A_RACE");
    EXPECT_PART(output(), "in which a worker died");
    accept_gaps();
    EXPECT_EXIT(0, RUN "--tests 12 -DKILLS_IN_A_RACE");
}

TEST(a_given_test_must_be_explored_to_its_end)
{
    static const char run[] = RUN "--test '{ good(); good(); good() } || { good(); good() }'";
    begin();
    EXPECT_EXIT(3, "%s --executions 3", run);
    expect_gaps("unfinished the test", "within the budget");
    EXPECT_EXIT(0, "%s --executions 3 --scheduler random", run);
    EXPECT_EXIT(0, "%s --executions 1000", run);
}

TEST(a_stale_test_of_a_suite_is_a_gap)
{
    begin();
    fixture_write("suite", "{ good() } || { good() }\nodd(1); { good() } || { good() }\n");
    EXPECT_EXIT(3, RUN "-DFAILS_ALONE --suite suite");
    expect_gaps("stale-test the suite", "has 1 test that cannot run any more; in the prefix, odd");
    accept_gaps();
    EXPECT_EXIT(0, RUN "-DFAILS_ALONE --suite suite");
}

TEST(merge_decides_on_the_gaps_of_shards)
{
    begin();
    fixture_write("suite", "{ good() } || { good() }\n{ odd() } || { odd() }\n");
    EXPECT_EXIT(0,
                "for i in 1 2; do " RUN "-DMANY --suite suite --shard $i/2 --out $i || exit; done");
    EXPECT_PART(output(), "`duet merge` decides on 1 possible gap");
    EXPECT_EXIT(0, "duet merge 1 2");
    EXPECT_EXIT(0, RUN "--tests 3 --out whole && duet merge whole --out all");
    EXPECT_EXIT(3, "duet merge whole lost --out all");
    EXPECT_EXIT(3, "duet merge 1");
    expect_gaps("missing-shard shard 2 of 2; not-raced odd", "budget");
    EXPECT_EXIT(0, "for i in 1 2; do " RUN
                   "-DUNMODELLED_PATH --tests 12 --shard $i/2 --out $i || exit; done");
    EXPECT_EXIT(3, "duet merge 1 2");
    expect_gaps("unmodelled odd", "the sandbox refuses");
}

TEST(a_finding_that_cannot_be_checked_stays_until_it_can)
{
    begin();
    EXPECT_EXIT(1, TICKETS);
    const char *id = fixture_id(0);
    for (unsigned round = 0; round < 2; round++) {
        EXPECT_EXIT(3, TICKETS "-DCRASHES");
        EXPECT_PART(output(), intern_printf("%s  unchecked", id));
        expect_gaps(intern_printf("unchecked %s; not-raced tickets_next", id), "calls abort()");
        CU_ASSERT_EQUAL(count_in_report("fixed"), 0);
    }
    EXPECT_EXIT(3, "duet replay %s", id);
    EXPECT_PART(output(), "could not be checked again: even in a serial order");
    EXPECT_EXIT(3, "duet explain %s", id);
    CU_ASSERT(!strstr(output(), "no longer fails"));
    EXPECT_EXIT(3, TICKETS "-DUNMODELLED");
    CU_ASSERT(cJSON_IsFalse(cJSON_GetObjectItem(fixture_function("tickets_next"), "raced")));
    EXPECT_EXIT(0, TICKETS "-DFIXED");
    EXPECT_PART(output(), intern_printf("%s  fixed", id));
}

TEST(a_finding_that_the_contract_rules_out_is_dropped_and_not_fixed)
{
    static const char *const contracts[] = {"{\"exclusive\": [[\"*_next\", \"*_next\"]]}",
                                            "{\"skip\": [\"tickets_next\"]}",
                                            "{\"only\": [\"tickets_last\"]}"};
    for (size_t i = 0; i < G_N_ELEMENTS(contracts); i++) {
        begin();
        EXPECT_EXIT(1, TICKETS);
        fixture_write("duet.json", contracts[i]);
        EXPECT_EXIT(0, TICKETS);
        EXPECT_PART(output(), "of the last run is dropped, but not fixed");
        CU_ASSERT_EQUAL(count_in_report("fixed") + count_in_report("unchecked"), 0);
    }
}

TEST(a_finding_whose_test_fails_under_another_id_is_not_fixed)
{
    begin();
    EXPECT_EXIT(1, TICKETS);
    EXPECT_EXIT(1, "sed -i 's/\\blast\\b/latest/g; s/inside/within/g' tickets.h; " TICKETS);
    EXPECT_PART(output(), "not fixed: its test now fails as");
    CU_ASSERT_EQUAL(count_in_report("fixed"), 0);
}

TEST(a_header_with_no_function_is_no_pass)
{
    fixture_begin();
    fixture_write("none.h", "typedef int nothing;\n");
    EXPECT_EXIT(2, "duet run none.h " QUICK);
    EXPECT_PART(output(), "the headers declare no function");
}

enum way { BY_UNMODELLED, BY_LONG_LOOP, BY_CRASH, BY_DEATH, BY_NOISE, WAYS };

/* Returns the lines, for sed, that make the failing path of tickets.h unjudgeable. */
static const char *draw_obstruction(GRand *random, enum way way)
{
    const char *where = intern_printf("#define PLACE %d\\n%s", g_rand_int_range(random, 0, 3),
                                      g_rand_boolean(random) ? "#define ONLY_IN_A_RACE\\n" : "");
    switch (way) {
    case BY_UNMODELLED:
        return intern_printf("%s#define UNMODELLED", where);
    case BY_LONG_LOOP:
        return intern_printf("%s#define LONG_LOOP %dul", where,
                             g_rand_int_range(random, 1, 10) * 200000000);
    case BY_CRASH:
        return intern_printf("%s#define CRASHES", where);
    case BY_DEATH:
        return intern_printf("%s#define DIES", where);
    default:
        return intern_printf("#define VARIES %d", g_rand_int_range(random, 1, 5));
    }
}

/* DUET_OBSTRUCTIONS gives a longer run. */
TEST(a_bug_that_cannot_be_judged_is_never_passed_fixed_or_accepted)
{
    const char *wanted = g_getenv("DUET_OBSTRUCTIONS");
    guint64 seeds = wanted ? g_ascii_strtoull(wanted, NULL, 10) : 2 * WAYS - 1;
    for (unsigned seed = 0; seed < seeds; seed++) {
        enum way way = (seed + BY_CRASH) % WAYS;
        g_autoptr(GRand) random = g_rand_new_with_seed(seed);
        const char *edit = draw_obstruction(random, way),
                   *options = intern_printf("tickets.h --seed %u -j 1 --tests 12", seed);
        begin();
        EXPECT_EXIT(1, "mkdir old && cp tickets.h old && duet run %s", options);
        if (g_rand_boolean(random))
            EXPECT_EXIT(0, "duet mark %s bug --why so", fixture_id(0));
        /* The loop takes many seconds, and the answer must be safe at whatever point it is cut. */
        if (way == BY_LONG_LOOP)
            options = intern_printf("%s --time 2", options);
        int status = shell("sed -i '1i %s' tickets.h; duet run %s", edit, options);
        EXPECT((status == 1 || status == 3) && count_in_report("fixed") == 0,
               "seed %u, %s: exit %d\n%s", seed, edit, status, output());
        status = shell("duet verify %s --before old", options);
        EXPECT(status == 1 && !strstr(output(), "\ngone "), "seed %u, %s: verify exits %d\n%s",
               seed, edit, status, output());
        status = shell("rm -rf duet-verdicts.json duet-out/*; duet run %s", options);
        EXPECT(status == 1 || status == 3, "seed %u, %s: a first run exits %d\n%s", seed, edit,
               status, output());
    }
}
