/* Ids, verdicts, and what one run knows of the last. */
#include "tests/fixture.h"

#include <string.h>

#define RUN "duet run *.[hc] "

static const char *run_once(const char *target)
{
    fixture_begin();
    fixture_copy_target(target);
    EXPECT_EXIT(1, RUN QUICK);
    return fixture_id(0);
}

TEST(ids_survive_seeds_compilers_and_moved_lines)
{
    static const struct {
        const char *name;
        unsigned tests;
    } targets[] = {{"ring-queue", 6000},
                   {"kv-store", 6000},
                   {"bank", 6000},
                   {"histogram", 6000},
                   {"aba-stack", 50000}};
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        fixture_begin();
        fixture_copy_target(targets[i].name);
        EXPECT_EXIT(0,
                    "ids() { rm -rf duet-out; " RUN "-j 1 --tests %u --seed $1 >log; "
                    "duet list | cut -c 1-6 | sort; }; ids 1 >first; test -s first || exit; "
                    "for seed in 2 3 4 5; do ids $seed | diff first - || exit; done; "
                    "for file in *.c; do { yes '' | head -n 20; cat $file; } >moved; "
                    "mv moved $file; done; export CC=clang; ids 6 | diff first -",
                    targets[i].tests);
    }
}

TEST(the_function_with_the_window_is_blamed_with_one_id_at_any_optimisation)
{
    static const struct {
        const char *name, *titles;
    } targets[] = {
        {"debug-text", "wrong-result in tank_flush; wrong-result in tank_stats"},
        {"forced-inline", "wrong-result in pantry_stock"},
        {"kept-lock", "lock-misuse in shelf_take"},
        {"misuse-hides", "double-free in chute_collect; use-after-free in chute_collect"},
        {"stale-stop", "use-after-free in extract"},
        {"two-in-one", "wrong-result in lapclock_record; wrong-result in lapclock_record"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(targets); i++) {
        fixture_begin();
        fixture_copy_target(targets[i].name);
        EXPECT_EXIT(1, RUN "--seed 1 -j 1 --tests 3000");
        EXPECT_TEXT(fixture_titles(), targets[i].titles);
        EXPECT_EXIT(0,
                    "duet list | cut -c 1-6 | sort >first; for cc in gcc clang; do rm -r duet-out; "
                    "CC=$cc " RUN "--seed 2 -j 1 --tests 3000 -- -O2 >log; "
                    "duet list | cut -c 1-6 | sort | diff first - || exit; done");
    }
}

TEST(neither_a_callee_nor_a_victim_takes_the_blame)
{
    static const struct {
        const char *group, *title;
    } cases[] = {
        {"pile", "wrong-result in pile_add"},     {"row", "wrong-result in row_sort"},
        {"tally", "wrong-result in tally_drain"}, {"stock", "wrong-result in stock_remove"},
        {"seat", "hang in seat_leave"},           {"sink", "wrong-result in sink_level"},
        {"dice", "wrong-result in dice_roll"},    {"lease", "use-after-free in lease_drop"},
        {"bell", "wrong-result in bell_listen"},  {"tray", "wrong-result in cell_get"}};
    fixture_begin();
    fixture_copy("tests/subjects/blame");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        EXPECT_EXIT(1,
                    "rm -f duet-out/*.*; " RUN
                    "--only '%s_*' --seed 1 -j 1 --tests 200 --executions 10000",
                    cases[i].group);
        EXPECT_TEXT(fixture_titles(), cases[i].title);
        CU_ASSERT(!g_str_equal(cases[i].group, "stock") || strstr(output(), "s->boxes.count = "));
    }
}

TEST(a_release_is_one_cause_even_if_one_function_shows_it)
{
    fixture_begin();
    fixture_copy("tests/subjects/blame");
    EXPECT_EXIT(1, RUN "--only 'pact_*' --seed 1 -j 1 --tests 200");
    EXPECT_TEXT(fixture_titles(), "use-after-free in pact_leave");
    EXPECT_PART(output(), "pact_leave gives up a count in a deed");
}

static const char box[] = "#include <pthread.h>\n#include <stdlib.h>\n"
                          "static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;\n"
                          "static struct { int count, *last; } box;\n"
                          "static inline void put(void)\n{\n"
                          "    int *fresh = calloc(1, sizeof *fresh);\n"
                          "    pthread_mutex_lock(&lock);\n"
                          "    free(box.last);\n"
                          "    box.last = fresh;\n"
                          "    box.count++;\n"
                          "    pthread_mutex_unlock(&lock);\n}\n"
                          "static inline int peek(void)\n{\n"
                          "    int count = box.count;\n"
                          "    return LATER && count && box.last ? count + *box.last : count;\n}\n";

TEST(a_verdict_covers_no_kind_that_is_more_harmful)
{
    fixture_begin();
    fixture_write("box.h", box);
    EXPECT_EXIT(1, "duet run box.h -DLATER=0 " QUICK);
    EXPECT_TEXT(fixture_titles(), "data-race in peek");
    const char *id = fixture_id(0);
    EXPECT_EXIT(0, "duet mark %s expected --why so && duet run box.h -DLATER=0 " QUICK, id);
    EXPECT_EXIT(1, "duet run box.h -DLATER=1 " QUICK);
    EXPECT_PART(output(), intern_printf("finding %s  use-after-free in peek  (new;", id));
    EXPECT_PART(output(), "marked expected as a data-race");
    EXPECT_PART(output(),
                "The block was made in put (box.h:7).\n  The block was freed in put (box.h:9).");
    EXPECT_EXIT(1, "duet merge duet-out --out merged");
    EXPECT_EXIT(0, "duet mark %s expected --why so && duet run box.h -DLATER=0 " QUICK, id);
}

TEST(a_block_has_an_origin_even_if_no_call_of_malloc_in_the_test_made_it)
{
    static const char source[] =
        "#include <stdlib.h>\n"
        "typedef struct jar { int *lid; } jar;\n"
        "static int *first;\n"
        "__attribute__((constructor)) static void load(void) { first = calloc(1, 4); }\n"
        "static inline jar *jar_new(void *(*alloc)(size_t size)) {\n"
        "    static jar j; j.lid = EARLY ? first : alloc(4); return &j; }\n"
        "static inline int jar_look(jar *j) { int *lid = j->lid; return lid ? *lid : 0; }\n"
        "static inline void jar_smash(jar *j) { free(__atomic_exchange_n(&j->lid, 0, 5)); }\n";
    static const char *const origins[] = {"made in jar_new (jar.h:6)", "made before the test"};
    for (unsigned early = 0; early < G_N_ELEMENTS(origins); early++) {
        fixture_begin();
        fixture_write("jar.h", source);
        EXPECT_EXIT(1,
                    "duet run jar.h -DEARLY=%u --test 'j = jar_new(callback0); { jar_look(j) } || "
                    "{ jar_smash(j) }'",
                    early);
        EXPECT_PART(output(), origins[early]);
    }
}

TEST(a_verdict_follows_its_test_to_another_id)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(0,
                "duet mark %s expected --why so && sed -i 's/\\<count\\>/length/g' ringq.c && "
                "for i in 1 2; do " RUN QUICK
                " --shard $i/2 --out $i || exit; done; duet merge 1 2",
                id);
    CU_ASSERT_STRING_NOT_EQUAL(fixture_id(0), id);
    EXPECT_EXIT(0, "duet mark %s bug --why real && grep -c '\"id\"' duet-verdicts.json", id);
    EXPECT_PART(output(), "\n1\n");
    EXPECT_EXIT(1, "sed -i 's/\"bug\"/\"expected\"/; s/\"ringq_pop\"/\"fixed_long_ago\"/' "
                   "duet-verdicts.json && "
                   "sed -i 's/\\<length\\>/count/g' ringq.c && rm -r duet-out && " RUN QUICK);
    EXPECT_PART(output(), "matches no finding; its test now fails as");
}

TEST(results_that_would_read_alike_show_where_they_differ)
{
    fixture_begin();
    fixture_write("text.h", "#include <stdio.h>\n#include <stdlib.h>\nstatic _Atomic int count;\n"
                            "static inline const char *label(void)\n{\n"
                            "    static _Thread_local char text[120];\n"
                            "    int next = count + 1;\n    count = next;\n"
                            "    sprintf(text, \"%0100d\", next);\n    return text;\n}\n");
    EXPECT_EXIT(1, "duet run text.h --test '{ label() } || { label() }' >log");
    EXPECT_EXIT(0, "! grep '.\\{101\\}' log && cat log");
    EXPECT_PART(output(), "00001\"");
    EXPECT_PART(output(), "00002\"");
}

TEST(a_verdict_decides_the_exit_status)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(0, "duet mark %s expected --why 'one consumer'", id);
    EXPECT_EXIT(0, RUN "--seed 2 -j 1 --tests 1500 && duet show %.3s", id);
    EXPECT_PART(output(), "Marked expected: one consumer");
    EXPECT_EXIT(1, "duet mark %s bug --why real && " RUN QUICK, id);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(fixture_findings(), 0), "status"), "bug");
    EXPECT_EXIT(0, RUN "-DFIXED " QUICK);
    EXPECT_PART(output(), "matches no finding; its test passes");
}

TEST(a_verdict_hides_no_other_bug_of_the_same_pair_and_kind)
{
    fixture_begin();
    fixture_write("two.h",
                  "static int first, second;\n"
                  "static inline int left(void) { return ++first; }\n"
                  "static inline int right(void) { return ++second; }\n"
                  "static inline int count(_Bool side) { return side ? left() : right(); }\n");
    EXPECT_EXIT(1, "duet run two.h --only count " QUICK);
    EXPECT_TEXT(fixture_titles(), "wrong-result in left; wrong-result in right");
    const char *other = fixture_id(1);
    EXPECT_EXIT(1, "duet mark %s expected --why so && duet run two.h --only count " QUICK,
                fixture_id(0));
    EXPECT_TEXT(fixture_id(0), other);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(fixture_findings(), 0), "status"), "new");
}

TEST(a_run_says_what_is_still_there_and_what_is_fixed)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(1, RUN "--seed 2 -j 1 --tests 1");
    EXPECT_PART(output(), "(still there;");
    EXPECT_EXIT(0, RUN "-DFIXED " QUICK " && duet list");
    EXPECT_PART(output(), intern_printf("%s  fixed", id));
}

TEST(replay_follows_a_changed_source)
{
    const char *id = run_once("histogram");
    EXPECT_EXIT(1, "sed -i '1i int pad(volatile int *p) { return *p + *p; }' *.c && duet replay %s",
                id);
    EXPECT_PART(output(), "explored the test afresh");
    EXPECT_EXIT(0, "sed -i '1i #define FIXED' *.c && duet replay %s", id);
    EXPECT_PART(output(), "no longer fails");
}

TEST(gdb_stops_at_the_failing_step)
{
    run_once("ref-blob");
    EXPECT_EXIT(1, "duet replay %s --gdb </dev/null", fixture_id(0));
    EXPECT_PART(output(), "Breakpoint 1, duet_failing_step");
    EXPECT_PART(output(), " in blob_");
}

TEST(bad_marks_lose_nothing)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(2, "duet mark %s expected", id);
    EXPECT_EXIT(2, "duet mark %s fine --why so", id);
    EXPECT_EXIT(2, "duet mark nothing bug --why so");
    fixture_write("duet-verdicts.json", "<<<<<<< ours\n");
    EXPECT_EXIT(2, "duet mark %s bug --why so", id);
    EXPECT_EXIT(0, "grep -x '<<<<<<< ours' duet-verdicts.json");
}

TEST(verdicts_behind_a_symbolic_link_keep_the_link)
{
    const char *id = run_once("ring-queue");
    EXPECT_EXIT(0, "mkdir src && ln -s src/link duet-verdicts.json && ln -s kept.json src/link");
    for (unsigned round = 0; round < 2; round++) /* at first the link leads to no file */
        EXPECT_EXIT(0,
                    "duet mark %1$s bug --why round%2$u && test -L duet-verdicts.json && "
                    "test -L src/link && grep -q round%2$u src/kept.json",
                    id, round);
}

TEST(files_that_duet_did_not_write_stay)
{
    fixture_begin();
    fixture_copy_target("ring-queue");
    fixture_write("report.html", "mine");
    EXPECT_EXIT(2, RUN "--out . " QUICK);
    EXPECT_EXIT(0, "grep -x mine report.html");
}

/* A fresh worker would take hub_free for the end of the port too, and refuse the test. */
TEST(a_race_between_two_releases_can_be_replayed)
{
    fixture_begin();
    fixture_write("hub.h",
                  "#include <stdlib.h>\n"
                  "typedef struct hub { _Atomic int users; } hub;\n"
                  "typedef struct port port;\n"
                  "static inline hub *hub_new(void) {\n"
                  "    hub *h = calloc(1, sizeof *h); if (h) h->users = 1; return h; }\n"
                  "static inline port *port_new(hub *h) { h->users++; return (port *)h; }\n"
                  "static inline void hub_free(hub *h) { h->users--; if (!h->users) free(h); }\n"
                  "static inline void port_free(port *p) { hub_free((hub *)p); }\n");
    EXPECT_EXIT(1, RUN "--seed 1 -j 1 --tests 300");
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
}
