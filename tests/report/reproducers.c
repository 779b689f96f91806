/* Generated tests. tests/cli/cases.c runs those of all the targets under `duet test`. */
#include "tests/fixture.h"

#define WARNINGS "-Wall -Werror "

static const char *find(const char *target)
{
    fixture_begin();
    fixture_copy_target(target);
    EXPECT_EXIT(1, "duet run *.[hc] --first " QUICK);
    return fixture_id(0);
}

TEST(a_reproducer_fails_on_real_threads_until_the_fix)
{
    static const char *const cases[][2] = {
        {"ring-queue", "outcome_is_allowed()"},  {"two-switch", "outcome_is_allowed()"},
        {"gate", "outcome_is_allowed()"},        {"oom-vector", " fails"},
        {"libc-rand-r", "outcome_is_allowed()"}, {"kept-lock", "ends with a lock held"},
        {"extra-unlock", "does not hold"},       {"wait-then-free", "heap-use-after-free"}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *id = find(cases[i][0]);
        int status = fixture_stress("preempt", id, WARNINGS);
        EXPECT(status == 1 && strstr(output(), cases[i][1]), "%s: %s", cases[i][0], output());
        status = fixture_stress("preempt", id, WARNINGS "-DFIXED -DROUNDS=5");
        EXPECT(status == 0, "%s: %s", cases[i][0], output());
    }
}

/* Between the two stores, `first` gives 1 and `second` 0. Each answer is right in some order. */
TEST(a_reproducer_checks_the_order_in_real_time)
{
    fixture_begin();
    fixture_write("flags.h", "static _Atomic int a, b;\n#ifdef FIXED\n#define b a\n#endif\n"
                             "static inline void set(void) { a = 1; b = 1; }\n"
                             "static inline int first(void) { return a; }\n"
                             "static inline int second(void) { return b; }\n");
    EXPECT_EXIT(1,
                "duet run flags.h --test '{ set() } || { first() } || { second() }' -j 1 --seed 1");
    const char *id = fixture_id(0);
    EXPECT_EXIT(0, "grep 'ended_. < began_' duet-out/reproducers/test_%s.c", id);
    EXPECT(fixture_reproduce(id, "cc") == 1, "%s", output());
    EXPECT(fixture_reproduce(id, "cc -DFIXED") == 0, "%s", output());
    EXPECT(fixture_stress("preempt", id, WARNINGS) == 1, "%s", output());
}

TEST(a_reproducer_leaves_out_the_bits_that_follow_rand)
{
    const char *id = find("rand-ticket");
    EXPECT(fixture_stress("test", id, WARNINGS "-std=c99 -DFIXED -DROUNDS=10") == 0, "%s",
           output());
}

TEST(a_reproducer_says_what_real_threads_cannot_be_forced_into)
{
    const char *id = find("seq-position");
    EXPECT_EXIT(0, "grep 'takes weak memory' duet-out/reproducers/test_%s.c", id);
}

/* Whether a real core shows the bug in a round is a matter of chance, so this runs only the fix. */
TEST(a_reproducer_starts_threads_in_parallel_for_weak_memory)
{
    const char *id = find("peterson-acqrel");
    EXPECT_EXIT(0, "grep 'THREADS = 2' duet-out/reproducers/preempt_%s.c", id);
    EXPECT(fixture_stress("preempt", id, WARNINGS "-DFIXED -UROUNDS -DROUNDS=5") == 0, "%s",
           output());
}

TEST(a_difference_from_the_reference_has_a_reproducer)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(1,
                "sed 's/CAPACITY = 8/CAPACITY = 9/' ringq.c >simple.c && duet run ringq.h ringq.c "
                "-DFIXED --only 'ringq_push' --reference simple.c " QUICK);
    const char *id = fixture_id(0);
    EXPECT(fixture_reproduce(id, "cc") == 1, "%s", output());
    EXPECT(fixture_stress("test", id, WARNINGS) == 1, "%s", output());
    EXPECT_EXIT(0, "cp simple.c ringq.c");
    EXPECT(fixture_reproduce(id, "cc") == 0, "%s", output());
    EXPECT(fixture_stress("test", id, WARNINGS) == 0, "%s", output());
}
