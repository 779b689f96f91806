/* Bugs that need arrays, or the fields of a struct that the caller owns. */
#include "tests/fixture.h"

#define SEARCH "duet run --seed 1 -j 1 --tests 400 "

static void begin(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/shapes");
}

static void expect_reproducers_to_fail(void)
{
    for (int i = 0; i < cJSON_GetArraySize(fixture_findings()); i++)
        EXPECT(fixture_reproduce(fixture_id(i), "gcc") == 1, "%s", output());
}

TEST(an_array_has_several_objects_strings_or_structs)
{
    begin();
    EXPECT_EXIT(1, SEARCH "batch.h");
    EXPECT_TEXT(fixture_titles(),
                "data-race in batch_names; data-race in batch_tags; data-race in batch_write");
    expect_reproducers_to_fail();
}

TEST(an_array_in_a_test_has_at_most_three_elements)
{
    begin();
    EXPECT_EXIT(0, "duet run batch.h --test '{ batch_names(&\"a\") } || "
                   "{ batch_names({\"a\", \"b\", \"c\"}) }'");
    EXPECT_EXIT(2, "duet run batch.h --test '{ batch_names({\"a\", \"b\", \"c\", \"d\"}) }'");
    EXPECT_PART(output(), "more than the limit of 3 in this array");
}

TEST(a_caller_sets_the_buffers_of_its_stream)
{
    begin();
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"squeezer\"]}");
    EXPECT_EXIT(1, SEARCH "squeeze.h");
    EXPECT_PART(output(), "buffers_of_squeezer(s, ");
    EXPECT_PART(fixture_titles(), "in squeezer_run");
    EXPECT_PART(fixture_titles(), "in pack");
    expect_reproducers_to_fail();
}

TEST(locking_is_turned_on_before_an_object_is_used)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <pthread.h>\n#include <stdlib.h>\nstatic int threaded;\n"
        "struct tin { pthread_mutex_t lock; int locks, coins; };\n"
        "static inline void tin_use_pthreads(void) { threaded = 1; }\n"
        "static inline struct tin *tin_new(void) { return calloc(1, sizeof(struct tin)); }\n"
        "static inline void tin_enable_locking(struct tin *t, void *own_lock) {\n"
        "    t->locks = threaded && !own_lock;\n}\n"
        "static inline int tin_add(struct tin *t) {\n"
        "    if (t->locks) pthread_mutex_lock(&t->lock);\n    int coins = ++t->coins;\n"
        "    if (t->locks) pthread_mutex_unlock(&t->lock);\n    return coins;\n}\n"
        "#ifndef FIXED\nstatic inline int tin_count(struct tin *t) { return t->coins; }\n"
        "#endif\n");
    EXPECT_EXIT(0, SEARCH "lib.h -DFIXED");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_TEXT(fixture_titles(), "data-race in tin_count");
    EXPECT_PART(output(), "tin_enable_locking(t, NULL)");
    fixture_write("duet.json",
                  "{\"format\": 1, \"roles\": {\"tin_enable_locking\": \"ordinary\"}}");
    EXPECT_EXIT(1, SEARCH "lib.h -DFIXED --out plain");
}

TEST(a_prebuilt_function_gets_the_numbers_that_it_compares_with)
{
    fixture_begin();
    fixture_write("lib.h", "int tick(int code);\nint tock(int code);\n");
    fixture_write("lib.c",
                  "volatile int ticks, tocks;\n"
                  "int tick(int code) { return code == 31337 ? ticks++ : 0; }\n"
                  "int tock(int code) { return code > 700 && code < 705 ? tocks++ : 0; }\n");
    EXPECT_EXIT(1, "gcc -O2 -shared -fPIC lib.c -o libtick.so && " SEARCH "lib.h libtick.so");
    EXPECT_TEXT(fixture_titles(), "wrong-result in tick; wrong-result in tock");
}

TEST(an_object_that_only_carries_its_constructors_error_is_not_used)
{
    fixture_begin();
    fixture_write("lib.h",
                  "#include <stdlib.h>\nstruct dock { int error; _Atomic int ships; };\n"
                  "static inline int docks_init(void) { return 0; }\n"
                  "static inline int dock_open(int depth, struct dock **made) {\n"
                  "    *made = calloc(1, sizeof **made);\n"
                  "    return *made ? (*made)->error = depth % 2 : 1;\n}\n"
                  "static inline int dock_moor(struct dock *d) {\n"
                  "    return d->error == BROKEN ? d->ships = d->ships + 1 : ++d->ships;\n}\n");
    EXPECT_EXIT(0, SEARCH "lib.h -DBROKEN=1");
    EXPECT_EXIT(1, SEARCH "lib.h -DBROKEN=0");
}

TEST(a_library_keeps_its_own_locks)
{
    fixture_begin();
    fixture_write("lib.h",
                  "struct lock_ops { int version; void (*lock)(void *); };\n"
                  "static inline void lib_set_lock_callbacks(const struct lock_ops *ops) {}\n"
                  "static inline void lib_set_log_callback(void (*log)(int)) {}\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "those that duet makes do not lock");
    EXPECT_PART(output(), "1 of 2 functions can be called");
}

TEST(a_macro_may_name_the_type_of_a_descriptor)
{
    fixture_begin();
    fixture_write("lib.h", "#define lib_socket_t int\n#define lib_count_t int\n"
                           "static inline void watch(lib_count_t, lib_socket_t);\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "(integer, descriptor)");
}

TEST(a_function_may_name_a_descriptor_that_has_no_name)
{
    fixture_begin();
    fixture_write("lib.h", "int arc_fd_open(int, int);\nint arc_fd_limit(int most);\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "(descriptor, integer)");
    EXPECT_PART(output(), "(integer)");
}

TEST(a_call_that_reports_back_removes_no_node)
{
    fixture_begin();
    fixture_write("lib.h",
                  "struct loop;\nstruct job { struct job *next; };\nstruct loop *loop_new(void);\n"
                  "int fs_link(struct loop *, struct job *job, void (*done)(struct job *));\n"
                  "int fs_unlink(struct loop *, struct job *job, void (*done)(struct job *));\n"
                  "int fs_result(struct job *job);\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT(!strstr(output(), "linked"), "%s", output());
    EXPECT_PART(output(), "5 of 5 functions can be called");
}

TEST(a_transparent_union_is_passed_as_its_member)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdlib.h>\nstruct bare_jar;\nstruct jar { _Atomic int beans; };\n"
        "typedef union { struct bare_jar *_bare; struct jar *jar; }\n"
        "    __attribute__((transparent_union)) any_jar;\n"
        "static inline struct jar *jar_new(void) { return calloc(1, 4); }\n"
        "static inline int jar_add(any_jar j) { return j.jar->beans = j.jar->beans + 1; }\n");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_TEXT(fixture_titles(), "wrong-result in jar_add");
}

TEST(a_void_pointer_whose_references_are_counted_is_any_object)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdlib.h>\nstruct bell { _Atomic int refs; };\n"
        "static inline struct bell *bell_new(void) {\n"
        "    struct bell *b = malloc(sizeof *b);\n    if (b) b->refs = 1;\n    return b;\n}\n"
        "static inline void bell_exit(struct bell *b) {}\n"
        "static inline void lib_ref(void *obj) { ++*(_Atomic int *)obj; }\n"
        "static inline void lib_unref(void *obj) {\n"
        "    --*(_Atomic int *)obj;\n    if (!*(_Atomic int *)obj) free(obj);\n}\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "operation (struct bell)");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_PART(output(), "-> use-after-free");
}

TEST(streams_are_locked_as_in_stdio)
{
    fixture_begin();
    fixture_write("lib.h",
                  "struct es;\nstruct es *es_new(void);\nvoid es_flockfile(struct es *);\n"
                  "int es_ftrylockfile(struct es *);\nvoid es_funlockfile(struct es *);\n"
                  "int es_feof_unlocked(struct es *);\nint es_get_fd(struct es *, int *out);\n");
    EXPECT_EXIT(0, "duet api lib.h");
    EXPECT_PART(output(), "after es_flockfile, then es_funlockfile");
    EXPECT_PART(output(), "descriptor");
}

TEST(a_closed_descriptor_does_not_become_another_threads)
{
    fixture_begin();
    fixture_write("lib.h",
                  "#include <fcntl.h>\n#include <unistd.h>\n"
                  "static inline void drop(int fd) { close(fd); }\n"
                  "static inline int is_open(int fd) { return fcntl(fd, F_GETFD) >= 0; }\n"
                  "static inline void listen_on(void) { open(\"/dev/null\", O_RDONLY); }\n");
    EXPECT_EXIT(0, "duet run lib.h --test 'd = duet_file(\"a\"); { drop(d) } || { listen_on() }; "
                   "is_open(d)'");
}
