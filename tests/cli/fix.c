/* duet fix. */
#include "tests/fixture.h"

#include <string.h>

#define BUDGET "--seed 1 -j 1 --tests 300 --executions 20000"

/* The patch must apply, have the given text, and leave a search with another seed clean. */
static void expect_patch(const char *text)
{
    EXPECT_EXIT(1, "duet run *.[hc] --first " QUICK);
    EXPECT_EXIT(0,
                "cksum *.[hc] >sums && duet fix %s " BUDGET
                " >patch && cksum *.[hc] | cmp - sums && cat patch",
                fixture_id(0));
    EXPECT_PART(output(), text);
    EXPECT_EXIT(0, "patch --binary -p1 <patch && duet run *.[hc] --seed 2 -j 1 --tests 1000 "
                   "--executions 50000");
}

TEST(each_kind_of_repair_is_proven_on_a_target)
{
    static const char *const repairs[][2] = {
        {"ring-queue", "+    if (ringq_size_locked(queue) == 0) {"},
        {"histogram", "+    pthread_mutex_lock(&hist->lock);"},
        {"enum-option", "-    leave(hall);"},
        {"gate", "+    while (gate->passes <= 0)"},
        {"quorum-latch", "pthread_cond_broadcast(&latch->decided);"},
        {"bank", "&from->lock < &to->lock ? &from->lock : &to->lock"},
        {"seq-position", "acquire"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(repairs); i++) {
        fixture_begin();
        fixture_copy_target(repairs[i][0]);
        expect_patch(repairs[i][1]);
    }
}

TEST(a_patch_has_the_style_and_the_wrappers_of_its_file)
{
    fixture_begin();
    fixture_write("the till.h", "int pay(int cents);\n");
    fixture_write("the till.c",
                  "\xef\xbb\xbf#include <pthread.h>\r\n#define ENTER(m) pthread_mutex_lock(m)\r\n"
                  "#define LEAVE(m) do { pthread_mutex_unlock(m); } while (0)\r\n"
                  "static pthread_mutex_t guard;\r\nstatic unsigned total;\r\n"
                  "int pay(int cents)\r\n{\r\n\tif "
                  "(!cents)\r\n\t{\r\n\t\tENTER(&guard);\r\n\t\tLEAVE(&guard);\r\n\t}\r\n"
                  "\tENTER(&guard);\r\n\tif (cents == 1)\r\n\t\treturn -1;\r\n"
                  "\ttotal += cents;\r\n\tLEAVE(&guard);\r\n\treturn 0;\r\n}\r\n");
    expect_patch("+\t{\r\n+\t\tLEAVE(&guard);\r\n \t\treturn -1;\r\n+\t}\r\n");
}

TEST(a_patch_takes_the_lock_as_another_file_does)
{
    fixture_begin();
    fixture_write("pair.h", "void bump(void);\nint gap(void);\n");
    fixture_write("own.inc", "extern int a, b;\nvoid enter(void), leave(void);\n");
    fixture_write("bump.c",
                  "#include <pthread.h>\nint a, b;\nstatic pthread_mutex_t m;\n"
                  "void enter(void) { pthread_mutex_lock(&m); }\nvoid leave(void) { "
                  "pthread_mutex_unlock(&m); }\n"
                  "void bump(void)\n{\n    enter();\n    a++;\n    b++;\n    leave();\n}\n");
    fixture_write(
        "gap.c",
        "#include \"own.inc\"\nint gap(void)\n{\n    int n = a;\n    n -= b;\n    return n;\n}\n");
    expect_patch("+    enter();\n     int n = a;\n     n -= b;\n+    leave();\n");
}

TEST(a_patch_takes_no_lock_before_the_check_for_null)
{
    fixture_begin();
    fixture_write("jar.h", "typedef struct jar jar;\njar *jar_new(void);\nvoid jar_add(jar *j);\n"
                           "int jar_take(jar *j);\n");
    fixture_write("jar.c", "#include \"jar.h\"\n#include <pthread.h>\n#include <stdlib.h>\n"
                           "struct jar { pthread_mutex_t m; int n; };\n"
                           "jar *jar_new(void) { return calloc(1, sizeof(jar)); }\n"
                           "void jar_add(jar *j)\n{\n    pthread_mutex_lock(&j->m);\n    j->n++;\n"
                           "    pthread_mutex_unlock(&j->m);\n}\n"
                           "int jar_take(jar *j)\n{\n    if (!j || !j->n)\n        return -1;\n"
                           "    pthread_mutex_lock(&j->m);\n    int n = --j->n;\n"
                           "    pthread_mutex_unlock(&j->m);\n    return n;\n}\n");
    expect_patch("+    if (!j)\n");
}

TEST(a_patch_knows_locks_whose_results_are_checked)
{
    static const char *const locks[] = {
        "if (pthread_mutex_lock(&m) != 0)\n        return -2;",
        "error = pthread_mutex_lock(&m);\n    if (error)\n        return -2;"};
    for (size_t i = 0; i < G_N_ELEMENTS(locks); i++) {
        fixture_begin();
        fixture_write("next.h", "int next(void);\n");
        fixture_write(
            "next.c",
            intern_printf("#include <pthread.h>\nstatic pthread_mutex_t m;\nstatic int last;\n"
                          "int next(void)\n{\n    int error, n;\n    %1$s\n    n = last + 1;\n"
                          "    pthread_mutex_unlock(&m);\n    %1$s\n    last = n;\n"
                          "    pthread_mutex_unlock(&m);\n    return n;\n}\n",
                          locks[i]));
        expect_patch("-        return -2;\n     last = n;\n");
    }
}

/* Only the call that also meets the bug in next_b shows the result of next_a. */
TEST(a_patch_is_found_although_the_test_meets_another_bug_too)
{
    fixture_begin();
    fixture_write("two.h", "void count(void);\nint next(void);\n");
    fixture_write("two.c", "static int a, b;\nstatic int next_a(void)\n{\n    return ++a;\n}\n"
                           "static void next_b(void)\n{\n    ++b;\n}\n"
                           "void count(void) { next_a(); }\n"
                           "int next(void) { int n = next_a(); next_b(); return n; }\n");
    EXPECT_EXIT(1, "duet run two.[hc] " BUDGET);
    EXPECT_EXIT(0, "duet fix $(duet list | grep next_a | cut -c 1-6) " BUDGET);
    EXPECT_PART(output(), "__atomic_add_fetch(&a");
}

TEST(a_recursive_lock_is_released_in_the_callee_that_keeps_it)
{
    fixture_begin();
    fixture_write("add.h", "int add(int n);\n");
    fixture_write("add.c",
                  "#define _GNU_SOURCE\n#include <pthread.h>\n"
                  "static pthread_mutex_t m = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;\nstatic "
                  "unsigned total;\n"
                  "static int check(int n)\n{\n    pthread_mutex_lock(&m);\n    if (n == 1)\n      "
                  "  return 0;\n"
                  "    pthread_mutex_unlock(&m);\n    return 1;\n}\n"
                  "int add(int n)\n{\n    pthread_mutex_lock(&m);\n    total += check(n);\n"
                  "    pthread_mutex_unlock(&m);\n    return 0;\n}\n");
    expect_patch("+        pthread_mutex_unlock(&m);\n         return 0;");
}

TEST(an_update_becomes_atomic_where_there_is_no_lock)
{
    fixture_begin();
    fixture_write("next.h",
                  "static inline int next(void)\n{\n    static int last;\n    return ++last;\n}\n");
    expect_patch("return __atomic_add_fetch(&last, 1, __ATOMIC_SEQ_CST);");
}

TEST(no_patch_is_printed_unless_it_is_proven)
{
    fixture_begin();
    fixture_write("next.h", "int next(void);\n");
    fixture_write("next.c", "static int last;\nint next(void) { return ++last; }\n");
    EXPECT_EXIT(
        1, "cc -shared -fPIC next.c -o libnext.so && duet run next.h libnext.so --first " QUICK);
    EXPECT_EXIT(1, "duet fix %s " BUDGET " >patch", fixture_id(0));
    EXPECT_PART(output(), "There is no patch");
    EXPECT_EXIT(1, "test -s patch");
}
