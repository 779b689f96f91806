/* Weak memory, from the command line. */
#include "tests/fixture.h"

#define NOTICE "--test '{ notice_post() } || { notice_read() }' -j 1"
#define CLAIMS "--test '{ claim_left() } || { claim_right() }' -j 1"

/* `memory` is the model that the one finding needs, or NULL if there is to be none. */
static void expect_model(const char *command, const char *memory)
{
    int status = shell("%s " CLAIMS, command);
    const cJSON *findings = fixture_findings();
    EXPECT(status == (memory != NULL) && cJSON_GetArraySize(findings) == status &&
               (!memory || g_str_equal(json_text(findings->child, "memory"), memory)),
           "%s exits with %d:\n%s", command, status, output());
    EXPECT_EXIT(0, "rm -r duet-out");
}

TEST(each_kind_of_access_follows_its_model)
{
    static const char *const variants[][2] = {
        {"", NULL},
        {"-DVOLATILE", "tso"},
        {"-DVOLATILE --memory sc", NULL},
        {"-DVOLATILE -DFENCE='\"mfence\"'", NULL},
        {"-DVOLATILE -DFENCE='\"lock; addl $0, (%%rsp)\"'", NULL},
        {"-DVOLATILE -DFENCE='\"sfence; lfence\"'", "tso"},
        {"-DASSEMBLY", "tso"},
        {"-DASSEMBLY -DFENCE='\"mfence\"'", NULL},
        {"-DSYNC", NULL},
        {"-DUPDATE", "c11"},
        {"-DUPDATE --memory tso", NULL},
        {"-DMIXED", NULL},
    };
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    for (size_t i = 0; i < G_N_ELEMENTS(variants); i++)
        expect_model(intern_printf("duet run claim.h claim.c %s", variants[i][0]), variants[i][1]);
    expect_model("CC=clang duet run claim.h claim.c -DVOLATILE", "tso");
    expect_model("CC=clang duet run claim.h claim.c -DSYNC", NULL);
    EXPECT_EXIT(2, "duet run claim.h claim.c --memory arm");
}

TEST(prebuilt_code_follows_tso)
{
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(0, "gcc -O2 -shared -fPIC claim.c -DVOLATILE -o libloose.so && "
                   "gcc -O2 -shared -fPIC claim.c -DMIXED -o libfenced.so");
    expect_model("duet run claim.h -L . -l loose", "tso");
    expect_model("duet run claim.h -L . -l fenced", NULL);
}

static void expect_excused(const char *test, const char *rule)
{
    EXPECT_EXIT(0, "duet run dials.h -j 1 --test '%s'", test);
    EXPECT_EXIT(0, "tr -d ' \\t\\n' <duet-out/report.json | grep -E '\"%s\"(:|,\"count\":)[1-9]'",
                rule);
}

TEST(stale_answers_and_reordered_stores_are_no_failures)
{
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    expect_excused("{ dial_set(0, 1); dial_get(1) } || { dial_set(1, 1); dial_get(0) }",
                   "stale-answer");
    expect_excused("{ dial_set(0, 1); dial_set(1, 2) } || { dial_set(1, 1); dial_set(0, 2) }",
                   "reordered-stores");
}

TEST(a_stale_load_acquires_only_the_store_that_it_reads)
{
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(0, "duet run notice.h --memory sc " NOTICE);
    EXPECT_EXIT(1, "duet run notice.h " NOTICE);
    EXPECT_PART(fixture_titles(), "data-race in notice_");
}

TEST(a_stale_load_acquires_what_the_older_store_released_and_no_more)
{
    static const char run[] =
        "duet run editions.h -j 1 --test '{ editions_publish() } || { editions_read() }'";
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(0, "%s -DWANTED=first", run);
    EXPECT_EXIT(0, "%s -DWANTED=second --memory sc", run);
    EXPECT_EXIT(1, "%s -DWANTED=second", run);
    EXPECT_PART(fixture_titles(), "data-race in editions_");
    EXPECT_PART(output(), "edition = 1 (stale");
}

TEST(a_missing_order_is_not_hidden_by_a_window_in_the_same_function)
{
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(1, "duet run turnpike.[hc] --seed 1 -j 1 --tests 300");
    CU_ASSERT_EQUAL(cJSON_GetArraySize(fixture_findings()), 2);
    EXPECT_PART(output(), "It takes weak memory");
    EXPECT_PART(fixture_titles(), "wrong-result in pass");
}

TEST(a_missing_order_is_not_hidden_by_a_leak_in_the_same_test)
{
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(1, "duet run mailbox.h --threads 2 --seed 1 -j 1 --tests 50");
    EXPECT_TEXT(fixture_titles(), "crash in mailbox_post; leak in mailbox_post");
    EXPECT_PART(output(), "To remove it from this test, make the load at mailbox.h:13 acquire");
}

TEST(an_execution_that_outgrows_the_graph_is_no_pass)
{
    static const char run[] = "duet run dials.h -j 1 --test '{ dial_sweep() } || { dial_get(1) }'";
    fixture_begin();
    fixture_copy("tests/subjects/weak");
    EXPECT_EXIT(0, "%s --memory sc", run);
    EXPECT_EXIT(3, "%s", run);
}

static void expect_advice(const char *target, const char *advice)
{
    fixture_begin();
    fixture_copy_target(target);
    EXPECT_EXIT(1, "duet run *.[hc] --seed 1 -j 1 --tests 300");
    EXPECT_EXIT(0, "grep -F 'To remove it from this test, %s.' duet-out/report.json", advice);
}

TEST(a_finding_names_the_weakest_change)
{
    expect_advice("weak-porter", "make the fence at porter.c:32 seq_cst");
    expect_advice("hazard-cell", "put a seq_cst fence before the load at setting.c:67");
    expect_advice("weak-depot",
                  "make the load at depot.c:30 acquire, and make the update at depot.c:34 release");
}

TEST(a_finding_shows_the_stale_load_and_outlasts_a_stronger_model)
{
    fixture_begin();
    fixture_copy_target("weak-porter");
    EXPECT_EXIT(1, "duet run porter.h porter.c --seed 1 -j 1 --tests 100");
    EXPECT_PART(output(), "= 0 (stale: it misses thread ");
    EXPECT_PART(output(), "x86 does that");
    EXPECT_EXIT(0, "duet explain %s", fixture_id(0));
    EXPECT_PART(output(), "make the fence at porter.c:32 seq_cst");
    EXPECT_EXIT(1, "duet run porter.h porter.c --seed 1 -j 1 --tests 100 --memory sc");
}
