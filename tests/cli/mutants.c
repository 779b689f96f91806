/* duet mutate, and the commands that use mutants. */
#include "tests/fixture.h"

#define OPTIONS " --seed 1 -j 1 --tests 150 "
#define MUTATE_TILL "duet mutate --skip till_unused" OPTIONS "till.h "

static void begin_with_till(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/mutants");
}

/* Returns "function state" for each mutant of the operator, with "; " after each. */
static const char *fates(const char *operator)
{
    g_autoptr(GString) text = g_string_new(NULL);
    const cJSON *mutant, *json = fixture_json("duet-out/duet-mutants.json");
    cJSON_ArrayForEach (mutant, cJSON_GetObjectItem(json, "mutants"))
        if (g_str_equal(json_text(mutant, "operator"), operator))
            g_string_append_printf(text, "%s %s; ", json_text(mutant, "function"),
                                   json_text(mutant, "state"));
    return g_intern_string(text->str);
}

static void expect_fates_of_till(void)
{
    EXPECT_TEXT(fates("skip-lock"), "till_add killed; till_take killed; till_limit survived; "
                                    "till_broken survived; till_unused unreached; ");
    EXPECT_TEXT(fates("split-section"), "till_add killed; till_take killed; ");
}

TEST(a_mutant_is_at_the_caller_of_a_lock_wrapper)
{
    begin_with_till();
    EXPECT_EXIT(0, MUTATE_TILL "till.c");
    EXPECT_PART(output(), "never reached       skip-lock      till.c:68 in till_unused");
    EXPECT_PART(output(), "made no difference  skip-lock      till.c:52 in till_limit");
    EXPECT_PART(output(), "killed 4 of 7 mutants: 57%");
    expect_fates_of_till();
    EXPECT_EXIT(0, "grep -F 'enter(t);' duet-out/duet-mutants.html | grep -c 'never reached'");
    EXPECT_EXIT(0, MUTATE_TILL "till.c -- '-DWRAPPER=__attribute__((always_inline)) inline'");
    EXPECT_PART(output(), "made no difference  skip-lock      till.c:52 in till_limit");
}

TEST(a_run_may_keep_to_some_operators)
{
    begin_with_till();
    EXPECT_EXIT(0, MUTATE_TILL "till.c --operator split-section --operator wake-one");
    EXPECT_PART(output(), "killed 2 of 2 mutants");
    EXPECT_EXIT(2, MUTATE_TILL "till.c --operator skip");
    EXPECT_PART(output(), "there is no operator 'skip'");
}

TEST(prebuilt_code_has_the_same_mutants)
{
    begin_with_till();
    EXPECT_EXIT(0, "gcc -O2 -shared -fPIC till.c -o libtill.so && " MUTATE_TILL "libtill.so");
    EXPECT_PART(output(), "skip-lock      libtill.so+0x");
    EXPECT_PART(fates("skip-lock"), "till_add killed; till_take killed; till_limit survived; "
                                    "till_broken survived; till_unused unreached; ");
    fixture_write("next.h", "int next(void);\n");
    fixture_write("next.c", "static _Atomic int count;\nint next(void) { return ++count; }\n");
    EXPECT_EXIT(
        0, "gcc -O2 -shared -fPIC next.c -o libnext.so && duet mutate next.h libnext.so" OPTIONS);
    EXPECT_TEXT(fates("split-update"), "next killed; ");
}

TEST(a_killing_test_passes_on_the_subject_and_fails_on_the_changed_source)
{
    begin_with_till();
    EXPECT_EXIT(0, MUTATE_TILL "till.c");
    const cJSON *list = cJSON_GetObjectItem(fixture_json("duet-out/duet-mutants.json"), "mutants");
    fixture_write("test", json_text(list->child, "test"));
    EXPECT_EXIT(0, "duet run till.[hc] --test \"$(cat test)\"");
    EXPECT_EXIT(1, "sed -i '33d;35d' till.c && duet run till.[hc] --test \"$(cat test)\"");
}

TEST(each_operator_can_be_killed)
{
    static const char *const cases[][2] = {
        {"gate", "drop-signal"},          {"gate", "wake-one"},
        {"spin-counter", "split-update"}, {"spin-counter", "weaken-order"},
        {"fenced-plaque", "drop-fence"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        if (!i || !g_str_equal(cases[i][0], cases[i - 1][0])) {
            fixture_begin();
            fixture_copy_target(cases[i][0]);
            EXPECT_EXIT(0, "duet mutate *.[hc] -DFIXED --seed 1 -j 2 --tests 1000");
        }
        EXPECT_PART(fates(cases[i][1]), " killed; ");
    }
}

TEST(shards_divide_the_mutants_and_merge_joins_them)
{
    begin_with_till();
    EXPECT_EXIT(0, "for i in 1 2 3; do " MUTATE_TILL
                   "till.c --shard $i/3 --out $i >/dev/null; done && "
                   "cat ?/duet-mutants.json | grep -c operator");
    EXPECT_TEXT(output(), "7\n");
    EXPECT_EXIT(3, "duet merge 1 3");
    EXPECT_PART(output(), "shard 2 of 3 are missing");
    EXPECT_EXIT(0, "duet merge 3 1 2 && grep -q 'enter(t);' duet-out/duet-mutants.html");
    EXPECT_PART(output(), "killed 4 of 7 mutants: 57%");
    expect_fates_of_till();
    EXPECT_EXIT(2, "sed -i s/skip-lock/other/ ?/duet-mutants.json && duet merge 1 2 3");
    EXPECT_PART(output(), "is no list of mutants");
}

TEST(an_unreached_mutant_names_the_branch_that_tests_stop_at)
{
    fixture_begin();
    fixture_write("lib.h", "void tick(int code);\n");
    fixture_write("lib.c", "#include <pthread.h>\nstatic pthread_mutex_t lock;\nint rare, ticks;\n"
                           "static void count(void) {\n"
                           "    pthread_mutex_lock(&lock);\n    ticks++;\n"
                           "    pthread_mutex_unlock(&lock);\n}\n"
                           "void tick(int code) {\n"
                           "    if (rare)\n        if (code)\n            count();\n}\n");
    EXPECT_EXIT(0, "duet mutate lib.[hc]" OPTIONS);
    EXPECT_PART(output(), "1 mutant  lib.c:10 in tick: if (rare)");
    EXPECT_EXIT(
        0, "gcc -O2 -shared -fPIC lib.c -o libtick.so && duet mutate lib.h libtick.so" OPTIONS);
    EXPECT_PART(output(), "1 mutant  libtick.so+0x");
}

TEST(bench_times_the_mutants_that_some_strategy_kills)
{
    begin_with_till();
    EXPECT_EXIT(0, "duet bench --mutants --runs 2 --skip till_unused till.[hc]" OPTIONS);
    EXPECT_PART(output(), "skip-lock at till.c:33 in till_add");
    EXPECT_PART(output(), "All 4, by the geometric mean");
    EXPECT_EXIT(
        0, "cd duet-out && xmllint --noout duet-bench.svg && test $(wc -l <duet-bench.csv) = 49");
    EXPECT_EXIT(2, "duet bench till.[hc] --shard 1/2");
}

TEST(a_reduced_suite_kills_the_mutants_and_keeps_the_verdicts)
{
    begin_with_till();
    fixture_write(
        "duet-verdicts.json",
        "{\"format\": 1, \"verdicts\": [{\"id\": \"123456\", \"status\": \"bug\", \"kind\": "
        "\"wrong-result\", \"test\": \"mine = till_new(); { till_broken(mine) } || "
        "{ till_broken(mine) }\"}]}");
    EXPECT_EXIT(0, "duet reduce --skip till_unused till.[hc] --seed 1 -j 1 --tests 1000");
    EXPECT_PART(output(), "and 1 from verdicts");
    EXPECT_PART(output(), "missed 0 of 4 mutants. So the loss is at most 53%");
    EXPECT_EXIT(
        0, "grep -q 'till_broken(mine)' duet-suite.txt && test $(wc -l <duet-suite.txt) -lt 50");
    EXPECT_EXIT(0, "duet mutate --skip till_unused till.[hc] --suite duet-suite.txt");
    expect_fates_of_till();
}
