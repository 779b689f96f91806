/* What duet keeps, and what it leaves behind, when the machine or the user gets in its way. */
#include "tests/fixture.h"

/* Starts a run with no end in sight, and waits until a worker is searching. */
#define START_RUN                                                                                  \
    "setsid duet run *.[hc] --time 100 -j 2 >log 2>&1 & driver=$!\n"                               \
    "until test -d duet-out/.duet-build/scratch-1; do sleep 0.01; done\n"
#define AWAIT_END                                                                                  \
    "wait $driver; status=$?; for try in $(seq 500); do pgrep -s $driver -r RSD >/dev/null || "    \
    "exit $status; sleep 0.01; done; exit 99"

TEST(a_killed_driver_leaves_no_worker_and_the_last_report)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(1, "duet run *.[hc] " QUICK
                   "; status=$?; cp duet-out/report.json good.json; exit $status");
    EXPECT_EXIT(137, START_RUN "kill -KILL $driver;" AWAIT_END);
    EXPECT_EXIT(0, "cmp good.json duet-out/report.json");
}

TEST(an_interrupted_run_writes_its_report_and_keeps_others_out)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("duet-out/mine.txt", "mine");
    shell(START_RUN
          "duet run *.[hc] 2>&1 | grep another && duet merge other; kill -TERM $driver;" AWAIT_END);
    CU_ASSERT(
        g_regex_match_simple("(duet: another duet is using duet-out.*\\n){2}", output(), 0, 0));
    CU_ASSERT(
        cJSON_IsTrue(cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "interrupted")));
    EXPECT_EXIT(0, "test -f duet-out/mine.txt");
}

TEST(an_interrupted_search_of_correct_code_is_no_pass)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("duet.json", "{\"cflags\": [\"-DFIXED\"]}");
    EXPECT_EXIT(3, START_RUN "kill -TERM $driver; kill -TERM -$driver;" AWAIT_END);
    EXPECT_EXIT(0, "grep -q 'gap (interrupted)' log && ! grep died log && cd duet-out && "
                   "grep -q '<failure' junit.xml && "
                   "grep -q 'executionSuccessful\":.false' report.sarif");
}

TEST(a_report_of_another_program_is_left_alone)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("report.json", "{\"coverage\": 97}");
    EXPECT_EXIT(2, "duet run *.[hc] --out . " QUICK);
    CU_ASSERT_EQUAL(json_number(fixture_json("report.json"), "coverage"), 97);
}

/* A report and a verdict, with copies to compare them to. */
static void begin_with_stored_files(void)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(1, "duet run *.[hc] " QUICK);
    EXPECT_EXIT(0,
                "duet mark %s bug --why known && cp -R duet-out good && cp duet-verdicts.json good",
                fixture_id(0));
}

static void expect_stored_files_whole(void)
{
    EXPECT_EXIT(
        0,
        "cmp duet-verdicts.json good/duet-verdicts.json && "
        "diff -r -x .duet-build -x duet-verdicts.json duet-out good && ! ls duet-verdicts.json?*");
}

TEST(ctrl_c_reaches_every_process_and_loses_nothing)
{
    begin_with_stored_files();
    EXPECT_EXIT(1, START_RUN "kill -INT -$driver;" AWAIT_END);
    EXPECT_TEXT(fixture_titles(), "wrong-result in ringq_pop");
    EXPECT_EXIT(0, "grep -q 'was interrupted' log && ! grep died log");
}

TEST(a_killed_worker_is_replaced)
{
    begin_with_stored_files();
    EXPECT_EXIT(
        0, "rm duet-verdicts.json"); /* with one stored test, only the search has two workers */
    EXPECT_EXIT(
        1, START_RUN
        "until victim=$(pgrep -s $driver -f 'duet-worker 1'); do sleep 0.01; done\n"
        "kill -KILL $victim\n"
        "until pgrep -s $driver -f 'duet-worker 1' | grep -qvx $victim; do sleep 0.01; done\n"
        "kill -TERM $driver;" AWAIT_END);
    EXPECT_TEXT(fixture_titles(), "wrong-result in ringq_pop");
    EXPECT_EXIT(0, "grep 'died and were replaced: 1' log");
}

/* Builds a library that stands in for functions of libc. */
#define PRELOAD "cc -shared -fPIC -o mock.so -x c mock.txt && export LD_PRELOAD=./mock.so && "

TEST(a_worker_that_dies_in_a_replay_fixes_nothing)
{
    begin_with_stored_files();
    /* A replay writes the results of the prefix through fmemopen. */
    fixture_write("mock.txt", "#include <unistd.h>\nvoid fmemopen(void) { _exit(137); }\n");
    EXPECT_EXIT(0, "cc -shared -fPIC -w -o mock.so -x c mock.txt");
    shell("LD_PRELOAD=../../../mock.so duet run *.[hc] --seed 1 -j 1 --executions 1");
    CU_ASSERT_EQUAL(
        cJSON_GetArraySize(cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "fixed")), 0);
    EXPECT_PART(output(), "two workers died in it");
}

TEST(a_full_disk_damages_nothing)
{
    begin_with_stored_files();
    fixture_write(
        "mock.txt",
        "#define _GNU_SOURCE\n#include <errno.h>\n#include <stdio.h>\n#include <string.h>\n"
        "#include <sys/syscall.h>\n#include <unistd.h>\n"
        "ssize_t write(int to, const void *bytes, size_t size) {\n"
        "  char link[64], path[4096] = \"\";\n  sprintf(link, \"/proc/self/fd/%d\", to);\n"
        "  if (readlink(link, path, sizeof path - 1) < 0 || !strstr(path, \".json\"))\n"
        "    return syscall(SYS_write, to, bytes, size);\n"
        "  errno = ENOSPC;\n  return size > 9 ? syscall(SYS_write, to, bytes, size / 2) : "
        "-1;\n}\n");
    EXPECT_EXIT(2, PRELOAD "duet run *.[hc] " QUICK);
    EXPECT_PART(output(), "No space left on device");
    EXPECT_PART(output(), "wrong-result in ringq_pop");
    EXPECT_EXIT(2, PRELOAD "duet mark %s expected --why other", fixture_id(0));
    EXPECT_EXIT(2, "duet list >/dev/full");
    expect_stored_files_whole();
}

TEST(a_read_only_directory_is_refused_before_the_search)
{
    static const char *const commands[] = {"run *.[hc]", "merge good",
                                           "mark $id expected --why other"};
    begin_with_stored_files();
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        EXPECT_EXIT(2,
                    "chmod -R a-w .; id=%s; test $(id -u) != 0 || "
                    "ordinary='setpriv --bounding-set -dac_override'; $ordinary duet %s",
                    fixture_id(0), commands[i]);
        EXPECT_PART(output(), "Permission denied");
    }
    expect_stored_files_whole();
}

TEST(a_closed_pipe_or_a_careless_parent_costs_no_report)
{
    fixture_begin();
    fixture_copy_target("kv-store");
    shell("perl -e 'pipe R, W; close R; open STDOUT, \">&W\"; $SIG{CHLD} = \"IGNORE\"; exec @ARGV' "
          "duet run *.[hc] " QUICK);
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) >= 3);
}
