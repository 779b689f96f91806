#include "search/expand.h"

#include "base/bits.h"
#include "base/memory.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/pace.h"
#include "search/supply.h"
#include "search/teardown.h"
#include "search/wide.h"

enum {
    DRAWS = DRAW_ANY + 1,
    EXTRA_TESTS = 6,
    ENOUGH_STATISTIC_FAILURES = 3,
    COSTLY_CALL = 4000,
    COST_BEFORE_WIDE = 20000,
};

struct expander {
    struct search *search;
    uint64_t wide_cost;       /* of all wide tests */
    uint64_t cost_at_novelty; /* of all else, when something was last new */
    const struct probe *focus;
    struct candidates candidates;
    uint32_t probe_count;
    struct probe probes[MAX_CANDIDATES];
    uint64_t cheapest[API_MAX_FUNCTIONS]; /* the cost of a call of each function */
};

struct expander *expander_new(struct search *search)
{
    struct expander *expander = memory_reserve(sizeof *expander);
    expander->search = search;
    return expander;
}

static bool is_probed(const struct expander *expander, const struct call *call)
{
    const struct api *api = expander->search->api;
    uint64_t hash = call_hash(api, call);
    for (uint32_t i = expander->probe_count;
         i-- > 0 && expander->probes[i].call.function == call->function;)
        if (call_hash(api, &expander->probes[i].call) == hash)
            return true;
    return false;
}

/* A large argument mostly makes a call do more of the same, and makes every test with it slow. */
static bool is_needlessly_costly(struct expander *expander, const struct probe *probe)
{
    uint64_t *least = &expander->cheapest[probe->call.function];
    if (probe->end == CALL_END_CLEAN && (!*least || probe->cost < *least))
        *least = probe->cost + 1;
    return probe->cost > COSTLY_CALL + 8 * *least && !probe->novelty;
}

/* Keeps the prefix with the probed call at its end, if that leads to a state worth testing. */
static void offer_to_corpus(struct search *search, const struct probe *probe, enum draw draw)
{
    const struct function *function = &search->api->functions[probe->call.function];
    bool makes = function->product.kind != TYPE_VOID && runner_variable(search->test.prefix).live;
    if (probe->end != CALL_END_CLEAN || !(probe->mutates || makes) ||
        (function->opens && runner_variable(search->test.prefix).value) ||
        supply_is_pointless(search, probe->call.function))
        return;
    /* A second object takes no new path, but lets calls interact in new ways. */
    bool second = makes && function->role != ROLE_OPERATION && search->test.prefix <= 2;
    if (probe->novelty || (second && draw == DRAW_FRESH))
        corpus_add(search, &probe->call, NULL, MAX(probe->novelty, NOVELTY_PATH));
}

/* Statistics that are not exact fail beside nearly every function, and are one finding. */
static bool is_spent_statistic(const struct search *search, uint32_t function)
{
    return search->api->functions[function].statistic &&
           search->statistic_failures >= ENOUGH_STATISTIC_FAILURES;
}

/* Returns whether the call did something new. */
static bool add_probe(struct expander *expander, const struct call *call, enum draw draw)
{
    struct search *search = expander->search;
    struct candidates *candidates = &expander->candidates;
    if (expander->probe_count == MAX_CANDIDATES || is_probed(expander, call))
        return false;
    struct probe *probe = &expander->probes[expander->probe_count++];
    probe->call = *call;
    probe_run(search, probe);
    if (is_needlessly_costly(expander, probe) && probe != expander->focus)
        return false;
    offer_to_corpus(search, probe, draw);
    if ((probe->end == CALL_END_CLEAN || probe->end == CALL_END_BLOCKED) &&
        gen_may_race(&search->gen, call->function) && !is_spent_statistic(search, call->function)) {
        candidates->probes[candidates->count++] = probe;
        candidates->focus = probe == expander->focus ? probe : candidates->focus;
    }
    return probe->novelty;
}

/* Also probes the call with two of its arguments swapped. */
static bool probe_both_ways(struct expander *expander, const struct call *call, enum draw draw)
{
    struct call mirrored = *call;
    bool novel = add_probe(expander, call, draw);
    if (gen_mirror(expander->search->api, &mirrored))
        novel |= add_probe(expander, &mirrored, draw);
    return novel;
}

static bool probe_function(struct expander *expander, uint32_t function, unsigned draws)
{
    struct search *search = expander->search;
    bool novel = false;
    struct call call;
    if (!search_may_call(search, function) || pace_holds_back(search, function) ||
        search->api->functions[function].role == ROLE_STARTUP)
        return false;
    unsigned first = draws < DRAWS ? rng_below(search_rng(search), DRAWS) : 0;
    for (unsigned i = 0; i < draws; i++) {
        enum draw draw = (first + i) % DRAWS;
        if (!gen_call(&search->gen, &search->scope, function, draw, &call))
            break;
        novel |= probe_both_ways(expander, &call, draw);
    }
    return novel;
}

static bool probe_all(struct expander *expander, const struct call *focus)
{
    struct search *search = expander->search;
    uint32_t count = search->api->function_count, start = rng_below(search_rng(search), count);
    unsigned draws = MAX(1, MIN(DRAWS, MAX_CANDIDATES / count / 2));
    expander->probe_count = expander->candidates.count = 0;
    expander->candidates.focus = NULL;
    expander->focus = focus ? expander->probes : NULL;
    bool novel = focus && probe_both_ways(expander, focus, DRAW_ANY);
    for (uint32_t i = 0; i < count && !budget_spent(search); i++)
        novel |= probe_function(expander, (start + i) % count, draws);
    return novel;
}

/* Wide tests get a quarter of the cost, and up to two thirds as pairs stop finding new things. */
static bool wide_is_due(const struct expander *expander)
{
    const struct search_request *request = expander->search->request;
    uint64_t since_novelty = runner_cost() - expander->wide_cost - expander->cost_at_novelty;
    return (request->threads > 2 || request->calls > 1) &&
           expander->wide_cost + COST_BEFORE_WIDE / 3 <
               expander->cost_at_novelty / 3 + 2 * since_novelty;
}

static void race_extra_tests(struct expander *expander)
{
    struct search *search = expander->search;
    uint64_t end = runner_cost() + check_scale_budget(PAIR_BUDGET);
    for (unsigned i = 0; i < EXTRA_TESTS && runner_cost() < end && !budget_finished(search); i++)
        pairs_race_least_tried(search, &expander->candidates);
    for (unsigned i = 0; i < EXTRA_TESTS && wide_is_due(expander) && !budget_finished(search);
         i++) {
        uint64_t before = runner_cost();
        wide_race(search, &expander->candidates);
        expander->wide_cost += runner_cost() - before;
    }
}

bool expand_prefix(struct expander *expander, const struct call *focus)
{
    runner_save_prefix();
    expander->candidates.has_threads = runner_background_threads();
    bool novel = probe_all(expander, focus);
    struct pairs_raced raced = pairs_race_new(expander->search, &expander->candidates);
    if (!raced.all || raced.put_off)
        corpus_defer(expander->search, focus);
    teardown_race(expander->search, &expander->candidates);
    novel |= raced.any;
    if (novel)
        expander->cost_at_novelty = runner_cost() - expander->wide_cost;
    if (expander->candidates.count && !(raced.any && raced.put_off))
        race_extra_tests(expander);
    pairs_race_twins(expander->search, &expander->candidates);
    return novel;
}
