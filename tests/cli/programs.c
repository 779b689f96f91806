/* duet test. */
#include "tests/fixture.h"

#include <string.h>

#define TEST_PROGRAM "duet test program.c -j 1 --seed 1 --executions 20000"

/* `work` runs on a second thread, which is called `thread`, while `main` does `rest`. */
static void write_program(const char *globals, const char *work, const char *rest)
{
    fixture_write(
        "program.c",
        intern_printf("#include <assert.h>\n#include <pthread.h>\n#include <semaphore.h>\n"
                      "#include <stdlib.h>\n#include <string.h>\n#include <time.h>\n"
                      "#include <unistd.h>\n%s\n"
                      "static void *work(void *unused) { %s; return 0; }\n"
                      "int main(int count, char **words) { pthread_t thread;\n"
                      "pthread_create(&thread, 0, work, 0); %s; }\n",
                      globals, work, rest));
}

#define JOIN "; pthread_join(thread, 0);"

static const struct program {
    const char *kind; /* NULL if it is correct */
    const char *globals, *work, *rest;
} programs[] = {
    {"wrong-result", "_Atomic int n;", "n = n + 1", "n = n + 1" JOIN "return n != 2"},
    {NULL, "_Atomic int n;", "n++", "n++" JOIN "return n != 2"},
    {"crash", "", "abort()", "return 0"},
    {NULL, "", "exit(0)", "pause()"},
    {"crash", "void last(void) { abort(); }", "", "atexit(last)"},
    {NULL, "sem_t never;", "sem_wait(&never)", "return 0"},
    {"hang", "sem_t never;", "sem_wait(&never)", "pthread_exit(0)"},
    {NULL, "", "", "pthread_exit(0)"},
    {"use-after-free", "int *_Atomic p; sem_t s; void lend(void) { int x = 1; p = &x; }",
     "sem_wait(&s); *p = 2", "lend(); sem_post(&s)" JOIN},
    {NULL, "int *_Atomic p; sem_t s; int size(void) { int x = 8, *volatile y = &x; return *y; }",
     "sem_wait(&s); memset(p, 0, 32)", "int array[size()]; p = array; sem_post(&s)" JOIN},
    {"uninitialised-read", "_Atomic int *_Atomic p;", "if (p && *p == 7) return p",
     "p = malloc(4); *p = 1" JOIN},
    {NULL, "struct bits { unsigned a : 1, b : 1; } copy;", "",
     "struct bits *p = malloc(4); copy = *p; p->a = 1" JOIN "return !p->a"},
    {"uninitialised-read", "int *_Atomic p; sem_t s;", "sem_wait(&s); if (*p == 7) return p",
     "int x; p = &x; sem_post(&s)" JOIN},
    {"uninitialised-read",
     "int get(int *p) { return *p == 7; } int f(void) { int x; return get(&x); }", "", "f()" JOIN},
    {"uninitialised-read",
     "void set(int *p) { *p = 1; } int f(int sets) { int x; if (sets) set(&x); return x == 7; }",
     "", "f(1); f(0)" JOIN},
    {NULL,
     "int f(unsigned char c) { unsigned x = 0xbebebebe, *volatile p = &x; unsigned char *volatile "
     "q = &c; return *p == *q; }",
     "", JOIN "return f(0xbe)"},
    {NULL, "_Atomic int never;", "while (!never) continue", "return 0"},
    {NULL,
     "int *_Atomic p; int data; int load(int *at) { int n; __asm__ volatile(\"movl %1, %0\" : "
     "\"=r\"(n) : \"m\"(*at)); return n; }",
     "while (!p) continue; data = 1; __atomic_store_n(p, 1, __ATOMIC_RELEASE)",
     "int go = 0; p = &go; while (!load(&go)) continue; assert(data)" JOIN},
    {"lock-misuse", "pthread_barrier_t b;", "pthread_barrier_wait(&b)", JOIN},
    {NULL, "sem_t s;", "sem_post(&s)",
     "struct timespec t = {time(0) + 5}; assert(malloc(1) && !sem_timedwait(&s, &t))" JOIN},
    {"crash", "sem_t s; void duet_allow_timeouts(void);", "sem_post(&s)",
     "duet_allow_timeouts(); struct timespec t = {time(0) + 5}; assert(!sem_timedwait(&s, &t))"},
    {"wrong-result", "#include <CUnit/Basic.h>", "", "CU_initialize_registry(); CU_ASSERT(!count)"},
};

TEST(programs_get_their_known_answers)
{
    for (const struct program *program = programs; program < programs + G_N_ELEMENTS(programs);
         program++) {
        fixture_begin();
        write_program(program->globals, program->work, program->rest);
        int status = shell("CC=%s " TEST_PROGRAM, (program - programs) % 3 == 2 ? "clang" : "gcc");
        EXPECT(program->kind ? status == 1 && g_str_has_prefix(fixture_titles(), program->kind)
                             : status == 0 && strstr(output(), "in full"),
               "%s || %s: exit %d\n%s", program->work, program->rest, status, output());
    }
}

TEST(a_program_reads_the_files_of_the_working_directory_and_changes_none)
{
    fixture_begin();
    write_program("", "", JOIN "assert(!access(\"program.c\", R_OK) && !unlink(\"program.c\"))");
    EXPECT_EXIT(0, TEST_PROGRAM " && test -f program.c");
}

TEST(a_main_that_returns_nothing_has_no_exit_status)
{
    fixture_begin();
    fixture_write("program.c",
                  "static int three(void) { return 3; }\nvoid\nmain(void) { three(); }\n");
    EXPECT_EXIT(0, TEST_PROGRAM);
    EXPECT_EXIT(1, "sed -i 's/three();/exit(three());/' program.c && " TEST_PROGRAM
                   " -- -include stdlib.h");
}

TEST(a_program_may_have_flags_that_are_only_for_cxx)
{
    fixture_begin();
    fixture_write("program.cc", "std::atomic<int> n;\nint main() { return n; }\n");
    EXPECT_EXIT(0, "duet test program.cc -j 1 -- -include atomic");
}

TEST(a_program_can_be_made_to_wait_for_its_threads)
{
    fixture_begin();
    write_program("_Atomic int go;", "while (!go) continue", "go = count > 1");
    EXPECT_EXIT(0, TEST_PROGRAM " --wait-for-threads --arg go");
    EXPECT_EXIT(1, TEST_PROGRAM " --wait-for-threads");
    EXPECT_PART(output(), "program.c:9");
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
}

TEST(a_finding_of_a_program_replays_and_takes_a_verdict)
{
    fixture_begin();
    write_program("_Atomic int n;", "n = n + 1",
                  "n = n + 1" JOIN
                  "write(1, \"said\", 4); assert(n == 2 || strcmp(words[1], \"a \\\"b\"))");
    EXPECT_EXIT(0, TEST_PROGRAM " --arg other");
    EXPECT_EXIT(1, TEST_PROGRAM " --arg 'a \"b'");
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
    EXPECT_PART(output(), "> said");
    EXPECT_EXIT(0, "duet mark %s expected --why known", fixture_id(0));
    EXPECT_EXIT(0, TEST_PROGRAM " --arg 'a \"b'");
}

TEST(a_verdict_on_one_check_does_not_cover_another)
{
    fixture_begin();
    write_program("", "", JOIN "assert(count > 1); assert(count > 2)");
    EXPECT_EXIT(1, TEST_PROGRAM);
    EXPECT_EXIT(0, "duet mark %s expected --why known", fixture_id(0));
    EXPECT_EXIT(1, TEST_PROGRAM " --arg one");
}

TEST(programs_and_libraries_share_a_file_of_verdicts)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    EXPECT_EXIT(1, "duet run ringq.h ringq.c --first " QUICK);
    EXPECT_EXIT(0, "duet mark %s bug --why known", fixture_id(0));
    write_program("", "", JOIN "assert(count > 1)");
    EXPECT_EXIT(1, TEST_PROGRAM);
    EXPECT_EXIT(0, "duet mark %s expected --why known", fixture_id(0));
    EXPECT_EXIT(0, TEST_PROGRAM);
    EXPECT_EXIT(0, "duet run ringq.h ringq.c -DFIXED --seed 1 -j 1 --tests 200");
}

TEST(a_program_that_is_not_explored_to_its_end_is_no_pass)
{
    fixture_begin();
    write_program("_Atomic int n;", "for (int i = 0; i < 20; i++) n++",
                  "for (int i = 0; i < 20; i++) n++" JOIN);
    EXPECT_EXIT(3, TEST_PROGRAM);
    EXPECT_EXIT(0, TEST_PROGRAM " --scheduler random");
}

TEST(a_program_needs_one_main)
{
    fixture_begin();
    fixture_write("none.c", "int other;\n");
    fixture_write("second.c", "int main(void) { return 0; }\n");
    write_program("", "", "");
    EXPECT_EXIT(2, "duet test none.c");
    EXPECT_PART(output(), "defines no main");
    EXPECT_EXIT(2, "duet test program.c second.c");
    EXPECT_PART(output(), "one program at a time");
}
