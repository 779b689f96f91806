/* Ids, verdicts, and what one run knows of the last. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run *.[hc] "

static const char *run_once(const char *target)
{
    fixture_begin();
    fixture_copy_target(target);
    EXPECT_EXIT(1, RUN QUICK);
    return fixture_id(0);
}

TEST(ids_survive_seeds_compilers_and_moved_lines)
{
    static const struct {
        const char *name;
        unsigned tests;
    } targets[] = {{"ring-queue", 6000},
                   {"kv-store", 6000},
                   {"bank", 6000},
                   {"histogram", 6000},
                   {"aba-stack", 50000}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        fixture_begin();
        fixture_copy_target(targets[i].name);
        EXPECT_EXIT(0,
                    "ids() { rm -rf duet-out; " RUN "-j 1 --tests %u --seed $1 >log; "
                    "duet list | cut -c 1-6 | sort; }; ids 1 >first; test -s first || exit; "
                    "for seed in 2 3 4 5; do ids $seed | diff first - || exit; done; "
                    "for file in *.c; do { yes '' | head -n 20; cat $file; } >moved; "
                    "mv moved $file; done; export CC=clang; ids 6 | diff first -",
                    targets[i].tests);
    }
}

TEST(a_verdict_decides_the_exit_status)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(0, "duet mark %s expected --why 'one consumer'", id);
    EXPECT_EXIT(0, RUN "--seed 2 -j 1 --tests 1500 && duet show %.3s", id);
    EXPECT_PART(output(), "Marked expected: one consumer");
    EXPECT_EXIT(1, "duet mark %s bug --why real && " RUN QUICK, id);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(fixture_findings(), 0), "status"), "bug");
    EXPECT_EXIT(0, RUN "-DFIXED " QUICK);
    EXPECT_PART(output(), "matches no finding; its test passes");
}

TEST(a_verdict_hides_no_other_bug_of_the_same_pair_and_kind)
{
    fixture_begin();
    fixture_write("two.h",
                  "static int first, second;\n"
                  "static inline int left(void) { return ++first; }\n"
                  "static inline int right(void) { return ++second; }\n"
                  "static inline int count(_Bool side) { return side ? left() : right(); }\n");
    EXPECT_EXIT(1, "duet run two.h --only count " QUICK);
    EXPECT_TEXT(fixture_titles(), "wrong-result in left; wrong-result in right");
    const char *other = fixture_id(1);
    EXPECT_EXIT(1, "duet mark %s expected --why so && duet run two.h --only count " QUICK,
                fixture_id(0));
    EXPECT_TEXT(fixture_id(0), other);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(fixture_findings(), 0), "status"), "new");
}

TEST(a_run_says_what_is_still_there_and_what_is_fixed)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(1, RUN "--seed 2 -j 1 --tests 1");
    EXPECT_PART(output(), "(still there;");
    EXPECT_EXIT(0, RUN "-DFIXED " QUICK " && duet list");
    EXPECT_PART(output(), intern_printf("%s  fixed", id));
}

TEST(replay_follows_a_changed_source)
{
    const char *id = run_once("histogram");
    EXPECT_EXIT(1, "sed -i '1i int pad(volatile int *p) { return *p + *p; }' *.c && duet replay %s",
                id);
    EXPECT_PART(output(), "explored the test afresh");
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' *.c && duet replay %s", id);
    EXPECT_PART(output(), "no longer fails");
}

TEST(gdb_stops_at_the_failing_step)
{
    run_once("ref-blob");
    EXPECT_EXIT(1, "duet replay %s --gdb </dev/null", fixture_id(0));
    EXPECT_PART(output(), "Breakpoint 1, duet_failing_step");
    EXPECT_PART(output(), " in blob_");
}

TEST(bad_marks_lose_nothing)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(2, "duet mark %s expected", id);
    EXPECT_EXIT(2, "duet mark %s fine --why so", id);
    EXPECT_EXIT(2, "duet mark nothing bug --why so");
    fixture_write("duet-verdicts.json", "<<<<<<< ours\n");
    EXPECT_EXIT(2, "duet mark %s bug --why so", id);
    EXPECT_EXIT(0, "grep -x '<<<<<<< ours' duet-verdicts.json");
}

TEST(verdicts_behind_a_symbolic_link_keep_the_link)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(0, "mkdir src && ln -s src/link duet-verdicts.json && ln -s kept.json src/link");
    for (unsigned round = 0; round < 2; round++) /* at first the link leads to no file */
        EXPECT_EXIT(0,
                    "duet mark %1$s bug --why round%2$u && test -L duet-verdicts.json && "
                    "test -L src/link && grep -q round%2$u src/kept.json",
                    id, round);
}

TEST(files_that_duet_did_not_write_stay)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("report.html", "mine");
    EXPECT_EXIT(2, RUN "--out . " QUICK);
    EXPECT_EXIT(0, "grep -x mine report.html");
}
