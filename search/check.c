#include "search/check.h"

#include "base/bits.h"
#include "search/budget.h"
#include "search/effort.h"
#include "search/failure_sink.h"
#include "search/guards.h"
#include "search/pace.h"
#include "search/runaways.h"

enum { AFTER_FAILURE = 24, FIRST_BUDGET = 5000, BUDGET_SHARES = 32, FEW_LONE_RACES = 2 };

uint64_t check_young_budget(uint64_t budget)
{
    return MIN(budget, FIRST_BUDGET + runner_cost() / BUDGET_SHARES);
}

uint64_t check_scale_budget(uint64_t budget)
{
    return runner_background_threads() ? check_young_budget(budget) : budget;
}

static uint8_t *flags_of(const struct search *search, const struct call *a, const struct call *b)
{
    return &search->shared->feedback.pairs[pair_index(search->api, a->function, b->function)];
}

struct manner {
    bool is_glance, by_fault;
};

static void count_pair(struct search *search, const struct explored *explored, struct manner manner)
{
    const struct call *calls = test_concurrent(&search->test);
    for (uint32_t i = 0; i < 2 && explored->kinds == bit(KIND_DATA_RACE); i++)
        search->lone_races[calls[i].function]++;
    for (uint32_t i = 0; i < 2 && has_bit(explored->kinds, KIND_WRONG_RESULT); i++)
        search->statistic_failures += search->api->functions[calls[i].function].statistic;
    uint8_t *flags = flags_of(search, &calls[0], &calls[1]);
    enum pair_flag flag = harmful_kinds(explored->kinds)
                              ? (manner.by_fault ? PAIR_FAILED_BY_FAULT : PAIR_FAILED)
                          : explored->kinds                                       ? PAIR_RACY
                          : explored_in_full(explored)                            ? PAIR_COMPLETE
                          : manner.is_glance && result_passed(explored->obstacle) ? PAIR_GLANCED
                                                                                  : PAIR_SAMPLED;
    /* A test that the end of the search cuts short takes nothing from those that were finished. */
    bool cut_short = budget_spent(search) && result_passed(explored->obstacle) && *flags;
    if (!(*flags & flag) && (!(flag & (PAIR_SAMPLED | PAIR_GLANCED)) || !cut_short))
        *flags |= (uint8_t)flag;
    if (flag == PAIR_COMPLETE && !manner.is_glance && (*flags & PAIR_GLANCED))
        *flags &= (uint8_t)~PAIR_GLANCED;
}

static void count_call(struct search *search, uint32_t call, const struct explored *explored,
                       uint64_t cost)
{
    const struct test *test = &search->test;
    uint32_t function = test_concurrent(test)[call].function;
    struct function_statistics *counts = &search->statistics->functions[function];
    counts->tests++;
    counts->cost += cost / test->concurrent;
    if (has_bit(explored->judged, call) && !explored_is_misuse(explored)) {
        counts->raced |=
            test_concurrent(test)[test->concurrent - 1].thread > 1 || search->api->is_program;
    } else if (!result_passed(explored->obstacle) && !counts->raced) {
        counts->obstacle = explored->obstacle;
        snprintf(counts->detail, sizeof counts->detail, "%.60s %.138s",
                 search->api->functions[explored->function].name, explored->message);
    } else if (has_bit(explored->spun, call) && !counts->raced) {
        counts->obstacle = result_unknown(REASON_BUDGET);
        snprintf(counts->detail, sizeof counts->detail,
                 "%.60s spins for longer than duet waits, and no other call ends that",
                 search->api->functions[function].name);
    }
}

static void count_test(struct search *search, const struct explored *explored, struct manner manner,
                       uint64_t cost)
{
    const struct test *test = &search->test;
    search->statistics->complete += explored_in_full(explored);
    search->statistics->misused += explored_is_misuse(explored);
    for (uint32_t i = 0; i < test->concurrent; i++)
        count_call(search, i, explored, cost);
    if (explored_is_misuse(explored) || !explored->executions)
        return;
    /* A call that only ever spun has shown nothing of the pair. */
    if (test->concurrent == 2 && test_concurrent(test)[1].thread == 2 &&
        (explored->kinds || !(explored->spun & ~explored->judged)))
        count_pair(search, explored, manner);
    if (search->request->lists_tests)
        search_list_test(search);
}

/* Reusing freed memory multiplies the schedules, and seldom matters with only two calls. */
static unsigned draw_faults(struct search *search)
{
    bool spares_reuse = !rng_one_in(search_rng(search), search->test.concurrent <= 2 ? 8 : 2);
    return spares_reuse && search->request->source != TESTS_GIVEN
               ? FAULTS_INJECTED & ~bit(FAULT_REUSE)
               : FAULTS_INJECTED;
}

/* Of a generated test that has passed under every schedule, this keeps PASSED and the set of faults
 * that it need not get again. */
enum { PASSED = 1 << FAULT_COUNT };

static struct explored check_once(struct search *search, uint64_t budget, bool faults)
{
    const struct test *test = &search->test;
    struct statistics *statistics = search->statistics;
    struct random_scheduler random = random_scheduler_make(rng_next(search_rng(search)));
    struct exploration exploration = {
        .listener = failure_sink_listener(search->failure_sink),
        .scheduler = search->request->sample ? &random.scheduler : NULL,
        .samples = true,
        .budget = budget,
        .after_failure = search->request->source == TESTS_GIVEN ? 0 : AFTER_FAILURE};
    uint64_t hash = test_hash(search->api, test);
    unsigned wanted = faults ? draw_faults(search) : 0;
    if (!((wanted | PASSED) & ~table_get(&search->passed_tests, hash)))
        return (struct explored){0};
    if (runaways_skip_test(search))
        return (struct explored){.obstacle = result_unknown(REASON_BUDGET)};
    uint64_t cost = runner_cost();
    double start = pace_start_test(search);
    if (!statistics->tests++)
        statistics->cpu_seconds_before_tests = budget_cpu_seconds(search);
    hyperloglog_add(&statistics->distinct_tests, hash);
    /* If the worker dies, the test's functions take the blame in turn. */
    search->status->function =
        (int)test_concurrent(test)[statistics->tests % test->concurrent].function;
    effort_begin(search, budget);
    struct explored explored = explore(search, &exploration);
    exploration.faults = wanted & runner_useful_faults(explored.faults_offered);
    faults &=
        exploration.faults && !explored_is_misuse(&explored) && !harmful_kinds(explored.kinds);
    if (faults && !effort_is_spent(search)) {
        exploration.only_for_faults = true;
        struct explored faulty = explore(search, &exploration);
        explored_add(&explored, &faulty);
    }
    explored.exhausted &= effort_end(search);
    if (explored_in_full(&explored) && !explored.kinds &&
        search->request->source == TESTS_GENERATED)
        *table_at(&search->passed_tests, hash) |= PASSED | wanted | ~explored.faults_offered;
    count_test(search, &explored, (struct manner){budget <= GLANCE_BUDGET, faults},
               runner_cost() - cost);
    pace_charge_test(search, start);
    if (result_has_reason(explored.obstacle, REASON_BUDGET) && !budget_spent(search))
        runaways_note_test(search, explored.function);
    guards_note_failure(search, explored.kinds);
    if (search->test_listener)
        search->test_listener->checked(search->test_listener, &explored);
    search->status->function = NO_FUNCTION;
    return explored;
}

/* Whether a glance has seen a data race in a function that has shown few, and was cut short before
 * it could see any harm. */
static bool deserves_longer_look(const struct search *search, const struct explored *explored)
{
    const struct call *calls = test_concurrent(&search->test);
    return explored->kinds == bit(KIND_DATA_RACE) && !explored->exhausted &&
           search->test.concurrent == 2 &&
           MAX(search->lone_races[calls[0].function], search->lone_races[calls[1].function]) <=
               FEW_LONE_RACES;
}

struct explored check_test(struct search *search, uint64_t budget, bool faults)
{
    struct explored explored = check_once(search, budget, faults);
    if (budget <= GLANCE_BUDGET && deserves_longer_look(search, &explored) &&
        !budget_finished(search))
        return check_once(search, PAIR_BUDGET, faults);
    return explored;
}

unsigned check_pair_flags(const struct search *search)
{
    unsigned flags = 0;
    const struct call *calls = test_concurrent(&search->test),
                      *end = calls + search->test.concurrent;
    for (const struct call *a = calls; a < end; a++)
        for (const struct call *b = a + 1; b < end; b++)
            if (a->thread != b->thread)
                flags |= *flags_of(search, a, b);
    return flags;
}
