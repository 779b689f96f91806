#include "search/expand.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/offers.h"
#include "search/pace.h"
#include "search/shares.h"
#include "search/teardown.h"
#include "search/wide.h"

enum {
    DRAWS = DRAW_ANY + 1,
    TESTS_PER_CANDIDATE = 6,
    ENOUGH_STATISTIC_FAILURES = 3,
    COSTLY_CALL = 4000,
    OPERANDS_PER_PREFIX = 3, /* for each function */
};

struct expander {
    struct search *search;
    struct shares shares;
    uint8_t operands_tried[API_MAX_FUNCTIONS][MAX_SLOTS]; /* how many of each pool */
    struct offers_made *offers;
    struct table paths; /* of those that have been probed here */
    const struct probe *focus;
    struct candidates candidates;
    uint32_t probe_count;
    struct call_footprint *footprints[MAX_CANDIDATES]; /* of the probes */
    struct probe probes[MAX_CANDIDATES];
    uint64_t cheapest[API_MAX_FUNCTIONS]; /* the cost of a call of each function */
};

struct expander *expander_new(struct search *search)
{
    struct expander *expander = memory_reserve(sizeof *expander);
    expander->search = search;
    expander->offers = offers_new();
    expander->paths.limit = 1 << 20;
    return expander;
}

bool expander_has_probed(const struct expander *expander, uint64_t path)
{
    return table_get(&expander->paths, path);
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
    probe->draw = draw;
    probe_run(search, probe);
    *table_at(&expander->paths, probe->path) = 1;
    if (is_needlessly_costly(expander, probe) && probe != expander->focus) {
        probe->may_precede = false;
        return false;
    }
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

/* Gives the call each value that one of its arguments has newly been compared with. */
static bool probe_operands(struct expander *expander, const struct call *call)
{
    struct search *search = expander->search;
    unsigned left = OPERANDS_PER_PREFIX;
    bool novel = false;
    for (uint32_t slot = 0; slot < search->api->functions[call->function].slots; slot++) {
        const struct pool *pool = gen_operands(&search->gen, call->function, slot);
        uint8_t *tried = &expander->operands_tried[call->function][slot];
        for (; left && *tried < pool->count; left--) {
            struct call changed = *call;
            if (gen_set_operand(search->api, &changed, slot, pool->values[(*tried)++]))
                novel |= add_probe(expander, &changed, DRAW_ANY);
        }
    }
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
        if (i + 1 == draws)
            novel |= probe_operands(expander, &call);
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
    footprints_clear(search->footprints);
    bool novel = focus && probe_both_ways(expander, focus, DRAW_ANY);
    for (uint32_t i = 0; i < count && !budget_spent(search); i++)
        novel |= probe_function(expander, (start + i) % count, draws);
    for (uint32_t i = 0; i < expander->probe_count; i++)
        expander->footprints[i] = &expander->probes[i].footprint;
    footprints_join(search->footprints, expander->footprints, expander->probe_count);
    offer_probes(search, expander->offers, expander->probes, expander->probe_count);
    return novel;
}

/* More tests than this after one prefix would mostly repeat each other. */
static unsigned most_extra_tests(const struct expander *expander)
{
    return TESTS_PER_CANDIDATE * expander->candidates.count;
}

/* Returns whether a conflict was new. */
static bool race_routine_pairs(struct expander *expander, const struct call *focus)
{
    struct search *search = expander->search;
    uint64_t start = runner_cost(), budget = shares_left(&expander->shares, SHARE_ROUTINE);
    struct pairs_raced raced = pairs_race_new(search, &expander->candidates, budget);
    if (!raced.all)
        corpus_defer(search, focus);
    uint64_t end = MIN(start + budget, runner_cost() + check_scale_budget(PAIR_BUDGET));
    for (unsigned left = raced.all ? most_extra_tests(expander) : 0;
         left-- && runner_cost() < end && !budget_finished(search);)
        pairs_race_least_tried(search, &expander->candidates);
    shares_charge(&expander->shares, SHARE_ROUTINE);
    return raced.any;
}

static void race_wide_tests(struct expander *expander)
{
    struct search *search = expander->search;
    if (search->request->threads <= 2 && search->request->calls <= 1)
        return;
    for (unsigned left = most_extra_tests(expander);
         left-- && shares_left(&expander->shares, SHARE_WIDE) && !budget_finished(search);) {
        wide_race(search, &expander->candidates);
        shares_charge(&expander->shares, SHARE_WIDE);
    }
}

bool expand_prefix(struct expander *expander, const struct call *focus)
{
    struct search *search = expander->search;
    runner_save_prefix();
    expander->candidates.has_threads = runner_background_threads();
    bool novel = probe_all(expander, focus);
    if (!expander->candidates.count)
        return novel;
    novel |= pairs_race_prospects(search, &expander->candidates);
    teardown_race(search, &expander->candidates);
    shares_earn(&expander->shares, (struct outlook){novel, corpus_has_new_code(search->corpus),
                                                    wide_is_promising(&expander->candidates)});
    novel |= race_routine_pairs(expander, focus);
    race_wide_tests(expander);
    if (shares_left(&expander->shares, SHARE_TWINS))
        pairs_race_twins(search, &expander->candidates);
    shares_charge(&expander->shares, SHARE_TWINS);
    return novel;
}

void expand_combine(struct expander *expander)
{
    offer_combined(expander->search, expander->offers);
}
