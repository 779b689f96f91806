/* Generated tests. tests/cli/cases.c runs those of all the targets under `duet test`. */
#include "tests/fixture.h"

#define WARNINGS "-Wall -Werror "
#define FORCED WARNINGS "duet-out/reproducers/preempt.c"

static const char *find(const char *target)
{
    fixture_begin();
    fixture_copy_target(target);
    EXPECT_EXIT(1, "duet run *.[hc] --first " QUICK);
    return fixture_id(0);
}

TEST(a_reproducer_fails_on_real_threads_until_the_fix)
{
    const char *id = find("ring-queue");
    EXPECT(fixture_stress(id, FORCED) == 1, "%s", output());
    EXPECT_PART(output(), "outcome_is_allowed()");
    EXPECT(fixture_stress(id, FORCED " -DFIXED -DROUNDS=30") == 0, "%s", output());
}

TEST(a_reproducer_leaves_out_the_bits_that_follow_rand)
{
    const char *id = find("rand-ticket");
    EXPECT(fixture_stress(id, WARNINGS "-std=c99 -DFIXED -DROUNDS=10") == 0, "%s", output());
}

TEST(a_reproducer_says_what_real_threads_cannot_be_forced_into)
{
    const char *id = find("seq-position");
    EXPECT_EXIT(0, "grep 'takes weak memory' duet-out/reproducers/test_%s.c", id);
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
    EXPECT(fixture_stress(id, WARNINGS) == 1, "%s", output());
    EXPECT_EXIT(0, "cp simple.c ringq.c");
    EXPECT(fixture_reproduce(id, "cc") == 0, "%s", output());
    EXPECT(fixture_stress(id, WARNINGS) == 0, "%s", output());
}
