/* Long executions and long waits, through the whole of duet. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run patience.h --seed 1 -j 1 "

static void begin(void)
{
    fixture_begin();
    EXPECT_EXIT(0, "cp \"$SOURCE\"/tests/subjects/patience.h .");
}

/* Runs two calls at once. A finding must replay under its own schedule. */
static void check(const char *first, const char *second, const char *flags, const char *titles)
{
    begin();
    EXPECT_EXIT(*titles != 0, RUN "--executions %d %s --test '{ %s } || { %s }'",
                *titles ? 12 : 500, flags, first, second);
    EXPECT_TEXT(fixture_titles(), titles);
    if (!*titles) {
        EXPECT(strstr(output(), "1 explored in full"), "%s", output());
        return;
    }
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
    EXPECT(!strstr(output(), "afresh"), "%s", output());
}

TEST(a_loop_over_many_rows_is_checked)
{
    check("racy_rows()", "racy_rows()", "-DROWS=100000", "wrong-result in racy_rows");
    EXPECT(strstr(output(), "rows["), "%s", output());
    check("racy_rows()", "racy_rows()", "-DROW=atomic_long", "wrong-result in racy_rows");
    check("locked_rows()", "locked_rows()", "-DROWS=100000", "");
    check("racy_ending()", "peek()", "", "wrong-result in racy_ending");
}

TEST(a_loop_of_plain_reads_is_no_attempt_that_gives_up)
{
    begin();
    EXPECT_EXIT(1, RUN "--executions 2000 --test '{ flash() } || { is_lit() }'");
    EXPECT_PART(fixture_titles(), "wrong-result");
}

TEST(a_loop_past_the_limit_is_a_gap)
{
    begin();
    EXPECT_EXIT(3, RUN "--executions 4 -DROWS=400000 --test '{ racy_rows() } || { racy_rows() }'");
    EXPECT(strstr(output(), "too many accesses"), "%s", output());
}

TEST(a_long_wait_is_no_hang)
{
    check("bump_after_spinning(200000)", "bump()", "", "");
    check("bump_with_backoff()", "bump_with_backoff()", "", "");
    check("wait_if_overlapped(50000)", "wait_if_overlapped(50000)", "", "");
    check("bump_after_cycles()", "cycles()", "", "");
}

TEST(an_endless_wait_is_a_hang_that_replays)
{
    check("wait_if_overlapped(-1)", "wait_if_overlapped(-1)", "", "hang in wait_if_overlapped");
    check("hang_making_progress()", "hang_making_progress()", "", "hang in hang_making_progress");
}

TEST(a_bug_after_many_sleeps_is_found)
{
    begin();
    EXPECT_EXIT(1, RUN "--executions 12 --test '{ racy_after_sleeps(1000) } || { bump() }'");
    EXPECT(strstr(fixture_titles(), "in racy_after_sleeps"), "%s", fixture_titles());
}

/* Only a thread that can never wake the call leaves it blocked, and so lets the test be judged. */
TEST(a_call_beside_an_idle_timer_is_blocked)
{
    check("await_ready()", "bump()", "", "");
    check("await_ready_by_the_clock()", "bump()", "", "");
}

/* The tree of all 646,646 schedules has more edges than there is room for at once. */
TEST(a_given_test_uses_its_whole_budget)
{
    fixture_begin();
    fixture_write("patience.h", "static unsigned word;\n"
                                "static inline void stir(unsigned rounds) {\n"
                                "    for (unsigned i = 0, held = rounds; i < rounds; i++)\n"
                                "        held = __atomic_exchange_n(&word, held * 31 + i, 5);\n"
                                "}\n");
    EXPECT_EXIT(0, RUN "--executions 1000000 --test '{ stir(10) } || { stir(12) }'");
    EXPECT(strstr(output(), "1 explored in full"), "%s", output());
    EXPECT_EXIT(3, RUN "--executions 20000 --test '{ stir(40) } || { stir(41) }'");
    EXPECT(strstr(output(), " 20000 executions") && strstr(output(), "1 sampled"), "%s", output());
}

TEST(a_limit_on_address_space_changes_no_result)
{
#ifndef __SANITIZE_ADDRESS__ /* which itself needs terabytes */
    fixture_begin();
    fixture_copy_target("grow-map");
    EXPECT_EXIT(0,
                "run() { duet run *.[hc] " QUICK " --out $1 | sed 's/([0-9.]* CPU//' >$1.txt; }; "
                "run a && mv a.txt free.txt && rm -r a && ulimit -v 4000000 && run a && "
                "grep -q ^finding a.txt && diff free.txt a.txt");
#endif
}
