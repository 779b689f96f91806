#include "search/pairs.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/guards.h"
#include "search/pace.h"
#include "search/prefix.h"
#include "search/recipes.h"

#include <stdlib.h>

enum {
    TOURNAMENT = 6,
    TWINS_PER_PREFIX = 4,
    TWIN_ATTEMPTS = 8,
    CHEAP_CALL = 512,
    NEW_PAIRS_BUDGET = 3000000,
    FAIR_SHARES = 2, /* past this many shares of the cost, a pair only gets its new conflicts */
    COST_UNIT = 256,
    TESTS_PER_TURN = 64,
    UNLOCKED_TURNS = 4, /* for each turn at other conflicts */
    MIN_CONFLICTS = 1 << 14,
    CONFLICTS_PER_PAIR = 64,
};

struct pair_selector {
    struct table costs;             /* by pair of functions, in COST_UNIT */
    uint8_t repeats[MAX_CONFLICTS]; /* how often this worker has raced each conflict again */
    struct table turns;             /* by path: the new conflicts in which it has been raced */
};

struct pair_selector *pair_selector_new(void)
{
    struct pair_selector *selector = memory_reserve(sizeof *selector);
    selector->costs.limit = selector->turns.limit = 1 << 24;
    return selector;
}

static size_t index_of_pair(const struct search *search, const struct probe *a,
                            const struct probe *b)
{
    return pair_index(search->api, a->call.function, b->call.function);
}

/* Two calls with no conflict cannot fail. Each pair of functions runs once even so, for the report
 * to say that it has. */
static bool is_worth_racing(const struct search *search, const struct probe *a,
                            const struct probe *b, uint64_t conflict)
{
    return !pace_holds_back(search, a->call.function) &&
           !pace_holds_back(search, b->call.function) &&
           (conflict || !search->shared->feedback.pairs[index_of_pair(search, a, b)]) &&
           gen_compatible(&search->gen, &search->scope, &a->call, &b->call) &&
           guards_allow_pair(search, &a->call, &b->call);
}

/* Returns the shared mark of whether the conflict between two calls has been raced. */
static uint8_t *tries_of(const struct search *search, const struct probe *a, const struct probe *b,
                         uint64_t conflict)
{
    size_t functions = search->api->function_count;
    size_t size =
        MIN(MAX(functions * functions * CONFLICTS_PER_PAIR, MIN_CONFLICTS), MAX_CONFLICTS);
    bool exposed = guards_pair_is_exposed(search, &a->call, &b->call);
    uint64_t key = hash_mix(a->path + b->path + (a == b) + (exposed ? 2 : 0), conflict);
    return &search->shared->feedback.conflicts[((key >> 32) * size) >> 32];
}

/* Makes the two calls the test's concurrent ones. Returns false when the contract forbids that. */
static bool place_calls(struct search *search, const struct call *a, const struct call *b)
{
    struct test *test = &search->test;
    for (uint32_t i = 0; i < 2; i++) {
        test->calls[test->prefix + i] = i ? *b : *a;
        gen_place(search->api, &test->calls[test->prefix + i], i + 1);
    }
    test->concurrent = 2;
    test->observers = 0;
    gen_make_bound_objects(&search->gen, test);
    return gen_valid(&search->gen, &search->scope);
}

/* Workers count their repeats apart, so that they do not keep writing the same memory. */
static uint8_t *repeats_of(const struct search *search, const uint8_t *tries)
{
    return &search->pair_selector->repeats[tries - search->shared->feedback.conflicts];
}

static unsigned count_tries(const struct search *search, const uint8_t *tries)
{
    return *tries + *repeats_of(search, tries);
}

/* A call that races with itself mostly keeps its key and changes its other values, so that the two
 * can be told apart. */
static bool place_probes(struct search *search, const struct probe *a, const struct probe *b,
                         bool novel)
{
    struct call second = b->call;
    if (a == b && (novel || !rng_one_in(search_rng(search), 4)))
        gen_vary(search->api, &second, novel || rng_one_in(search_rng(search), 2));
    return place_calls(search, &a->call, &second);
}

static void race(struct search *search, const struct probe *a, const struct probe *b,
                 uint8_t *tries)
{
    struct table *costs = &search->pair_selector->costs;
    bool novel = !*tries;
    uint8_t *count = novel ? tries : repeats_of(search, tries);
    *count = (uint8_t)(*count + (*count < UINT8_MAX));
    if (!place_probes(search, a, b, novel))
        return;
    uint64_t before = runner_cost();
    uint32_t *spent = table_at(costs, index_of_pair(search, a, b));
    if (!novel && (uint64_t)*spent * costs->count > FAIR_SHARES * (before / COST_UNIT))
        return;
    bool faults = novel || rng_one_in(search_rng(search), 4);
    unsigned kinds = check_test(search, check_scale_budget(PAIR_BUDGET), faults).kinds;
    /* A race between equal calls may only seem harmless because they write the same. */
    if (novel && a == b && kinds == bit(KIND_DATA_RACE) && !budget_finished(search) &&
        gen_has_values(search->api, a->call.function)) {
        gen_vary(search->api,
                 &search->test.calls[search->test.prefix + search->test.concurrent - 1], false);
        check_test(search, check_scale_budget(PAIR_BUDGET), false);
    }
    *spent += (uint32_t)((runner_cost() - before) / COST_UNIT);
}

/* Each shard takes its own part of the new conflicts. */
static bool is_mine(const struct search *search, const uint8_t *tries)
{
    return (size_t)(tries - search->shared->feedback.conflicts) % search->request->shards ==
           search->request->shard;
}

static int compare_costs(const void *a, const void *b)
{
    const struct probe *first = *(const struct probe *const *)a,
                       *second = *(const struct probe *const *)b;
    int order =
        __builtin_clzll(second->cost | CHEAP_CALL) - __builtin_clzll(first->cost | CHEAP_CALL);
    return order ? order : (int)(first - second);
}

/* Most bugs in a path show with any partner. So at first each path gets only a few, and the search
 * goes on to other prefixes before it comes back for the rest. */
static bool take_turn(struct search *search, const struct probe *a, const struct probe *b)
{
    struct table *turns = &search->pair_selector->turns;
    bool unlocked = probe_conflict_is_unlocked(a, b);
    uint64_t keys[] = {a->path + unlocked, b->path + unlocked};
    uint64_t limit =
        (1 + search->statistics->tests / TESTS_PER_TURN) * (unlocked ? UNLOCKED_TURNS : 1);
    if (MIN(table_get(turns, keys[0]), table_get(turns, keys[1])) >= limit)
        return false;
    ++*table_at(turns, keys[0]);
    ++*table_at(turns, keys[1]);
    return true;
}

static void race_if_new(struct search *search, const struct probe *a, const struct probe *b,
                        uint64_t end, struct pairs_raced *raced)
{
    uint64_t conflict = probe_conflict(a, b);
    if (!is_worth_racing(search, a, b, conflict))
        return;
    uint8_t *tries = tries_of(search, a, b, conflict);
    if (*tries || !is_mine(search, tries))
        return;
    if (!take_turn(search, a, b)) {
        raced->put_off = true;
        return;
    }
    raced->all = !budget_finished(search) && runner_cost() <= end;
    raced->any |= raced->all;
    if (raced->all)
        race(search, a, b, tries);
}

struct pairs_raced pairs_race_new(struct search *search, struct candidates *candidates)
{
    const struct probe **probes = candidates->probes;
    struct pairs_raced raced = {.all = true};
    uint64_t end = runner_cost() + NEW_PAIRS_BUDGET;
    qsort(probes, candidates->count, sizeof(struct probe *), compare_costs);
    for (uint32_t j = 0; raced.all && j < candidates->count; j++)
        for (uint32_t i = j + 1; raced.all && i-- > 0;)
            if (probe_conflict_is_unlocked(probes[i], probes[j]))
                race_if_new(search, probes[i], probes[j], end, &raced);
    for (uint32_t i = 0; candidates->focus && raced.all && i < candidates->count; i++)
        race_if_new(search, candidates->focus, probes[i], end, &raced);
    for (uint32_t j = 0; raced.all && j < candidates->count; j++)
        for (uint32_t i = j + 1; raced.all && i-- > 0;)
            race_if_new(search, probes[i], probes[j], end, &raced);
    return raced;
}

void pairs_race_least_tried(struct search *search, const struct candidates *candidates)
{
    struct rng *rng = search_rng(search);
    const struct probe *best[2] = {NULL, NULL};
    uint8_t *fewest = NULL;
    for (unsigned round = 1 + rng_below(rng, TOURNAMENT); round--;) {
        const struct probe *a = candidates->probes[rng_below(rng, candidates->count)];
        const struct probe *b = candidates->probes[rng_below(rng, candidates->count)];
        uint64_t conflict = probe_conflict(a, b);
        if (!is_worth_racing(search, a, b, conflict))
            continue;
        uint8_t *tries = tries_of(search, a, b, conflict);
        if (!best[0] || count_tries(search, tries) < count_tries(search, fewest)) {
            fewest = tries;
            best[0] = a;
            best[1] = b;
        }
    }
    if (best[0])
        race(search, best[0], best[1], fewest);
}

void pairs_race_calls(struct search *search, const struct call *a, const struct call *b,
                      uint64_t budget)
{
    if (place_calls(search, a, b))
        check_test(search, budget, false);
}

static bool wants_twin(const struct search *search, const struct probe *probe)
{
    const struct call *call = &probe->call;
    return probe->writes_static && probe->end == CALL_END_CLEAN &&
           !pace_holds_back(search, call->function) &&
           api_first_class(search->api, &search->api->functions[call->function]) != NO_CLASS &&
           (!gen_compatible(&search->gen, &search->scope, call, call) ||
            guards_pair_is_exposed(search, call, call));
}

void pairs_race_twins(struct search *search, const struct candidates *candidates)
{
    uint32_t length = search->test.prefix;
    for (uint32_t i = 0, raced = 0; i < candidates->count && raced < TWINS_PER_PREFIX; i++) {
        const struct probe *probe = candidates->probes[i];
        uint8_t *tries = &search->shared->feedback.conflicts[probe->path % MAX_CONFLICTS];
        struct call twin;
        if (*tries >= TWIN_ATTEMPTS || !is_mine(search, tries) || budget_finished(search) ||
            search->test.prefix != length || !wants_twin(search, probe))
            continue;
        ++*tries;
        if (!raced++)
            runner_rewind();
        if (recipes_append_twin(search, &probe->call, &twin)) {
            *tries = TWIN_ATTEMPTS;
            gen_vary(search->api, &twin, true);
            runner_save_prefix();
            pairs_race_calls(search, &probe->call, &twin, check_scale_budget(PAIR_BUDGET));
        }
        search->test.prefix = MIN(search->test.prefix, length);
        prefix_rebuild(search);
    }
}
