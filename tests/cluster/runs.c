/* Ranking, verdicts and the joining of shards, on hand-made runs. */
#include "cluster/cluster.h"
#include "tests/fixture.h"

/* Returns a run that has tested something, and has no finding. */
static struct run *make_run(void)
{
    struct run *run = run_new();
    run->stats = (struct stats){.tests = 10, .executions = 100};
    return run;
}

/* The finding has one cluster, with 5 failures of `function` against itself. */
static struct finding *add_finding(GPtrArray *findings, const char *id, enum kind kind,
                                   const char *function)
{
    struct finding *finding = finding_new();
    g_autoptr(GPtrArray) functions = list_new();
    finding->id = g_intern_string(id);
    finding->kind = kind;
    finding->location.function = function;
    finding->field = "count";
    finding->test = intern_printf("{ %1$s() } || { %1$s() }", function);
    list_add(functions, function);
    list_add(functions, function);
    finding_count(finding, functions, kind, 5, 1);
    g_ptr_array_add(findings, finding);
    return finding;
}

static const char *ids(const GPtrArray *findings)
{
    const char *text = "";
    FOR_EACH (const struct finding, finding, findings)
        text = intern_printf("%s%s%s", text, *text ? " " : "", finding->id);
    return text;
}

TEST(findings_rank_by_verdict_then_harm_then_id)
{
    struct run *run = make_run();
    add_finding(run->findings, "a1", KIND_DOUBLE_FREE, "f")->verdict = VERDICT_EXPECTED;
    add_finding(run->findings, "b1", KIND_DATA_RACE, "f");
    add_finding(run->findings, "d1", KIND_CRASH, "f");
    add_finding(run->findings, "c1", KIND_CRASH, "f")->verdict = VERDICT_BUG;
    run_rank(run);
    EXPECT_TEXT(ids(run->findings), "c1 d1 b1 a1");
    run_free(run);
}

TEST(a_prefix_names_a_finding_only_if_it_is_unique)
{
    struct run *run = make_run();
    add_finding(run->findings, "ab12", KIND_CRASH, "f");
    const struct finding *fixed = add_finding(run->fixed, "ab34", KIND_CRASH, "f");
    CU_ASSERT_PTR_EQUAL(run_find(run, "ab3", NULL), fixed);
    CU_ASSERT_PTR_NULL(run_finding(run, "ab34"));
    CU_ASSERT(!run_find(run, "ab", NULL) && !run_find(run, "", NULL) && !run_find(run, "c", NULL));
    run_free(run);
}

static void add_function(struct run *run, const char *name, bool raced)
{
    *APPEND(run->functions, struct function_result) =
        (struct function_result){.name = g_intern_string(name), .raced = raced};
}

TEST(a_run_passes_only_if_it_raced_something)
{
    struct run *run = make_run();
    run->config = cJSON_Parse("{\"accept\": {\"not-raced\": [\"*\"], \"nothing-raced\": [\"*\"]}}");
    add_function(run, "f", false);
    gaps_add(run, GAP_NOT_RACED, "f", (struct obstacle){"was not reached", NULL});
    gaps_settle(run);
    CU_ASSERT(run_status(run) == STATUS_GAPS && run->accepted_gaps->len == 1);
    add_function(run, "g", true);
    gaps_settle(run);
    CU_ASSERT(run_status(run) == STATUS_CLEAN && run->accepted_gaps->len == 1);
    run_free(run);
}

TEST(code_that_another_shard_has_judged_is_no_gap)
{
    struct run *whole = make_run(), *part = make_run();
    const struct obstacle obstacle = {"has code that no judged execution ran", NULL};
    whole->shards = part->shards = 2;
    add_function(whole, "f", true);
    add_function(part, "f", true);
    gaps_add(whole, GAP_OVERRUN, "f", obstacle)->code = "10:1 20:2";
    gaps_add(whole, GAP_UNMODELLED, "f", obstacle)->code = "20:2 30:3";
    gaps_settle(whole);
    CU_ASSERT(run_status(whole) == STATUS_CLEAN && whole->deferred_gaps->len == 2);
    list_add(part->judged_code, "10:1");
    list_add(part->judged_code, "20:2");
    join_run(whole, part);
    whole->shards = 1;
    gaps_settle(whole);
    CU_ASSERT(whole->gaps->len == 1 && gaps_find(whole->gaps, GAP_UNMODELLED, "f"));
    run_free(whole);
    run_free(part);
}

static void mark(struct finding *finding, enum verdict verdict, const char *why)
{
    finding->verdict = verdict;
    finding->why = why;
    CU_ASSERT(verdicts_store(VERDICTS_FILE, finding, NULL));
}

TEST(stored_verdicts_are_sorted_and_cover_only_their_ids)
{
    struct run *run = make_run();
    struct finding *second = add_finding(run->findings, "b2", KIND_CRASH, "f"),
                   *first = add_finding(run->findings, "a1", KIND_CRASH, "f");
    fixture_begin();
    fixture_write(VERDICTS_FILE, "{\"format\": 1, \"owner\": \"us\", \"verdicts\": []}");
    mark(second, VERDICT_BUG, "replaced");
    mark(first, VERDICT_EXPECTED, "one consumer");
    mark(second, VERDICT_EXPECTED, "by design");
    g_autoptr(cJSON) verdicts = verdicts_load(VERDICTS_FILE, NULL);
    EXPECT_TEXT(json_text(verdicts, "owner"), "us");
    CU_ASSERT_EQUAL(cJSON_GetArraySize(verdicts_list(verdicts)), 2);
    EXPECT_TEXT(json_text(cJSON_GetArrayItem(verdicts_list(verdicts), 0), "id"), "a1");
    second->verdict = VERDICT_NEW;
    verdicts_apply(verdicts, run);
    CU_ASSERT_EQUAL(run_status(run), STATUS_CLEAN);
    second->id = "b22";
    verdicts_apply(verdicts, run);
    EXPECT_TEXT(first->why, "one consumer");
    CU_ASSERT(second->verdict == VERDICT_NEW && !*second->why);
    CU_ASSERT_EQUAL(run_status(run), STATUS_FINDINGS);
    run_free(run);
}

TEST(a_verdict_needs_an_id_and_a_decision)
{
    static const char *const entries[] = {"{\"status\": \"bug\"}", "{\"id\": \"a1\"}",
                                          "{\"id\": \"a1\", \"status\": \"new\"}"};
    fixture_begin();
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++) {
        g_autoptr(GError) error = NULL;
        fixture_write(VERDICTS_FILE, intern_printf("{\"verdicts\": [%s]}", entries[i]));
        CU_ASSERT_PTR_NULL(verdicts_load(VERDICTS_FILE, &error));
        EXPECT_PART(error ? error->message : "", "needs an \"id\"");
    }
}

TEST(joined_shards_have_one_finding_for_each_id)
{
    struct run *whole = make_run(), *part = make_run();
    add_finding(whole->findings, "a1", KIND_DATA_RACE, "f")->first = (struct first_failure){7, 0.5};
    add_finding(whole->fixed, "b2", KIND_CRASH, "f");
    add_finding(whole->fixed, "c3", KIND_CRASH, "f");
    add_finding(part->findings, "a1", KIND_CRASH, "g")->first = (struct first_failure){90, 2};
    add_finding(part->findings, "b2", KIND_CRASH, "f");
    add_finding(part->fixed, "c3", KIND_CRASH, "f");
    part->interrupted = true;
    join_run(whole, part);
    EXPECT_TEXT(ids(whole->findings), "a1 b2");
    EXPECT_TEXT(ids(whole->fixed), "c3");
    const struct finding *joined = whole->findings->pdata[0];
    CU_ASSERT(joined->kind == KIND_CRASH && joined->clusters->len == 2);
    CU_ASSERT(finding_failures(joined) == 10 && joined->first.executions == 7);
    CU_ASSERT(whole->stats.tests == 20 && whole->stats.executions == 200 && whole->interrupted);
    run_free(whole);
    run_free(part);
}

TEST(a_joined_pair_is_explored_in_full_only_if_it_is_in_every_shard)
{
    static const enum pair_state cases[][3] = {
        {PAIR_STATE_COMPLETE, PAIR_STATE_COMPLETE, PAIR_STATE_COMPLETE},
        {PAIR_STATE_COMPLETE, PAIR_STATE_SAMPLED, PAIR_STATE_SAMPLED},
        {PAIR_STATE_SAMPLED, PAIR_STATE_COMPLETE, PAIR_STATE_SAMPLED},
        {PAIR_STATE_FAILED, PAIR_STATE_SAMPLED, PAIR_STATE_FAILED},
        {PAIR_STATE_COMPLETE, PAIR_STATE_FAILED, PAIR_STATE_FAILED},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        struct run *whole = make_run(), *part = make_run();
        for (unsigned function = 0; function < 2; function++) {
            add_function(whole, function ? "g" : "f", true);
            add_function(part, function ? "g" : "f", true);
        }
        pairs_raise(whole, 0, 1, cases[i][0]);
        pairs_raise(part, 1, 0, cases[i][1]);
        join_run(whole, part);
        EXPECT(pairs_count(whole, cases[i][2]) == 1 && pairs_state(whole, 0, 1) == cases[i][2],
               "case %zu", i);
        run_free(whole);
        run_free(part);
    }
}

TEST(a_function_is_tested_if_any_shard_tested_it)
{
    struct run *whole = make_run(), *part = make_run();
    struct function_result *function = APPEND(whole->functions, struct function_result);
    *function =
        (struct function_result){.name = g_intern_string("f"), .why_not = "was not reached"};
    CU_ASSERT_FALSE(join_fits(whole, part));
    *APPEND(part->functions, struct function_result) =
        (struct function_result){.name = function->name, .tested = true, .calls = 3, .points = 2};
    CU_ASSERT_FATAL(join_fits(whole, part));
    join_run(whole, part);
    CU_ASSERT(function->tested && !function->why_not && function->calls == 3 &&
              function->points == 2);
    run_free(whole);
    run_free(part);
}
