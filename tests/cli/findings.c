/* What duet reports of subjects that go wrong in each way. */
#include "tests/fixture.h"

#include <string.h>

#define RING_TEST "q = ringq_create(); ringq_push(q, 1); { ringq_pop(q, _) } || { ringq_pop(q, _) }"

static void expect_finding(const char *glob, const char *title, const char *words)
{
    fixture_begin();
    fixture_copy("tests/subjects");
    EXPECT_EXIT(1, "duet run kinds.h --only '%s' " QUICK " %s", glob,
                g_str_has_prefix(title, "hang") ? "--tests 20" : ""); /* each hang runs for long */
    EXPECT_PART(output(), words);
    EXPECT_TEXT(fixture_titles(), title);
}

TEST(each_kind_is_found_and_named)
{
    expect_finding("leaky_*", "leak in leaky_prepare", "nothing points to");
    expect_finding("forgetful_*", "lock-misuse in forgetful_set", "returns with a lock held");
    expect_finding("stranger_*", "lock-misuse in stranger_step", "unlocks a mutex that");
    expect_finding("relaxed_*", "data-race in relaxed_publish", "writes mail.payload = 1");
    expect_finding("twice_*", "double-free in twice_drop", "already free");
    expect_finding("overflow_*", "heap-overflow in overflow_claim", "outside any heap block");
    expect_finding("livelock_*", "hang in livelock_pass", "never returns");
    expect_finding("aba_*", "wrong-result in aba_parity",
                   "It takes freed memory that is used again.");
}

TEST(a_finding_names_the_fault_that_it_needs)
{
    static const char *const cases[][2] = {{"oom-vector", "It takes a failed allocation."},
                                           {"timed-slot", "It takes a timeout."}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        fixture_begin();
        fixture_copy_target(cases[i][0]);
        EXPECT_EXIT(1, "duet run *.[hc] " QUICK);
        EXPECT_PART(output(), cases[i][1]);
    }
}

TEST(a_deadlock_shows_who_holds_and_who_wants)
{
    fixture_begin();
    fixture_copy_target("bank");
    EXPECT_EXIT(1, "duet run *.[hc] --first " QUICK);
    EXPECT_PART(output(), "account_transfer  locks from->lock");
    EXPECT_PART(output(), "wants to->lock, which thread 2 holds");
    EXPECT_PART(output(), "wants to->lock, which thread 1 holds");
    CU_ASSERT_PTR_NULL(strstr(output(), "locks to->lock"));
}

TEST(the_terminal_shows_the_bug)
{
    static const char *const compilers[] = {"gcc", "clang"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        fixture_begin();
        fixture_copy_target("ring-queue");
        EXPECT_EXIT(1, "CC=%s duet run *.[hc] --seed 1 --test '" RING_TEST "' >all", compilers[i]);
        EXPECT_EXIT(0,
                    "sed '/duet replay/q' all | diff \"$SOURCE/tests/cli/ring-queue.expected\" -");
    }
}

TEST(compilers_hide_no_access)
{
    static const char *const compilers[] = {"gcc", "clang"};
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        fixture_begin();
        fixture_copy("tests/subjects");
        EXPECT_EXIT(1, "CC=%s duet run toolchain.h " QUICK " -- -Werror -Wall", compilers[i]);
        EXPECT_TEXT(fixture_titles(),
                    "wrong-result in assign_struct; wrong-result in copy_built_in; wrong-result in "
                    "copy_small; "
                    "wrong-result in increment; wrong-result in load_and_store_huge; wrong-result "
                    "in print_shared; wrong-result in swap_wide");
    }
}

TEST(the_random_scheduler_switches_between_plain_accesses)
{
    fixture_begin();
    fixture_copy_target("histogram");
    EXPECT_EXIT(1, "duet run *.[hc] --scheduler random --executions 500 -j 1 --seed 1 --test "
                   "'h = hist_new(); { hist_record_many(h, 5, 2) } || { hist_record(h, 4) }'");
    EXPECT_TEXT(fixture_titles(), "wrong-result in hist_record_many");
    CU_ASSERT_EQUAL(json_number(cJSON_GetObjectItem(fixture_json("duet-out/report.json"), "stats"),
                                "executions"),
                    500);
}

TEST(a_baseline_sees_the_atomics_that_guard_a_type)
{
    fixture_begin();
    fixture_copy_target("misuse-hides");
    EXPECT_EXIT(1, "duet run *.[hc] --strategy random " QUICK);
    EXPECT(!strstr(fixture_titles(), "unguarded"), "%s", fixture_titles());
}

TEST(every_strategy_finds_a_shallow_bug)
{
    static const char *const strategies[] = {"guided", "ballerina", "random"};
    for (size_t i = 0; i < G_N_ELEMENTS(strategies); i++) {
        fixture_begin();
        fixture_copy_target("ring-queue");
        EXPECT_EXIT(1, "duet run *.[hc] --first --strategy %s " QUICK, strategies[i]);
        EXPECT_TEXT(fixture_titles(), "wrong-result in ringq_pop");
    }
}

TEST(an_unruly_function_costs_a_test_and_not_the_run)
{
    static const char *const notes[][2] = {
        {"loop_forever", "does not return"},
        {"count_forever", "does not return"},
        {"overflow_stack", "overflows its stack"},
        {"call_exit", "calls exit(0)"},
        {"fail_assertion", "total < 0"},
        {"scribble_on_heap", "outside any heap block"},
        {"cancel_self", "cancels its caller's thread, which duet does not model"},
    };
    fixture_begin();
    fixture_copy("tests/subjects");
    EXPECT_EXIT(1, "duet run unruly.h --seed 1 -j 1 --tests 20");
    EXPECT_TEXT(fixture_titles(), "wrong-result in racy_add");
    for (size_t i = 0; i < G_N_ELEMENTS(notes); i++)
        EXPECT_PART(json_text(fixture_function(notes[i][0]), "note"), notes[i][1]);
}

TEST(a_contract_excuses_what_it_names_and_no_more)
{
    fixture_begin();
    fixture_copy_target("spsc-ring");
    fixture_write("duet.json", "{\"exclusive\": [[\"*_push\", \"*_push\"]]}");
    EXPECT_EXIT(1, "duet run *.[hc] " QUICK);
    EXPECT(strstr(fixture_titles(), "spsc_ring_pop") && !strstr(fixture_titles(), "push"), "%s",
           fixture_titles());
    fixture_write(
        "try.h",
        "static _Atomic int busy;\nstatic int items;\n"
        "static inline int try_add(void) { if (__atomic_exchange_n((int *)&busy, 1, 5)) return -1;"
        " int count = ++items; busy = 0; return count; }\n");
    fixture_write("duet.json", "{\"weak\": {\"try_add\": \"-2\"}}");
    EXPECT_EXIT(1, "duet run try.h " QUICK);
    fixture_write("duet.json", "{\"weak\": {\"try_add\": \"-1\"}}");
    EXPECT_EXIT(0, "duet run try.h " QUICK);
}

TEST(an_index_out_of_range_is_no_race_with_the_next_variable)
{
    fixture_begin();
    fixture_write("table.h", "static struct { int names[2]; _Atomic int rest[2000]; } all;\n"
                             "static inline int name(unsigned char n) { return all.names[n]; }\n"
                             "static inline void set(unsigned char n) { all.rest[n % 4] = 1; }\n");
    EXPECT_EXIT(0, "duet run table.h " QUICK " && CC=clang duet run table.h " QUICK);
}

TEST(the_lock_of_a_stream_guards_data)
{
    fixture_begin();
    fixture_write("log.h",
                  "#include <stdio.h>\nstatic int lines;\nstatic inline int log_line(void) {\n"
                  "  flockfile(stderr); flockfile(stderr); int line = lines; funlockfile(stderr);\n"
                  "#ifndef FIXED\n  funlockfile(stderr); flockfile(stderr);\n#endif\n"
                  "  lines = line + 1; funlockfile(stderr); return line;\n}\n");
    EXPECT_EXIT(0, "duet run log.h -DFIXED " QUICK);
    EXPECT_EXIT(1, "duet run log.h " QUICK);
    EXPECT_TEXT(fixture_titles(), "wrong-result in log_line");
}

TEST(the_copies_of_later_clangs_have_hooks)
{
    fixture_begin();
    fixture_write("copy.h",
                  "void *__tsan_memcpy(void *, const void *, unsigned long);\nstatic int total;\n"
                  "static inline int add(void) { int n; __tsan_memcpy(&n, &total, 4); n++; "
                  "__tsan_memcpy(&total, &n, 4); return n; }\n");
    EXPECT_EXIT(1, "duet run copy.h --skip '__*' " QUICK);
    EXPECT_TEXT(fixture_titles(), "wrong-result in add");
}

TEST(pages_that_are_given_back_read_as_zero)
{
    fixture_begin();
    fixture_write("page.h",
                  "#include <assert.h>\n#include <sys/mman.h>\nstatic inline void recycle(void) {\n"
                  "  char *page = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | "
                  "MAP_ANONYMOUS, -1, 0);\n"
                  "  if (page == MAP_FAILED) return;\n"
                  "  *page = 1; madvise(page, 4096, MADV_DONTNEED); assert(!*page); munmap(page, "
                  "4096);\n}\n");
    EXPECT_EXIT(0, "duet run page.h --seed 1 -j 1 --tests 5");
}
