/* duet verify accepts what it has proven, and nothing else. */
#include "tests/fixture.h"

#include <string.h>

#define BUDGET "--seed 1 -j 1 --tests 200"

/* The update is lost only after a login that no search guesses. */
static void begin_with_hidden_bug(void)
{
    fixture_begin();
    fixture_write("pin.h", "#include <stdatomic.h>\nstatic atomic_int entered, last;\n"
                           "static inline void login(int key)\n{\n"
                           "    if ((unsigned)key * 2654435761u == 1000003 * 2654435761u)\n"
                           "        entered = 1;\n}\n"
                           "static inline int next(void)\n{\n#ifndef FIXED\n"
                           "    if (entered) { int n = last + 1; last = n; return n; }\n#endif\n"
                           "    return ++last;\n}\n");
    EXPECT_EXIT(0, "mkdir old && cp pin.h old");
}

static void expect_verify(int status, const char *words)
{
    EXPECT_EXIT(status, "duet verify pin.h --before old " BUDGET);
    EXPECT_PART(output(), words);
}

TEST(verify_tries_the_tests_of_the_last_run_and_of_verdicts)
{
    begin_with_hidden_bug();
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' pin.h");
    expect_verify(1, "the old code showed no failure");
    EXPECT_EXIT(1, "cp old/pin.h . && duet run pin.h --test "
                   "'login(1000003); { next() } || { next() }'");
    for (unsigned by_verdict = 0; by_verdict < 2; by_verdict++) {
        if (by_verdict)
            EXPECT_EXIT(0, "duet mark %s bug --why so && rm duet-out/*.*", fixture_id(0));
        EXPECT_EXIT(0, "cp old/pin.h . && echo '/* No change. */' >>pin.h");
        expect_verify(1, "still there");
        EXPECT_EXIT(0, "sed -i '1i #define FIXED' pin.h");
        expect_verify(0, "The patch is accepted");
    }
}

TEST(verify_rejects_a_patch_that_removes_nothing_or_leaves_a_gap)
{
    begin_with_hidden_bug();
    EXPECT_EXIT(1, "duet run pin.h --test 'login(1000003); { next() } || { next() }'");
    EXPECT_EXIT(0, "duet mark %s expected --why so", fixture_id(0));
    expect_verify(1, "it removes no finding");
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' pin.h; echo 'int undefined(void);' >>pin.h");
    expect_verify(1, "the check of the new code has gaps");
    fixture_write("duet.json", "{\"accept\": {\"not-raced\": [\"undefined\"]}}");
    expect_verify(0, "The patch is accepted");
}

TEST(verify_judges_the_patch_and_not_the_library)
{
    fixture_begin();
    fixture_write("two.h", "#include <stdlib.h>\nstatic _Atomic int a, b;\nint undefined(void);\n"
                           "static inline int next_a(void) { int n = a + 1; a = n; return n; }\n"
                           "static inline int next_b(void) { int n = b + 1; b = n; return n; }\n");
    EXPECT_EXIT(
        0, "mkdir old && cp two.h old && sed -i 's/int n = a + 1; a = n;/int n = ++a;/' two.h && "
           "duet verify two.h --before old " BUDGET);
    EXPECT_PART(output(), "still there");
    EXPECT_EXIT(1, "sed -i 's/b = n;/b = n; if (b != n) abort();/' two.h && "
                   "duet verify two.h --before old " BUDGET);
    EXPECT_PART(output(), "new or worse");
}

/* In the old code, the third `enter` keeps the lock, so no test gets to the bug in `next`. */
TEST(verify_accepts_a_patch_that_unmasks_an_older_bug_but_not_one_that_adds_it)
{
    fixture_begin();
    fixture_write("door.h", "int enter(void);\nint next(void);\n");
    fixture_write("door.c",
                  "#include <pthread.h>\nstatic pthread_mutex_t m;\nstatic _Atomic int in, last;\n"
                  "int enter(void)\n{\n#ifdef FIXED\n    return ++in;\n#endif\n    int n = in + "
                  "1;\n    in = n;\n"
                  "    if (n == 3)\n        pthread_mutex_lock(&m);\n    return n;\n}\n"
                  "int next(void)\n{\n    pthread_mutex_lock(&m);\n    pthread_mutex_unlock(&m);\n"
                  "    return in < 3 ? 0 : (last = last + 1);\n}\n");
    EXPECT_EXIT(0, "mkdir old && cp door.[hc] old && sed -i '1i #define FIXED' door.c && "
                   "duet verify door.h door.c --before old " BUDGET);
    EXPECT_PART(output(), "unmasked");
    EXPECT_EXIT(1, "sed -i 's/last = last + 1/++last/' old/door.c && "
                   "duet verify door.h door.c --before old " BUDGET);
    EXPECT_PART(output(), "new or worse");
}

TEST(accepted_gaps_prove_no_patch)
{
    fixture_begin();
    fixture_copy("tests/subjects/gaps");
    fixture_write("duet.json", "{\"accept\": {\"not-raced\": [\"*\"], \"unchecked\": [\"*\"], "
                               "\"worker-died\": [\"*\"]}}");
    EXPECT_EXIT(1, "mkdir old && cp tickets.h old && "
                   "sed -i '1i #define DIES\\n#define ONLY_IN_A_RACE' tickets.h && "
                   "duet verify tickets.h --before old " BUDGET);
    EXPECT_PART(output(), "a finding of the old code is not proven gone");
}

TEST(addresses_and_distances_are_no_sequential_difference)
{
    fixture_begin();
    fixture_copy("tests/subjects/gaps");
    EXPECT_EXIT(0, "mkdir old && cp badge.h old && sed -i '1i #define FIXED' badge.h && "
                   "duet verify badge.h --before old " BUDGET);
    EXPECT_PART(output(), "the results of badge_distance follow addresses");
    CU_ASSERT(!strstr(output(), "of badge_swipe follow"));
    EXPECT_EXIT(1, "sed -i 's/return ++b->swipes/return b->swipes++/' badge.h && "
                   "duet verify badge.h --before old " BUDGET);
    EXPECT_PART(output(), "changed ");
}

TEST(a_reference_may_have_structs_of_other_sizes)
{
    fixture_begin();
    fixture_write("box.h", "typedef struct box box;\nbox *box_new(void);\nvoid box_free(box *b);\n"
                           "int box_next(box *b);\n");
    fixture_write("box.c", "#include \"box.h\"\n#include <stdlib.h>\n"
                           "struct box { _Atomic int n; char spare[8]; };\n"
                           "box *box_new(void) { return calloc(1, sizeof(box)); }\n"
                           "void box_free(box *b) { free(b); }\n"
                           "int box_next(box *b) { return ++b->n; }\n");
    EXPECT_EXIT(0, "sed 's/spare.8/spare[56/' box.c >simple.c && "
                   "duet run box.h box.c --reference simple.c " BUDGET);
}

TEST(verify_takes_compile_commands)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(0, "mkdir old && cp ringq.[hc] old && printf '[{\"directory\": \"%%s\", \"file\": "
                   "\"ringq.c\", \"command\": \"cc -c ringq.c\"}]' \"$PWD\" >commands.json");
    EXPECT_EXIT(1, "duet verify ringq.h --compile-commands commands.json --before old " QUICK);
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' ringq.c && "
                   "duet verify ringq.h --compile-commands commands.json --before old " QUICK);
}

#ifndef __SANITIZE_ADDRESS__ /* its shadow memory alone is larger */
TEST(verify_fits_four_gigabytes_of_address_space)
{
    fixture_begin();
    fixture_copy("tests/subjects/gaps");
    EXPECT_EXIT(0, "mkdir old && cp tickets.h old && sed -i '1i #define FIXED' tickets.h && "
                   "ulimit -v 4000000 && duet verify tickets.h --before old " BUDGET);
}
#endif
