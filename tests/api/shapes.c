/* Bugs that are found only if the API's shape is understood, and contracts that keep calls apart.
 */
#include "tests/fixture.h"

#include <string.h>

#define SEARCH "duet run --seed 1 -j 1 --tests 1000 "

static void begin(void)
{
    fixture_begin();
    fixture_copy("tests/subjects/shapes");
}

/* Whether a cluster of the last run has this kind and this function. */
static bool has_cluster(const char *kind, const char *function)
{
    const cJSON *finding, *cluster, *name;
    cJSON_ArrayForEach (finding, fixture_findings())
        cJSON_ArrayForEach (cluster, cJSON_GetObjectItem(finding, "clusters"))
            cJSON_ArrayForEach (name, cJSON_GetObjectItem(cluster, "functions"))
                if (g_str_equal(name->valuestring, function) &&
                    g_str_equal(json_text(cluster, "kind"), kind))
                    return true;
    return false;
}

#define EXPECT_CLUSTER(kind, function) EXPECT(has_cluster(kind, function), "%s", output())

TEST(a_child_is_initialised_and_a_parent_is_optional)
{
    begin();
    EXPECT_EXIT(1, SEARCH "hub.h hub.c");
    EXPECT_CLUSTER("wrong-result", "hub_alarm_fire");
    EXPECT_CLUSTER("wrong-result", "hub_job_step");
}

TEST(a_struct_by_value_is_a_handle_in_stubs_and_reproducers)
{
    begin();
    EXPECT_EXIT(1, SEARCH "channel.h channel.c");
    EXPECT_CLUSTER("wrong-result", "channel_send");
    EXPECT(fixture_reproduce(fixture_id(0), "gcc") == 1, "%s", output());
}

TEST(a_block_goes_back_to_its_allocator)
{
    begin();
    EXPECT_EXIT(1, SEARCH "pages.h pages.c");
    EXPECT(has_cluster("data-race", "pgfree") || has_cluster("leak", "pgfree"), "%s", output());
}

TEST(a_type_with_a_constructor_is_shared_whatever_its_name)
{
    begin();
    EXPECT_EXIT(1,
                "sed -i s/env/config/g env.[hc] && mv env.h config.h && " SEARCH "config.h env.c");
    EXPECT_CLUSTER("data-race", "config_set_flags");
}

TEST(only_keeps_a_constructor_that_can_succeed)
{
    begin();
    EXPECT_EXIT(1, SEARCH "box.h box.c --only box_bump --only box_dup");
    EXPECT_CLUSTER("wrong-result", "box_bump");
    EXPECT_EXIT(0, SEARCH "recipe.h recipe.c --only recipe_load --only recipe_stretch");
    CU_ASSERT(cJSON_IsTrue(cJSON_GetObjectItem(fixture_function("recipe_stretch"), "raced")));
}

TEST(a_release_follows_work_for_the_subjects_thread)
{
    begin();
    EXPECT_EXIT(1, SEARCH "mill.h mill.c");
    EXPECT_CLUSTER("leak", "mill_release");
    EXPECT_EXIT(0, SEARCH "mill.h mill.c -DFIXED --test 'm = mill_new(); mill_acquire(m); "
                          "{ mill_post(m); mill_release(m) } || { mill_release(m) }'");
}

TEST(variable_arguments_are_zero_whatever_their_type)
{
    fixture_begin();
    fixture_write("lib.h", "#include <assert.h>\n#include <stdarg.h>\n"
                           "static inline double scale(double factor) { return factor * 2; }\n"
                           "static inline void check(int count, ...) {\n"
                           "    va_list list;\n    va_start(list, count);\n"
                           "    assert(va_arg(list, double) == 0 && !va_arg(list, void *));\n"
                           "    va_end(list);\n}\n");
    fixture_write("list.h", "#include <assert.h>\n#include <stdarg.h>\n"
                            "static inline void check(va_list list) {\n"
                            "    assert(va_arg(list, double) == 0 && !va_arg(list, void *));\n}\n");
    EXPECT_EXIT(0, "duet run list.h --out lists --tests 20");
    EXPECT_EXIT(0, "duet run lib.h --test 'scale(3); { scale(3); check(1) } || { check(2) }'");
}

TEST(a_guess_that_fails_gives_way_to_the_next)
{
    begin();
    EXPECT_EXIT(1, SEARCH "vault.h");
    EXPECT_PART(output(), "vault_new(NULL)");
    EXPECT_CLUSTER("wrong-result", "vault_add");
}

TEST(unshared_and_alone_keep_calls_on_one_object_apart)
{
    static const char *const contracts[] = {"\"unshared\": [\"env\"]",
                                            "\"alone\": [\"env_set_*\"]"};
    for (size_t i = 0; i < G_N_ELEMENTS(contracts); i++) {
        begin();
        fixture_write("duet.json", intern_printf("{\"format\": 1, %s}", contracts[i]));
        EXPECT_EXIT(0, SEARCH "env.h env.c");
        CU_ASSERT(cJSON_IsTrue(cJSON_GetObjectItem(fixture_function("env_set_flags"), "raced")));
    }
}

TEST(unshared_objects_still_race_on_what_they_have_in_common)
{
    begin();
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"alarm_t\", \"struct job\"]}");
    EXPECT_EXIT(1, SEARCH "hub.h hub.c");
    EXPECT_CLUSTER("wrong-result", "hub_alarm_fire");
    CU_ASSERT(!has_cluster("wrong-result", "hub_job_step"));
}

static void begin_own_object(void)
{
    fixture_begin();
    fixture_copy_target("own-object");
}

TEST(an_unguarded_type_is_one_finding_that_offers_its_contract)
{
    begin_own_object();
    EXPECT_EXIT(1, "duet run recipe.[hc] --seed 1 -j 1 --tests 12000");
    EXPECT_PART(output(), "add to duet.json: \"unshared\": [\"recipe\"]");
    EXPECT_EXIT(0, "grep -c '\"kind\":.\"unguarded\"' duet-out/report.json");
    EXPECT_TEXT(output(), "1\n");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 2);
    EXPECT_CLUSTER("wrong-result", "recipe_add");
    EXPECT_CLUSTER("wrong-result", "recipe_digits");
}

TEST(a_prebuilt_type_is_unguarded_too)
{
    begin_own_object();
    EXPECT_EXIT(1, "cc -shared -fPIC -O1 -DFIXED -o librecipe.so recipe.c && " SEARCH
                   "recipe.h ./librecipe.so");
    EXPECT_PART(output(), "unguarded recipe");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 1);
}

TEST(init_proposes_the_line_that_makes_the_run_clean)
{
    begin_own_object();
    EXPECT_EXIT(0, "duet init recipe.[hc] -DFIXED && cat duet.json");
    EXPECT_PART(output(), "// A short search found: unguarded recipe");
    EXPECT_EXIT(1, "duet run " QUICK);
    EXPECT_EXIT(0, "sed -i 's|// \"unshared|\"unshared|' duet.json && duet run " QUICK);
}

TEST(an_unguarded_finding_takes_the_verdict_of_a_test_that_shows_it)
{
    begin_own_object();
    fixture_write(
        "duet-verdicts.json",
        "{\"format\": 1, \"verdicts\": [{\"id\": \"abcdef\", \"status\": \"expected\", "
        "\"why\": \"one thread\", \"kind\": \"wrong-result\", \"function\": \"recipe_add\", "
        "\"test\": \"r = recipe_new(); { recipe_add(r, 1) } || { recipe_add(r, 2) }\"}]}");
    EXPECT_EXIT(0, "duet run recipe.[hc] -DFIXED " QUICK);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(fixture_findings(), 0), "why"), "one thread");
    /* It does not cover the bug that separate objects show. */
    EXPECT_EXIT(1, "duet run recipe.[hc] --seed 1 -j 1 --tests 12000");
}

TEST(the_unguarded_setters_of_a_guarded_type_are_one_finding)
{
    begin();
    EXPECT_EXIT(1, SEARCH "pump.h");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 1);
    EXPECT_PART(output(), "unguarded setters of pump");
    EXPECT_PART(output(), "\"alone\": [\"pump_set_rate\", \"pump_set_limit\"]");
    fixture_write("duet.json", "{\"format\": 1, \"alone\": [\"pump_set_*\"]}");
    EXPECT_EXIT(0, SEARCH "pump.h");
}

TEST(a_slow_function_does_not_take_a_budget_of_time)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdatomic.h>\nstatic atomic_int total;\nstatic int cells[50000];\n"
        "static inline void crawl(void) { for (int i = 0; i < 50000; i++) total += cells[i]; }\n");
    EXPECT_EXIT(0,
                "seq 40 | sed 's/.*/static inline int add&(void) { return total += &; }/' >>lib.h");
    EXPECT(shell("duet run lib.h --seed 1 -j 1 --time 3") != 2, "%s", output());
    for (unsigned i = 1; i <= 40; i++)
        EXPECT(
            cJSON_IsTrue(cJSON_GetObjectItem(fixture_function(intern_printf("add%u", i)), "raced")),
            "add%u", i);
}

TEST(every_function_of_a_large_api_is_raced_before_any_pair)
{
    fixture_begin();
    fixture_write("lib.h", "#include <stdatomic.h>\nstatic atomic_int total;\n");
    EXPECT_EXIT(0,
                "seq 60 | sed 's/.*/static inline int add&(void) { return total += &; }/' >>lib.h");
    EXPECT_EXIT(0, "duet run lib.h --seed 1 -j 1 --tests 60");
    for (unsigned i = 1; i <= 60; i++)
        EXPECT(
            cJSON_IsTrue(cJSON_GetObjectItem(fixture_function(intern_printf("add%u", i)), "raced")),
            "add%u", i);
}

TEST(calls_get_streams_descriptors_compared_strings_and_null_structs)
{
    begin();
    EXPECT_EXIT(1, SEARCH "feed.h");
    EXPECT_TEXT(fixture_titles(),
                "wrong-result in feed_all; wrong-result in feed_chunk; wrong-result in feed_file; "
                "wrong-result in feed_stream; wrong-result in feed_tune");
    EXPECT_EXIT(1, "rm -r duet-out && " SEARCH "feed.h --only feed_stream");
    EXPECT_PART(output(), "duet_stream(\"{");
    EXPECT(fixture_reproduce(fixture_id(0), "gcc") == 1, "%s", output());
}

TEST(arguments_come_from_macros_and_examples)
{
    begin();
    EXPECT_EXIT(0, SEARCH "codec.h");
    EXPECT_EXIT(0, "mkdir examples");
    fixture_write("examples/use.c",
                  "int main(void) {\r\n  codec_admit(f(a, ')'), (char *)\"open, \"\r\n"
                  "    \"\\\"sesame\\\"\", 777);\r\n}\r\n");
    EXPECT_EXIT(1, SEARCH "codec.h");
    EXPECT_PART(output(), "codec_init_(_, CODEC_VERSION, sizeof(struct codec))");
    EXPECT_CLUSTER("wrong-result", "codec_admit");
}

TEST(a_struct_passes_as_its_base_and_plain_handles_keep_to_their_family)
{
    begin();
    EXPECT_EXIT(1, SEARCH "figures.h");
    EXPECT_CLUSTER("wrong-result", "shape_move");
    CU_ASSERT(!strstr(output(), "tests dropped"));
    EXPECT_EXIT(2,
                "duet run figures.h --test 'p = pen_new(); { ink_shade(p) } || { pen_width(p) }'");
    EXPECT_PART(output(), "p is not a handle ink");
}

TEST(a_call_that_keeps_a_lock_races_with_the_one_that_releases_it)
{
    begin();
    EXPECT_EXIT(1, SEARCH "ledger.h");
    EXPECT_CLUSTER("data-race", "edit_commit");
    EXPECT_EXIT(0, "rm -r duet-out && " SEARCH "ledger.h -DFIXED");
    CU_ASSERT(cJSON_IsTrue(cJSON_GetObjectItem(fixture_function("edit_raise"), "raced")));
}

TEST(a_prefix_may_have_whole_transactions)
{
    begin();
    EXPECT_EXIT(1, "duet run ledger.h -DTHRESHOLD=4 --seed 1 -j 1 --tests 3000");
    EXPECT_CLUSTER("data-race", "edit_commit");
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
    EXPECT(fixture_reproduce(fixture_id(0), "gcc") == 1, "%s", output());
    EXPECT_EXIT(2,
                "duet run ledger.h --out held --test 'l = ledger_create(); ledger_open(l, \"a\"); "
                "e = edit_new(l); { edit_raise(e) } || { ledger_create() }'");
    EXPECT_PART(output(), "in the prefix, edit_new returns with a lock held");
}

TEST(a_type_that_most_functions_change_without_its_lock_is_unguarded)
{
    begin();
    EXPECT_EXIT(1, SEARCH "loop.h");
    EXPECT_PART(output(), "4 functions change a loop with no lock or atomic, and only 1 use");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 1);
    EXPECT_EXIT(1, "rm -r duet-out && " SEARCH "loop.h -DSMALL");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 3);
}

TEST(a_bound_object_is_used_only_by_the_thread_that_made_it)
{
    fixture_begin();
    fixture_write("lib.h",
                  "#include <stdlib.h>\nstruct pad { int *home; };\n"
                  "static __thread int marks;\nstatic int total;\n"
                  "static inline struct pad *pad_new(void) {\n"
                  "    struct pad *pad = malloc(sizeof *pad);\n"
                  "    if (pad) pad->home = &marks;\n    return pad;\n}\n"
                  "static inline void pad_mark(struct pad *pad) { ++*pad->home; }\n"
                  "#ifndef FIXED\nstatic inline void pad_count(struct pad *pad) { total++; }\n"
                  "#endif\n");
    fixture_write("duet.json", "{\"format\": 1, \"roles\": {\"pad\": \"thread-bound\"}}");
    EXPECT_EXIT(0, SEARCH "lib.h -DFIXED");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_TEXT(fixture_titles(), "data-race in pad_count");
}

TEST(a_rare_path_races_against_itself_on_a_twin_of_its_object)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdlib.h>\nstruct dial { int digits; };\nstatic int opened;\n"
        "static inline struct dial *dial_new(void) { return calloc(1, 4); }\n"
        "static inline void dial_turn(struct dial *d, int to) {\n"
        "    if (d->digits == 0 && to == 71) d->digits = 1;\n"
        "    else if (d->digits == 1 && to == 83) d->digits = 2;\n"
        "    else if (d->digits == 2 && to == 97) d->digits = 3;\n}\n"
        "static inline void dial_pull(struct dial *d) { if (d->digits == 3) opened++; }\n");
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"dial\"]}");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_TEXT(fixture_titles(), "data-race in dial_pull");
}

TEST(statistics_that_show_calls_half_done_are_one_finding)
{
    fixture_begin();
    fixture_write("lib.h", "#include <stdatomic.h>\nstatic atomic_int used;\n"
                           "static inline int lib_memory_used(void) { return used; }\n");
    EXPECT_EXIT(0, "seq 25 | sed 's/.*/static inline void lib_work&(void) { used++; used--; }/' "
                   ">>lib.h");
    EXPECT_EXIT(1, SEARCH "lib.h");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 1);
    EXPECT_PART(output(), "{\"lib_memory_used\": \"any\"}");
}

TEST(a_large_api_does_not_load_a_file_while_it_saves_it)
{
    fixture_begin();
    fixture_write("lib.h",
                  "#include <fcntl.h>\n#include <unistd.h>\n"
                  "static inline void save(const char *path) {\n"
                  "    int fd = creat(path, 0600);\n"
                  "    if (fd >= 0 && pwrite(fd, \"a\", 1, 0)) close(fd);\n}\n"
                  "static inline long load(const char *path) {\n"
                  "    char text[4];\n    int fd = open(path, O_RDONLY);\n"
                  "    long size = read(fd, text, 4);\n    close(fd);\n    return size;\n}\n");
    EXPECT_EXIT(1, SEARCH "lib.h --out small");
    EXPECT_EXIT(0, "seq 25 | sed 's/.*/static inline void idle&(void) {}/' >>lib.h");
    EXPECT_EXIT(0, SEARCH "lib.h --calls 1 --threads 2");
}

TEST(objects_that_have_one_file_open_are_shared)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <fcntl.h>\n#include <stdlib.h>\n#include <unistd.h>\n"
        "struct log { int fd, lines; };\n"
        "static inline struct log *log_open(const char *path) {\n"
        "    struct log *l = calloc(1, sizeof *l);\n"
        "    if (l) l->fd = open(path, O_CREAT | O_WRONLY | O_APPEND, 0600);\n"
        "    if (l) l->lines = (int)lseek(l->fd, 0, SEEK_END);\n    return l;\n}\n"
        "static inline int log_put(struct log *l) {\n"
        "    return l->lines += (int)(write(l->fd, \"a\", 1) + write(l->fd, \"b\", 1));\n}\n");
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"log\"]}");
    EXPECT_EXIT(1, SEARCH "lib.h --out small");
    EXPECT_EXIT(0, "seq 25 | sed 's/.*/static inline void idle&(void) {}/' >>lib.h");
    EXPECT_EXIT(0, SEARCH "lib.h --calls 1 --threads 2");
}

TEST(work_is_lost_only_if_the_library_has_a_way_to_settle_it)
{
    begin();
    EXPECT_EXIT(1, SEARCH "chores.h");
    EXPECT_CLUSTER("leak", "chores_free");
    EXPECT_TEXT(fixture_titles(), "leak in chores_free");
    EXPECT_PART(output(), "its callback is never made");
    EXPECT(fixture_reproduce(fixture_id(0), "gcc") == 1, "%s", output());
    EXPECT(fixture_reproduce(fixture_id(0), "gcc -DFIXED") == 0, "%s", output());
    EXPECT_EXIT(0, SEARCH "chores.h -DFIXED --out fixed --tests 200");
    EXPECT_EXIT(0, SEARCH "chores.h -DDROPS --out drops --tests 200");
    EXPECT_EXIT(1, SEARCH "chores.h -DDROPS -DSAYS_WHY --out says --tests 200");
    EXPECT_PART(output(), "its callback is never made");
}

TEST(an_event_loop_is_not_one_step_but_may_miss_a_wakeup)
{
    begin();
    EXPECT_EXIT(0, SEARCH "reactor.h -DFIXED --out fixed");
    EXPECT_EXIT(1, SEARCH "reactor.h");
    EXPECT_CLUSTER("hang", "reactor_forget");
}

TEST(an_unguarded_object_that_records_its_thread_is_made_by_its_user)
{
    fixture_begin();
    fixture_write("lib.h",
                  "#include <pthread.h>\n#include <stdlib.h>\n"
                  "struct pad { pthread_t owner; int *home, marks; };\nstatic __thread int marks;\n"
                  "static inline struct pad *pad_new(void) {\n"
                  "    struct pad *pad = calloc(1, sizeof *pad);\n"
                  "    if (pad) pad->owner = pthread_self(), pad->home = &marks;\n"
                  "    return pad;\n}\n"
                  "static inline void pad_mark(struct pad *pad) { pad->marks++, ++*pad->home; }\n");
    EXPECT_EXIT(1, SEARCH "lib.h");
    EXPECT_PART(output(), "unguarded pad");
    CU_ASSERT(cJSON_GetArraySize(fixture_findings()) == 1);
}

/* The pages of a large heap are protected, so that only those which are written are restored. */
TEST(a_twin_is_restored_like_any_other_prefix)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <stdatomic.h>\n#include <stdlib.h>\nstatic atomic_int total;\n"
        "struct roll { char before[16000]; int uses; char after[16000]; };\n"
        "static inline struct roll *roll_new(void) { return calloc(1, sizeof(struct roll)); }\n"
        "static inline int roll_use(struct roll *roll) { total++; return roll->uses++; }\n");
    fixture_write("duet.json", "{\"format\": 1, \"unshared\": [\"roll\"]}");
    EXPECT_EXIT(0, SEARCH "lib.h --tests 100");
}

TEST(a_wait_keeps_the_settings_that_it_began_with)
{
    fixture_begin();
    fixture_write(
        "lib.h",
        "#include <pthread.h>\nstatic pthread_mutex_t lock;\nstatic pthread_cond_t ready;\n"
        "static int polls;\n"
        "static inline void line_set_polling(int line, int on) {\n"
        "    pthread_mutex_lock(&lock);\n    polls = on;\n    pthread_mutex_unlock(&lock);\n}\n"
        "static inline void line_wait(void) {\n    pthread_mutex_lock(&lock);\n"
        "    for (int at_first = polls; !FLAG;) pthread_cond_wait(&ready, &lock);\n"
        "    pthread_mutex_unlock(&lock);\n}\n");
    const char *test =
        "duet run lib.h --test '{ line_wait() } || { line_set_polling(0, 1) }' -DFLAG=";
    EXPECT_EXIT(1, "%spolls --out flag", test);
    EXPECT_EXIT(0, "%sat_first", test);
}
