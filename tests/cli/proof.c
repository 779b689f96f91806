/* From a finding to a proven fix: seeds, a reference, explain, verify and reduce. */
#include "tests/fixture.h"

#include <string.h>

#define LEDGER "ledger.h ledger.c "

static void begin_with(const char *target)
{
    fixture_begin();
    fixture_copy_target(target);
}

TEST(seeds_reach_a_bug_behind_a_handshake)
{
    begin_with("seeded");
    EXPECT_EXIT(0, "duet run " LEDGER QUICK);
    EXPECT_EXIT(2, "duet record test_ledger.c ledger.[ch] -lcunit");
    EXPECT_PART(output(), "the 2 sources before the first header are the test program");
    EXPECT_EXIT(0, "duet record test_ledger.c " LEDGER
                   "-lcunit >log && cat duet-seeds/test_ledger.txt");
    EXPECT_TEXT(output(),
                "# duet tests, format 1\n"
                "l = ledger_open(); ledger_greet(l, \"LEDGER/2\"); ledger_login(l, \"a\", 177670); "
                "ledger_select(l, \"books/2024.ledger\"); ledger_post(l, 3); ledger_post(l, 4); "
                "ledger_close(l)\nl = ledger_open(); ledger_post(l, 3); ledger_close(l)\n");
    EXPECT_EXIT(1, "sed -i '1s/^/\\xef\\xbb\\xbf/; s/$/\\r/' duet-seeds/*; duet run " LEDGER
                   "--seeds duet-seeds " QUICK);
    EXPECT_TEXT(fixture_titles(), "wrong-result in ledger_post");
    EXPECT_EXIT(0, "duet run " LEDGER "-DFIXED --seeds duet-seeds " QUICK);
    EXPECT_EXIT(2, "echo 'ledger_pots()' >>duet-seeds/test_ledger.txt; duet run " LEDGER
                   "--seeds duet-seeds");
    EXPECT_PART(output(), "test_ledger.txt:4:");
}

TEST(structs_buffers_and_storage_are_recorded)
{
    begin_with("token-bucket");
    fixture_copy_target("byte-pipe");
    fixture_write("own.c",
                  "#include \"token_bucket.h\"\n#include \"bytepipe.h\"\nint main(void)\n{\n"
                  "    struct token_bucket b;\n    char out[4];\n"
                  "    tb_init(&b, &(struct tb_config){.capacity = 7, .tokens_per_tick = 2});\n"
                  "    bytepipe *p = bytepipe_create();\n    bytepipe_write(p, \"x\\0\\\"z\", 3);\n"
                  "    return bytepipe_read(p, out, 4) != 3;\n}\n");
    EXPECT_EXIT(0, "duet record own.c *.h bytepipe.c token_bucket.c && cat duet-seeds/own.txt");
    EXPECT_PART(output(), "tb_init(_, &{.capacity = 7, .tokens_per_tick = 2})");
    EXPECT_PART(output(), "\"x\\000\\\"\", 3); bytepipe_read(");
}

TEST(a_reference_shows_a_sequential_bug_by_its_shortest_test)
{
    begin_with("ring-queue");
    EXPECT_EXIT(0, "mv ringq.c simple.c; cp simple.c ringq.c; duet run ringq.[hc] -DFIXED "
                   "--reference simple.c " QUICK);
    EXPECT_EXIT(1, "sed -i 's/count < CAPACITY/count < 3/' ringq.c; duet run ringq.[hc] -DFIXED "
                   "--reference simple.c " QUICK);
    EXPECT_PART(output(), "In the reference, the last call gives true.");
    const cJSON *finding = cJSON_GetArrayItem(fixture_findings(), 0);
    CU_ASSERT_EQUAL(cJSON_GetArraySize(cJSON_GetObjectItem(finding, "calls")), 5);
    EXPECT_EXIT(1, "duet replay %s", fixture_id(0));
    EXPECT_EXIT(0, "cp simple.c ringq.c; duet replay %s", fixture_id(0));
}

static void explain(const char *target, const char *options)
{
    begin_with(target);
    EXPECT_EXIT(1, "duet run *.[hc] " QUICK " %s", options);
    EXPECT_EXIT(0, "duet explain %s", fixture_id(0));
}

TEST(explain_names_the_region_the_lock_and_the_damage)
{
    explain("ring-queue", "");
    EXPECT_PART(output(), "ringq.c:50-52 in ringq_pop");
    EXPECT_PART(output(), "elsewhere is queue->lock.");
    EXPECT_PART(output(), "queue->count is 18446744073709551615; 0 would be valid");
    explain("bank", "");
    EXPECT_PART(output(), "account.c:78-79 in account_transfer");
    explain("quorum-latch", "--tests 12000");
    EXPECT_PART(output(), "No atomic region");
    CU_ASSERT(!strstr(output(), "quorum.c:"));
}

TEST(explain_shows_the_side_of_a_data_race_that_has_no_lock)
{
    fixture_begin();
    fixture_write("flag.h", "#include <pthread.h>\nstatic pthread_mutex_t m;\nstatic int flag;\n"
                            "static inline void hoist(void) { pthread_mutex_lock(&m); flag = 1; "
                            "pthread_mutex_unlock(&m); }\n"
                            "static inline int peek(void) { return flag; }\n");
    EXPECT_EXIT(1, "duet run flag.h --test '{ hoist() } || { peek() }'");
    EXPECT_EXIT(0, "duet explain %s", fixture_id(0));
    EXPECT_PART(output(), "flag.h:5-5 in peek");
    EXPECT_PART(output(), "elsewhere is m, taken at flag.h:4.");
    CU_ASSERT(!strstr(output(), "in hoist"));
}

TEST(an_invariant_is_an_oracle_and_judges_repairs)
{
    fixture_begin();
    fixture_write(
        "pair.h",
        "#include <stdatomic.h>\nstruct pair { atomic_int left, right; };\n"
        "static inline void pair_init(struct pair *p) { p->left = p->right = 0; }\n"
        "static inline void pair_set(struct pair *p, int n) { p->left = n; p->right = n; }\n"
        "static inline _Bool pair_valid(struct pair *p) { return p->left == p->right; }\n");
    EXPECT_EXIT(0, "duet run pair.h --only pair_set " QUICK);
    fixture_write("duet.json", "{\"invariant\": \"pair_valid\"}");
    EXPECT_EXIT(1, "duet run pair.h --only pair_set " QUICK);
    EXPECT_PART(output(), "pair_valid(p) -> false");
    EXPECT_EXIT(0, "duet explain %s | grep -c 'would be valid'", fixture_id(0));
    EXPECT_TEXT(output(), "1\n");
}

static void expect_verdict(int status, const char *words, const char *edit)
{
    EXPECT_EXIT(
        status,
        "git checkout -q . && sed -i '%s' ringq.c && duet verify *.[hc] --before HEAD " QUICK,
        edit);
    EXPECT_PART(output(), words);
}

TEST(verify_rejects_each_kind_of_bad_patch)
{
    begin_with("ring-queue");
    EXPECT_EXIT(0, "git init -q && git add . && git -c user.name=test -c "
                   "user.email=test@example.org commit -qm old");
    expect_verdict(0, "gone ", "1i #define FIXED");
    expect_verdict(1, "rejected",
                   "s/if (ringq_size(queue) == 0)/if (!ringq_size(queue) || !ringq_size(queue))/");
    expect_verdict(1, "changed ", "s/if (ringq_size(queue) == 0)/if (true)/");
    expect_verdict(
        1, "deadlock in",
        "1i #define FIXED\n/^enum/a static pthread_mutex_t more;\n"
        "s/^    \\*value = .*/pthread_mutex_lock(\\&more); & pthread_mutex_unlock(\\&more);/\n"
        "/^size_t ringq_size/,$s/pthread_mutex_lock.*/pthread_mutex_lock(\\&more); & "
        "pthread_mutex_unlock(\\&more);/");
    EXPECT_EXIT(2, "duet verify *.[hc] --before nowhere");
    EXPECT_EXIT(2, "mkdir empty && duet verify *.[hc] --before empty");
}

TEST(a_reduced_suite_still_finds_the_bug)
{
    begin_with("ring-queue");
    EXPECT_EXIT(0, "duet reduce *.[hc] -DFIXED --seed 1 --tests 600 --depth 1 --suite least && "
                   "duet reduce *.[hc] -DFIXED --seed 1 --tests 600 --depth 1000 --suite all && "
                   "duet reduce *.[hc] -DFIXED --seed 1 --tests 600 --loss 10 --confidence 90 && "
                   "test $(wc -l <least) -le 8 && test $(wc -l <duet-suite.txt) -lt $(wc -l <all)");
    EXPECT_EXIT(0, "duet run *.[hc] -DFIXED --suite duet-suite.txt");
    EXPECT_EXIT(1, "duet run *.[hc] --suite duet-suite.txt");
    EXPECT_EXIT(2, "duet reduce *.[hc] --tests 10 --suite ringq.h");
    EXPECT_EXIT(2, "duet reduce *.[hc] --confidence 80");
}

TEST(explain_says_when_it_has_not_seen_every_way_to_fail)
{
    fixture_begin();
    fixture_write("wide.h",
                  "static _Atomic int count, cells[400];\nstatic inline int next(void)\n{\n"
                  "    int seen = count;\n"
                  "    for (int i = 0; i < CELLS; i++)\n        (void)cells[i];\n"
                  "    return count = seen + 1;\n}\n");
    EXPECT_EXIT(1, "duet run wide.h -DCELLS=400 --test '{ next() } || { next() }' --first");
    EXPECT_EXIT(0, "duet explain %s", fixture_id(0));
    EXPECT_PART(output(), "The test fails in at least ");
    EXPECT_EXIT(1, "duet run wide.h -DCELLS=1 --test '{ next() } || { next() }' --first");
    EXPECT_EXIT(0, "duet explain %s", fixture_id(0));
    EXPECT_PART(output(), " ways, and in none if");
}
