/* The parts of the search, on a subject whose calls do as their number says. */
#include "base/bits.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/exchange.h"
#include "search/probe.h"
#include "tests/search/judge_rig.h"

#include <stdlib.h>

enum {
    ADD_ATOMICALLY,
    ADD_IN_TWO_STEPS,
    ADD_PLAINLY,
    LOAD,
    LOAD_OTHER,
    CRASH,
    RUN_A_BLOCK,
    ADD_OFTEN
};

void __sanitizer_cov_trace_pc(void);

static uint32_t *words;

static void prepare(void)
{
    words = LIBC(calloc)(16, sizeof *words);
}

static uint64_t act(uint64_t number)
{
    uint32_t value;
    switch (number) {
    case ADD_ATOMICALLY:
        return rig_add(words, 1, __ATOMIC_SEQ_CST);
    case ADD_IN_TWO_STEPS:
        value = rig_load(words, __ATOMIC_SEQ_CST);
        rig_store(words, value + 1, __ATOMIC_SEQ_CST);
        return value;
    case ADD_PLAINLY:
        rig_write(words + 1, 1, 1);
        return 0;
    case ADD_OFTEN:
        for (unsigned i = 0; i < 6; i++)
            rig_add(words, 1, __ATOMIC_SEQ_CST);
        return 0;
    case RUN_A_BLOCK:
        __sanitizer_cov_trace_pc();
        return 0;
    case CRASH:
        return rig_load(NULL, __ATOMIC_SEQ_CST);
    default:
        return rig_load(number == LOAD ? words : words + 8, __ATOMIC_SEQ_CST);
    }
}

static struct search *begin(uint64_t first, uint64_t second)
{
    static struct scenario scenario;
    scenario = (struct scenario){prepare, act, .count = 2, .calls = {{1, first}, {2, second}}};
    rig_load_scenario(&scenario);
    runner_use_sites(NULL);
    return rig_search((struct search_request){.shards = 1, .threads = 2, .calls = 1});
}

static uint32_t logged(const struct search *search)
{
    return failure_log_count(&search->shared->failures);
}

TEST(a_correct_pair_is_explored_in_full_and_logs_nothing)
{
    struct search *search = begin(ADD_ATOMICALLY, ADD_ATOMICALLY);
    struct explored explored = check_test(search, PAIR_BUDGET, true);
    CU_ASSERT(explored_in_full(&explored) && !explored.kinds);
    CU_ASSERT_EQUAL(explored.executions, 2);
    CU_ASSERT_EQUAL(check_pair_flags(search), PAIR_COMPLETE);
    CU_ASSERT_EQUAL(logged(search), 0);
    CU_ASSERT(search->statistics->functions[search->test.calls[1].function].raced);
}

TEST(a_generated_test_that_has_passed_in_full_does_not_run_again)
{
    struct search *search = begin(ADD_ATOMICALLY, ADD_ATOMICALLY);
    CU_ASSERT_EQUAL(check_test(search, PAIR_BUDGET, false).executions, 2);
    CU_ASSERT_EQUAL(check_test(search, PAIR_BUDGET, true).executions, 0);
    CU_ASSERT_EQUAL(search->statistics->tests, 1);
}

TEST(a_lost_update_is_logged_once_however_often_it_happens)
{
    struct search *search = begin(ADD_IN_TWO_STEPS, ADD_IN_TWO_STEPS);
    const struct failure_record *record = search->shared->failures.records;
    CU_ASSERT_EQUAL(check_test(search, PAIR_BUDGET, false).kinds, bit(KIND_WRONG_RESULT));
    uint64_t count = record->count;
    check_test(search, PAIR_BUDGET, false);
    CU_ASSERT_EQUAL(logged(search), 1);
    CU_ASSERT(record->state == RECORD_PENDING && record->kind == KIND_WRONG_RESULT);
    CU_ASSERT(count > 0 && record->count == 2 * count && record->tests == 1);
    CU_ASSERT_EQUAL(check_pair_flags(search), PAIR_FAILED);
}

TEST(a_race_that_does_no_harm_is_logged_as_a_race)
{
    struct search *search = begin(ADD_PLAINLY, ADD_PLAINLY);
    CU_ASSERT_EQUAL(check_test(search, PAIR_BUDGET, false).kinds, bit(KIND_DATA_RACE));
    CU_ASSERT(logged(search) == 1 && search->shared->failures.records->kind == KIND_DATA_RACE);
    CU_ASSERT_EQUAL(check_pair_flags(search), PAIR_RACY);
}

TEST(a_test_that_crashes_serially_is_a_misuse_and_races_nothing)
{
    struct search *search = begin(CRASH, LOAD);
    struct explored explored = check_test(search, PAIR_BUDGET, true);
    CU_ASSERT(explored_is_misuse(&explored));
    EXPECT_TEXT(explored.message, "uses a null pointer");
    CU_ASSERT(!logged(search) && !check_pair_flags(search) && search->statistics->misused == 1);
    CU_ASSERT_FALSE(search->statistics->functions[search->test.calls[1].function].raced);
}

TEST(the_budget_of_executions_cuts_a_test_short)
{
    begin(ADD_IN_TWO_STEPS, ADD_IN_TWO_STEPS);
    struct search *search = rig_search((struct search_request){.shards = 1, .executions = 1});
    CU_ASSERT_FALSE(budget_finished(search));
    struct explored explored = check_test(search, PAIR_BUDGET, false);
    CU_ASSERT(explored.executions == 1 && !explored_in_full(&explored));
    CU_ASSERT(budget_finished(search));
}

static struct probe probe_of(struct search *search, uint64_t number)
{
    struct probe probe = {.call = *test_concurrent(rig_test())};
    probe.call.thread = 0;
    probe.call.arguments->value = number;
    probe_run(search, &probe);
    return probe;
}

TEST(a_probe_tells_whether_its_call_changes_the_state)
{
    struct search *search = begin(LOAD, LOAD);
    CU_ASSERT(probe_of(search, ADD_ATOMICALLY).mutates);
    CU_ASSERT_FALSE(probe_of(search, LOAD).mutates);
}

TEST(the_corpus_gives_each_fresh_entry_once_and_new_code_first)
{
    struct search *search = begin(LOAD, LOAD);
    struct call by_path = probe_of(search, LOAD).call, by_code = probe_of(search, LOAD_OTHER).call;
    corpus_add_focus(search, &by_path, 1, NOVELTY_PATH);
    corpus_add_focus(search, &by_code, 2, NOVELTY_CODE);
    corpus_add_focus(search, &by_path, 1, NOVELTY_CODE);
    const struct call *focus = corpus_load(search, corpus_next_fresh(search->corpus));
    CU_ASSERT(focus && focus->arguments->value == LOAD_OTHER && search->test.prefix == 1);
    focus = corpus_load(search, corpus_next_fresh(search->corpus));
    CU_ASSERT(focus && focus->arguments->value == LOAD);
    CU_ASSERT_PTR_NULL(corpus_next_fresh(search->corpus));
    CU_ASSERT_PTR_NOT_NULL(corpus_pick(search->corpus, search_rng(search)));
}

TEST(the_corpus_gives_the_most_promising_entry_first_and_a_deferred_one_last)
{
    struct search *search = begin(LOAD, LOAD);
    struct call dull = probe_of(search, LOAD).call, promising = probe_of(search, LOAD_OTHER).call;
    corpus_defer(search, NULL);
    corpus_add_promising(search, &dull, 1);
    corpus_add_promising(search, &promising, 5);
    corpus_load(search, corpus_next_fresh(search->corpus));
    CU_ASSERT(search->test.prefix == 2 && search->test.calls[1].arguments->value == LOAD_OTHER);
    corpus_load(search, corpus_next_fresh(search->corpus));
    CU_ASSERT(search->test.prefix == 2 && search->test.calls[1].arguments->value == LOAD);
    CU_ASSERT_EQUAL(corpus_next_fresh(search->corpus)->length, 1);
}

TEST(a_glance_is_cut_short_and_then_leaves_the_pair_unfinished)
{
    struct search *search = begin(ADD_OFTEN, ADD_OFTEN);
    uint64_t before = runner_cost();
    struct explored explored = check_test(search, GLANCE_BUDGET, false);
    CU_ASSERT(explored.executions > 0 && !explored_in_full(&explored));
    CU_ASSERT(runner_cost() - before < 2 * (uint64_t)GLANCE_BUDGET);
    CU_ASSERT_EQUAL(check_pair_flags(search), PAIR_GLANCED);
}

TEST(a_test_that_is_explored_in_full_makes_up_for_a_glance)
{
    struct search *search = begin(ADD_OFTEN, ADD_OFTEN);
    check_test(search, GLANCE_BUDGET, false);
    struct explored explored = check_test(search, 100 * (uint64_t)PAIR_BUDGET, false);
    CU_ASSERT(explored_in_full(&explored));
    CU_ASSERT_EQUAL(check_pair_flags(search), PAIR_COMPLETE);
}

TEST(a_worker_keeps_anothers_prefix_if_it_reaches_new_code)
{
    static struct search other;
    struct search *search = begin(RUN_A_BLOCK, LOAD);
    search->request = &(struct search_request){.exchanges = true};
    other = *search;
    other.scope.test = &other.test;
    other.exchange = exchange_new();
    other.corpus = corpus_new();
    struct call calls[] = {search->test.calls[1], search->test.calls[2]};
    calls[0].thread = calls[1].thread = 0;
    exchange_offer(search, &calls[1]);
    exchange_take(&other);
    CU_ASSERT_PTR_NULL(corpus_pick(other.corpus, search_rng(search)));
    exchange_offer(search, &calls[0]);
    exchange_take(search);
    exchange_take(&other);
    CU_ASSERT_PTR_NULL(corpus_pick(search->corpus, search_rng(search)));
    const struct corpus_entry *entry = corpus_pick(other.corpus, search_rng(search));
    CU_ASSERT(entry && entry->length == 2);
}
