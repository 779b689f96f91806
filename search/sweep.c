#include "search/sweep.h"

#include "base/bits.h"
#include "search/budget.h"
#include "search/guards.h"
#include "search/pace.h"
#include "search/pairs.h"
#include "search/probe.h"
#include "search/supply.h"

enum {
    EAGER_PASSES = 3,
    MAX_PASSES = 40,
    EAGER_SHARE = 2,
    COST_SHARE = 4,
    SWEEP_BUDGET = 3000,
};

static bool is_wanting(const struct search *search, uint32_t function)
{
    return search_may_call(search, function) && gen_may_race(&search->gen, function) &&
           !search->statistics->functions[function].raced &&
           !search->shared->feedback.pairs[pair_index(search->api, function, function)];
}

/* The second call gets the same objects if it may, and otherwise all new ones. */
static bool draw_pair(struct search *search, uint32_t function, enum draw how, struct call pair[2])
{
    struct scope *scope = &search->scope;
    if (!supply_start(search) || !supply_call(search, function, how, &pair[0]))
        return false;
    pair[1] = pair[0];
    if (gen_compatible(&search->gen, scope, &pair[0], &pair[1]) &&
        guards_allow_pair(search, &pair[0], &pair[1])) {
        gen_vary(search->api, &pair[1], true);
        return true;
    }
    scope->first = scope->length;
    bool drawn = supply_call(search, function, how, &pair[1]) && scope->length >= scope->first;
    scope->first = 0;
    return drawn;
}

static bool runs_alone(struct search *search, const struct call *call)
{
    struct probe probe = {.call = *call};
    probe_run(search, &probe);
    bool runs = probe.end == CALL_END_CLEAN || probe.end == CALL_END_BLOCKED;
    if (runs && probe.novelty)
        corpus_add_focus(search, call, probe.path, probe.novelty);
    return runs;
}

/* Whether a test of the call would be slow. The second probe tells a slow call from a first one. */
static bool is_slow(struct search *search, const struct call *call)
{
    bool slow = runs_alone(search, call) && pace_is_slow(search, call->function);
    for (uint32_t i = 0; i < search->test.prefix; i++) {
        uint32_t function = search->test.calls[i].function;
        slow |=
            search->api->functions[function].role != ROLE_STARTUP && pace_is_slow(search, function);
    }
    return slow;
}

/* A hurried pass leaves slow calls to a later one. */
static void race_with_itself(struct search *search, uint32_t function, enum draw how, bool hurried)
{
    struct call pair[2];
    if (!draw_pair(search, function, how, pair))
        return;
    runner_save_prefix();
    if (!runs_alone(search, &pair[0]) || (hurried && is_slow(search, pair)))
        return;
    pace_hurry(search, true);
    pairs_race_calls(search, &pair[0], &pair[1], SWEEP_BUDGET);
    pace_hurry(search, false);
}

/* These come first, since they show which atomics are only reference counts. */
static void race_retains(struct search *search)
{
    for (uint32_t function = 0; function < search->api->function_count && !budget_finished(search);
         function++)
        if (search->api->functions[function].role == ROLE_RETAIN && is_wanting(search, function))
            race_with_itself(search, function, DRAW_FRESH, false);
}

bool sweep_step(struct search *search, struct sweep *sweep)
{
    uint64_t count = search->api->function_count, before = runner_cost();
    if ((sweep->steps < EAGER_PASSES * count ? EAGER_SHARE : COST_SHARE) * sweep->cost > before)
        return false;
    if (!sweep->steps) {
        sweep->start = rng_below(search_rng(search), (uint32_t)count);
        race_retains(search);
    }
    while (sweep->steps < MAX_PASSES * count) {
        enum draw how = sweep->steps < count ? DRAW_FRESH : DRAW_ANY;
        uint32_t function = (uint32_t)((sweep->start + sweep->steps++) % count);
        if (!is_wanting(search, function))
            continue;
        race_with_itself(search, function, how, how == DRAW_FRESH);
        sweep->cost += runner_cost() - before;
        return true;
    }
    return false;
}
