/* Subjects that need more than libc and the compiler's hooks: annotations, single instructions,
 * OpenMP and C++. */
#include "tests/compile/subject.h"

static void check_annotations(void)
{
    EXPECT_EXIT(0, RUN "serial.h annotated.c -DLOCKED");
    EXPECT_LOST_UPDATE(RUN "serial.h annotated.c");
}

TEST(annotations_load_and_hide_nothing)
{
    subject_with_each_compiler(check_annotations);
}

static void check_instructions(void)
{
    static const char *const forms[] = {"ADD", "EXCHANGE", "BIT"};
    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        EXPECT_EXIT(0, RUN "serial.h instruction.c -D%s -DLOCKED", forms[i]);
        EXPECT_LOST_UPDATE(RUN "serial.h instruction.c -D%s", forms[i]);
    }
}

TEST(an_unlocked_instruction_in_inline_assembly_is_split)
{
    subject_with_each_compiler(check_instructions);
}

TEST(an_unlocked_instruction_in_prebuilt_code_is_split)
{
    subject_begin();
    EXPECT_EXIT(0, "cc -O2 -shared -fPIC -DLOCKED instruction.c -o libs.so && " RUN
                   "serial.h libs.so");
    EXPECT_LOST_UPDATE("cc -O2 -shared -fPIC instruction.c -o libs.so && " RUN "serial.h libs.so");
}

TEST(races_in_prebuilt_code_hide_none_in_the_sources)
{
    subject_begin();
    fixture_write("marks.c",
                  "static volatile int marks[32];\n"
                  "#define FOUR(i) marks[i] = marks[i + 1] = marks[i + 2] = marks[i + 3] = 1\n"
                  "void mark_all(void) { FOUR(0); FOUR(4); FOUR(8); FOUR(12); FOUR(16); "
                  "FOUR(20); FOUR(24); FOUR(28); }\n");
    fixture_write("visit.h", "void mark_all(void);\nint seen;\n"
                             "static inline void visit(void) { mark_all(); seen = 1; }\n");
    EXPECT_EXIT(1, "cc -O1 -shared -fPIC marks.c -o libm1.so && duet run visit.h libm1.so "
                   "--seed 1 -j 1 --executions 200 --test '{ visit() } || { visit() }'");
    EXPECT_TEXT(fixture_titles(), "data-race in visit");
}

static void check_openmp(void)
{
    static const char *const constructs[] = {"ATOMIC", "CRITICAL", "NAMED", "LOCK", "NEST_LOCK"};
    for (size_t i = 0; i < G_N_ELEMENTS(constructs); i++)
        EXPECT_EXIT(0, RUN "serial.h openmp.c -D%s -- -fopenmp", constructs[i]);
    EXPECT_LOST_UPDATE(RUN "serial.h openmp.c -DTWO_NAMES -- -fopenmp");
    WRITE_COMMANDS("cc -O2 -fopenmp -DCRITICAL -c openmp.c");
    EXPECT_EXIT(0, RUN "serial.h " COMMANDS);
    WRITE_COMMANDS("cc -O2 -DCRITICAL -c openmp.c");
    EXPECT_LOST_UPDATE(RUN "serial.h " COMMANDS);
}

TEST(openmp_synchronises_only_under_its_flag)
{
    subject_with_each_compiler(check_openmp);
}

TEST(a_team_of_threads_is_explored_under_gcc_and_is_no_pass_under_clang)
{
    subject_begin();
    EXPECT_EXIT(0, "CC=gcc duet run --seed 1 -j 1 --tests 3 --executions 3000 serial.h openmp.c "
                   "-DTEAM -- -fopenmp");
    EXPECT_EXIT(1, "CC=gcc duet run --seed 1 -j 1 --tests 3 --executions 3000 serial.h openmp.c "
                   "-DRACY_TEAM -- -fopenmp");
    EXPECT_EXIT(3, "CC=clang " RUN "serial.h openmp.c -DTEAM --out clang -- -fopenmp");
    EXPECT_PART(output(), "__kmpc_fork_call");
}

static void check_cxx_library(void)
{
    EXPECT_EXIT(0, "duet run --seed 1 -j 1 --tests 200 shelf.h shelf.cpp -DFIXED");
    EXPECT_EXIT(1, "duet run --seed 1 -j 1 --tests 200 shelf.h shelf.cpp");
    EXPECT_TEXT(fixture_titles(), "use-after-free in shelf::take");
}

TEST(the_reproducer_of_a_cxx_finding_builds_and_fails)
{
    subject_begin();
    EXPECT_EXIT(1, "duet run --seed 1 -j 1 --tests 200 shelf.h shelf.cpp");
    const char *id = fixture_id(0);
    EXPECT(fixture_reproduce(id, "cc") == 1, "%s", output());
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' shelf.cpp");
    EXPECT(fixture_reproduce(id, "cc") == 0, "%s", output());
}

TEST(a_cxx_library_is_tested_through_its_c_header)
{
    subject_with_each_compiler(check_cxx_library);
}

TEST(the_cxx_runtime_raises_no_false_alarm)
{
    static const char *const features[] = {"STATIC_THROWS", "CALL_ONCE", "RETHROW",
                                           "THREAD",        "FUTURE",    "SHARED"};
    subject_begin();
    for (size_t i = 0; i < G_N_ELEMENTS(features); i++)
        EXPECT_EXIT(0, "duet run --seed 1 -j 1 --tests 4 serial.h language.cpp -D%s", features[i]);
    EXPECT_LOST_UPDATE(RUN "serial.h language.cpp -DUNGUARDED");
}

TEST(an_exception_that_leaves_the_api_is_a_crash)
{
    subject_begin();
    fixture_write("throws.cpp",
                  "#include \"serial.h\"\n#include <atomic>\nstatic std::atomic<int> inside;\nlong "
                  "serial_next(void) { if (inside++) throw 1; return --inside, 0; }\n");
    EXPECT_EXIT(1, RUN "serial.h throws.cpp");
    EXPECT_PART(output(), "throws an exception that nothing catches");
}

TEST(a_weak_reference_to_an_annotation_is_null)
{
    subject_begin();
    fixture_write("settings.h", "void __tsan_acquire(void *) __attribute__((weak));\n#define "
                                "LOCKED (__tsan_acquire != 0)\n");
    EXPECT_LOST_UPDATE(RUN "serial.h serial.c -DHAVE_SETTINGS -I.");
}

TEST(a_prebuilt_cxx_library_may_throw_and_catch)
{
    subject_begin();
    EXPECT_EXIT(0, "cc -c -O2 -fPIC -DFIXED shelf.cpp && ar rc libs.a shelf.o && duet run --seed 1 "
                   "-j 1 --tests 200 shelf.h libs.a -lstdc++");
    EXPECT_EXIT(1, "cc -c -O2 -fPIC shelf.cpp && ar rc libs.a shelf.o && duet run --seed 1 -j 1 "
                   "--tests 200 shelf.h libs.a -lstdc++");
    EXPECT_TEXT(fixture_titles(), "use-after-free in shelf::take");
}
