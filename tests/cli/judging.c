/* Results that follow an input, and subjects with threads of their own: each bug is found, and
 * correct code stays clean. */
#include "tests/fixture.h"

#include <string.h>

static int run(const char *glob, const char *flags)
{
    fixture_begin();
    fixture_copy("tests/subjects");
    return shell("duet run judged.h --only '%s' %s --seed 1 -j 1 --tests 400", glob, flags);
}

static void expect_clean(const char *glob, const char *flags)
{
    int status = run(glob, flags);
    EXPECT(status == 0, "%s: exit %d:\n%s", glob, status, output());
}

static void expect_bug(const char *glob, const char *title)
{
    int status = run(glob, "");
    EXPECT(status == 1, "%s: exit %d:\n%s", glob, status, output());
    EXPECT_TEXT(fixture_titles(), title);
    expect_clean(glob, "-DFIXED");
}

TEST(a_result_with_the_time_in_it_is_still_compared)
{
    expect_bug("stamped_*", "wrong-result in take_number");
    expect_clean("stamp_*", "");
}

TEST(a_result_with_a_random_number_in_it_is_still_compared)
{
    expect_bug("salted_*", "wrong-result in take_number");
}

TEST(a_result_that_follows_addresses_is_no_finding)
{
    expect_clean("ordered_*", "");
}

TEST(one_call_can_miss_the_wakeup_of_its_own_thread)
{
    expect_bug("errand_*", "hang in errand_run");
}

TEST(one_call_can_leak_with_its_own_thread)
{
    expect_bug("warm_*", "leak in warm_up");
}

TEST(an_own_thread_may_take_what_a_call_waits_for)
{
    expect_clean("shelf_*", "");
}

TEST(a_block_that_later_calls_free_is_no_leak)
{
    expect_clean("masked_*", "");
}

TEST(small_numbers_are_not_taken_for_pointers)
{
    CU_ASSERT_EQUAL(run("levels_*", "--test '{ levels_first() } || { levels_first() }'"), 1);
    EXPECT_TEXT(fixture_titles(), "leak in levels_first");
    expect_clean("levels_*", "-DFIXED");
}

TEST(a_block_that_another_serial_order_leaves_is_no_leak)
{
    expect_clean("spare_*",
                 "--test 'spare_put(); spare_put(); { spare_put() } || { spare_take_all() }'");
}

TEST(a_crash_on_a_made_up_null_is_no_finding)
{
    int status = run("letter_*", "");
    EXPECT(status == 0 || status == 3, "exit %d:\n%s", status, output());
    EXPECT_TEXT(fixture_titles(), "");
}

TEST(a_function_that_writes_is_not_offered_as_weak)
{
    CU_ASSERT_EQUAL(run("flags_*", ""), 1);
    EXPECT_TEXT(fixture_titles(), "data-race in flags_clear");
    EXPECT(!strstr(output(), "\"flags_clear\": \"any\""), "%s", output());
}

TEST(a_failed_allocation_is_explained_though_its_wrapper_breaks_elsewhere)
{
    expect_clean("wrapper_*", "");
}

/* Takers wait their turn behind `turn`, which is right unless a giver needs it too. */
TEST(a_wait_that_locks_out_its_waker_is_a_deadlock)
{
    fixture_begin();
    fixture_write("slot.h", "void give(void);\nvoid take(void);\nvoid drain(void);\n");
    fixture_write(
        "slot.c",
        "#include <pthread.h>\nstatic pthread_mutex_t turn, m;\nstatic pthread_cond_t given;\n"
        "static int n;\n#define HOLDING(m, work) pthread_mutex_lock(&m); work; "
        "pthread_mutex_unlock(&m)\n"
        "void take(void) { HOLDING(turn, HOLDING(m, while (!n) pthread_cond_wait(&given, &m); "
        "n--)); }\n"
        "void drain(void) { HOLDING(m, n = 0); }\n"
        "void give(void)\n{\n#ifndef FIXED\n    HOLDING(turn, );\n#endif\n"
        "    HOLDING(m, n++; pthread_cond_broadcast(&given));\n}\n");
    EXPECT_EXIT(1, "duet run slot.[hc] --test '{ take() } || { give() }'");
    EXPECT_PART(fixture_titles(), "deadlock");
    CU_ASSERT(!strstr(output(), "No serial order"));
    EXPECT(fixture_reproduce(fixture_id(0), "cc") == 1, "%s", output());
    EXPECT(fixture_reproduce(fixture_id(0), "cc -DFIXED") == 0, "%s", output());
    EXPECT_EXIT(0, "duet run slot.[hc] -DFIXED " QUICK);
}

static void expect_innocent(const char *options, const char *titles)
{
    fixture_begin();
    fixture_copy("tests/subjects");
    EXPECT_EXIT(*titles != 0, "duet run innocent.h " QUICK " %s", options);
    EXPECT_TEXT(fixture_titles(), titles);
}

TEST(a_call_on_another_object_does_not_make_a_later_timeout_a_hang)
{
    expect_innocent("--test 'a = inbox_new(); b = inbox_new(); { inbox_set_timeout(a, 1) } || "
                    "{ inbox_wait(a) } || { inbox_is_patient(b) }'",
                    "");
}

TEST(a_dangling_pointer_is_not_compared_once_its_memory_is_used_again)
{
    expect_innocent("--test 'a = link_new(); b = link_new(); link_point(a, b); "
                    "{ link_new() } || { link_expire(a) }; link_follow(a)'",
                    "");
    expect_innocent("--test 'a = link_new(); b = link_new(); link_point(a, b); "
                    "{ c = link_new(); link_inside(c); link_inside(b) } || { link_expire(a) }'",
                    "");
}

TEST(the_lock_of_another_object_guards_no_type)
{
    expect_innocent("--only 'filter_*' --only 'catalogue_*'", "unguarded in filter_add_word");
}

TEST(a_request_is_not_submitted_while_it_is_in_flight)
{
    expect_innocent("--only 'courier_*'", "");
}

TEST(an_object_from_a_pool_is_not_destroyed_beside_its_children)
{
    expect_innocent("--only 'deck_*'", "");
}

TEST(a_list_of_numbers_ends_before_the_arguments_do)
{
    expect_innocent("--only options_count", "");
}

TEST(the_result_of_memcmp_does_not_follow_addresses)
{
    expect_innocent("--test '{ key_order() } || { key_order() }' --only key_order", "");
}

TEST(calls_do_not_meet_in_a_file_whose_path_has_no_name)
{
    fixture_begin();
    fixture_write(
        "notes.h",
        "#define BOTH(n) int notes_save##n(const char *); long notes_load##n(const char *);\n"
        "#define FOUR(n) BOTH(n##0) BOTH(n##1) BOTH(n##2) BOTH(n##3)\n"
        "FOUR(0) FOUR(1) FOUR(2) FOUR(3)\n");
    fixture_write("notes.c", "#include <fcntl.h>\n#include <sys/stat.h>\n#include <unistd.h>\n"
                             "#define BOTH(n) int notes_save##n(const char *p) { int f = open(p, "
                             "O_CREAT | O_WRONLY, 0600); "
                             "write(f, \"a\", 1); return close(f); } "
                             "long notes_load##n(const char *p) { struct stat s; return stat(p, "
                             "&s) ? -1 : s.st_size; }\n"
                             "#define FOUR(n) BOTH(n##0) BOTH(n##1) BOTH(n##2) BOTH(n##3)\n"
                             "FOUR(0) FOUR(1) FOUR(2) FOUR(3)\n");
    EXPECT_EXIT(0, "duet run notes.[hc] --seed 1 -j 1 --tests 1000 --threads 2 --calls 1");
}

TEST(the_harm_of_a_race_is_found_in_calls_that_outlast_a_glance)
{
    fixture_begin();
    fixture_write(
        "book.h",
        "#include <stdlib.h>\nstruct book { long last; };\nstatic __thread char page[8000];\n"
        "static inline struct book *book_new(void) { return calloc(1, 8); }\n"
        "static long written(long n) { for (int i = 0; i < 8000; i++) page[i] = 0; "
        "return n; }\n"
        "#define NEXT(n) static inline long book_next##n(struct book *b) "
        "{ return written(++b->last); }\n"
        "#define FOUR(n) NEXT(n##0) NEXT(n##1) NEXT(n##2) NEXT(n##3)\n"
        "FOUR(0) FOUR(1) FOUR(2) FOUR(3) FOUR(4)\n");
    EXPECT_EXIT(1, "duet run book.h --seed 1 -j 1 --tests 100");
    EXPECT_PART(output(), "No serial order gives these results");
}

TEST(a_bug_in_the_count_of_an_immutable_object_is_one_finding_with_one_id)
{
    fixture_begin();
    fixture_copy("targets/shapes/shared-label");
    EXPECT_EXIT(1, "duet run label.[hc] --seed 5 -j 1 --threads 3 --calls 3 --tests 20000");
    EXPECT_TEXT(fixture_titles(), "use-after-free in label_unref");
    g_autofree char *id = g_strdup(fixture_id(0));
    EXPECT_EXIT(1, "rm -r duet-out && duet run label.[hc] --seed 1 -j 1 --first");
    EXPECT_TEXT(fixture_id(0), id);
}

TEST(a_new_object_in_reused_memory_is_the_same_to_a_callback)
{
    fixture_begin();
    fixture_copy("targets/shapes/reenter-dial");
    EXPECT_EXIT(0,
                "duet run dial.[hc] -DFIXED " QUICK " --test 'd = dial_new(); { dial_free(d) } || "
                "{ d2 = dial_new(); dial_turn(d2, callback0, d2) }'");
}

TEST(an_endless_recursion_is_no_spin_loop)
{
    fixture_begin();
    fixture_write(
        "sink.c",
        "static volatile int v[8];\n"
        "static int sink(void) { return v[0] + v[1] + v[2] + v[3] + v[4] + v[5] + v[6] + v[7] "
        "? 0 : sink() + 1; }\nint main(void) { return sink(); }\n");
    EXPECT_EXIT(1, "duet test sink.c -j 1 --first --executions 2");
    EXPECT_PART(output(), "overflows its stack");
}
