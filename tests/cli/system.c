/* libc and the operating system, as subjects see them. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run --seed 1 -j 1 "

static void expect_kind(const char *kind, const char *subject)
{
    EXPECT_EXIT(0, "grep -q '\"%s\"' duet-out/report.json || { echo '%s'; exit 1; }", kind,
                subject);
}

static void begin_with(const char *name)
{
    fixture_begin();
    fixture_copy(intern_printf("tests/subjects/system/%s", name));
}

TEST(libc_and_the_kernel_keep_to_their_manuals)
{
    begin_with("manual");
    EXPECT_EXIT(0, "cc -DNATIVE -pthread manual.c -o native && ./native");
    EXPECT_EXIT(0, "for call in $(grep -o '[a-z_]*(void)' manual.h | sed s/void//); do "
                   "echo $call; " RUN "manual.h manual.c --test \"{ $call } || { $call }\" "
                   "--scheduler random --executions 150 || exit; done");
}

TEST(bugs_behind_libc_are_found)
{
    static const struct {
        const char *subject, *options, *kind;
    } cases[] = {
        {"blocking-wait", "--tests 50", "wrong-result"},
        {"cleanup-exceptions", "--tests 30", "wrong-result"},
        {"cleanup-exceptions", "--tests 30 -- -fexceptions", "wrong-result"},
        {"probe-syscall", "--tests 50", "wrong-result"},
        {"robust", "--tests 30", "wrong-result"},
        {"rwlock-writer", "--tests 200 -DKIND=PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP",
         "deadlock"},
        {"snprintf-reads", "--tests 200 '-DUSE=snprintf(out, 9, \"%s\", name)'", "use-after-free"},
        {"snprintf-reads", "--tests 200 '-DUSE=write(2, name, 1)'", "use-after-free"},
        {"unseen-writes", "--tests 50 '-DUSE=gmtime_r(&(time_t){5}, &b->date)'", "data-race"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        begin_with(cases[i].subject);
        EXPECT_EXIT(1, RUN "*.[hc] %s", cases[i].options);
        expect_kind(cases[i].kind, cases[i].subject);
    }
    begin_with("fortify");
    EXPECT_EXIT(1, "gcc -O2 -D_FORTIFY_SOURCE=2 -shared -fPIC box.c -o libbox.so && " RUN
                   "box.h libbox.so --tests 300");
    expect_kind("wrong-result", "fortify");
}

TEST(correct_uses_of_libc_stay_clean)
{
    static const char *const cases[][2] = {
        {"cleanup-exceptions", "-DFIXED -- -fexceptions"},
        {"libc-heap", "'-DALLOCATE=realpath(\"/\", NULL)'"},
        {"memstream", ""},
        {"raw-gettid", ""},
        {"robust", "-DFIXED"},
        {"rwlock-writer", "-DKIND=PTHREAD_RWLOCK_PREFER_READER_NP"},
        {"thread-pointer", ""},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        begin_with(cases[i][0]);
        EXPECT_EXIT(0, RUN "*.[hc] --tests 30 %s", cases[i][1]);
    }
}

TEST(output_may_get_a_buffer)
{
    fixture_begin();
    fixture_write("log.h",
                  "#include <stdio.h>\nstatic char buffer[8];\n"
                  "__attribute__((constructor)) static void start(void) {\n"
                  "  setvbuf(stdout, buffer, _IOFBF, sizeof buffer);\n}\n"
                  "static inline int say(void) { return printf(\"%s %d\", \"one\", 2); }\n");
    EXPECT_EXIT(0, RUN "log.h --only say --tests 30");
}

TEST(a_library_that_the_worker_uses_is_the_subjects_own)
{
    fixture_begin();
    fixture_write("filter.h",
                  "#include <seccomp.h>\nstatic inline int filter_once(void) {\n"
                  "  char *name = seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, 0);\n"
                  "  return name ? ++name[0] : 's';\n}\n");
    EXPECT_EXIT(0, RUN "filter.h -lseccomp --tests 10");
    EXPECT_EXIT(3,
                "sed -i 's/++name.0./name[99]/' filter.h && " RUN "filter.h -lseccomp --tests 10");
    EXPECT_PART(output(), "outside any heap block");
}

TEST(a_system_call_with_no_model_is_named)
{
    fixture_begin();
    fixture_write("watch.h", "#include <assert.h>\n#include <sys/inotify.h>\n"
                             "static inline int probe(void) { return inotify_init1(0); }\n"
                             "static inline void need(void) { assert(inotify_init1(0) >= 0); }\n");
    EXPECT_EXIT(3, RUN "watch.h --tests 10");
    EXPECT_PART(json_text(fixture_function("probe"), "note"), "system call inotify_init1");
    EXPECT_PART(output(), "gap (not-raced): need");
}

TEST(system_cases)
{
    g_autoptr(cJSON) cases = fixture_cases();
    const cJSON *answer;
    unsigned count = 0;
    cJSON_ArrayForEach (answer, cases) {
        if (!g_str_equal(json_text(answer, "tier"), "system"))
            continue;
        const cJSON *bug = cJSON_GetObjectItem(answer, "bugs")->child;
        fixture_begin();
        fixture_copy_target(answer->string);
        EXPECT_EXIT(1, RUN "*.[hc] --first --tests 100000");
        EXPECT_PART(output(), cJSON_GetObjectItem(bug, "culprits")->child->valuestring);
        expect_kind(cJSON_GetObjectItem(bug, "kinds")->child->valuestring, answer->string);
        EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
        EXPECT(fixture_reproduce(fixture_id(0), "gcc") == 1, "%s", output());
        EXPECT(fixture_reproduce(fixture_id(0), "gcc -DFIXED") == 0, "%s", output());
        EXPECT_EXIT(0, "duet run *.[hc] -DFIXED " QUICK " --executions 20000");
        count++;
    }
    CU_ASSERT(count >= 2);
}

/* A page that was not restored would show as a sum that no serial order gives. */
TEST(a_large_block_is_restored_whether_few_or_many_pages_are_written)
{
    fixture_begin();
    fixture_write("wall.h",
                  "#include <assert.h>\n#include <pthread.h>\n#include <stdlib.h>\n"
                  "static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
                  "static int (*pages)[1024], coats, dabs;\n"
                  "static inline int paint(void) {\n"
                  "    pthread_mutex_lock(&lock);\n"
                  "    pages = pages ? pages : calloc(100, sizeof *pages);\n"
                  "    for (int i = 0; pages && i < 100; i++) assert(pages[i][0]++ == coats);\n"
                  "    int seen = pages ? ++coats : -1;\n"
                  "    pthread_mutex_unlock(&lock);\n"
                  "    return seen;\n}\n"
                  "static inline int dab(void) {\n"
                  "    pthread_mutex_lock(&lock);\n"
                  "    int seen = pages ? pages[7][1]++ - dabs++ : 0;\n"
                  "    pthread_mutex_unlock(&lock);\n"
                  "    assert(!seen);\n    return seen;\n}\n");
    EXPECT_EXIT(0, RUN "wall.h --tests 60");
    EXPECT_PART(output(), "3 explored in full");
    EXPECT_EXIT(0, "! grep -i assert duet-out/report.json");
}

TEST(each_thread_has_a_resolver_of_its_own)
{
    fixture_begin();
    fixture_write("hosts.h", "#include <netdb.h>\n#include <stddef.h>\n"
                             "static inline void look_up(void) {\n    struct addrinfo *list;\n"
                             "    if (!getaddrinfo(\"localhost\", NULL, NULL, &list))\n"
                             "        freeaddrinfo(list);\n}\n");
    EXPECT_EXIT(0, RUN "hosts.h --tests 2");
}

TEST(a_call_that_polls_for_a_stuck_thread_hangs)
{
    begin_with("poll-handshake");
    EXPECT_EXIT(1, RUN "pause.h --only pause_once --tests 2");
    expect_kind("hang", "poll-handshake");
    EXPECT_EXIT(0, RUN "pause.h --only pause_once --tests 2 -DFIXED --out fixed");
}

TEST(a_call_may_give_up_on_a_file_lock)
{
    fixture_begin();
    fixture_write("store.h",
                  "#include <sqlite3.h>\n#include <stddef.h>\n"
                  "static inline sqlite3 *store_open(void) {\n  sqlite3 *db;\n"
                  "  sqlite3_open(\"store.db\", &db);\n"
                  "  sqlite3_exec(db, \"create table if not exists t(x)\", NULL, NULL, NULL);\n"
                  "  return db;\n}\nstatic inline int store_add(sqlite3 *db) {\n"
                  "  return sqlite3_exec(db, \"insert into t values(1)\", NULL, NULL, NULL);\n}\n");
    EXPECT_EXIT(0, RUN
                "store.h --pkg sqlite3 --only 'store_*' --scheduler random --executions 20 --test "
                "'a = store_open(); b = store_open(); { store_add(a) } || { store_add(b) }' && "
                "grep -qE 'unreached-fault|gave-up' duet-out/report.json");
}

TEST(a_file_can_be_mapped_under_a_limit_on_addresses)
{
    begin_with("manual");
    EXPECT_EXIT(0, "ulimit -v 4000000; " RUN "manual.h manual.c --scheduler random --executions 20 "
                   "--test '{ map_a_file() } || { map_a_file() }'");
}
