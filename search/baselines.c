#include "search/baselines.h"

#include "base/bits.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/corpus.h"
#include "search/prefix.h"
#include "search/supply.h"

enum { ATTEMPTS = 16, REPEAT_ODDS = 10, MAX_RANDOOP_REPEAT = 100, PAIRS_PER_PREFIX = 4 };

static bool draw_call(struct search *search, struct call *call, bool concurrent)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        int drawn = supply_random_function(search);
        if (drawn == NO_FUNCTION)
            return false;
        uint32_t function = (uint32_t)drawn;
        bool fits = concurrent ? gen_may_race(&search->gen, function)
                               : !supply_is_pointless(search, function) &&
                                     supply_objects(search, function, DRAW_ANY);
        if (fits && gen_call(&search->gen, &search->scope, function, DRAW_ANY, call))
            return true;
    }
    return false;
}

/* The operands of comparisons fill the value pools, which all strategies have. */
static bool append(struct search *search, const struct call *call)
{
    struct coverage coverage = {0};
    bool clean = prefix_append(search, call, &coverage);
    if (coverage.novel)
        supply_operands(search, call, &coverage);
    return clean;
}

static void race_random_calls(struct search *search, uint32_t threads, uint32_t calls)
{
    struct scope *scope = &search->scope;
    struct test *test = &search->test;
    bool drawn = true;
    test->concurrent = test->observers = 0;
    for (scope->thread = 1; scope->thread <= threads && drawn; scope->thread++) {
        for (uint32_t count = 1 + rng_below(search_rng(search), calls); count-- && drawn;
             test->concurrent++) {
            struct call *call = &test->calls[scope->length];
            drawn = draw_call(search, call, true);
            scope->usable[scope->length++] =
                drawn && search->api->functions[call->function].product.kind != TYPE_VOID;
        }
    }
    scope->thread = 0;
    scope->length = test->prefix;
    if (drawn && gen_valid_in_any_state(&search->gen, scope))
        check_test(search, test->concurrent > 2 ? WIDE_BUDGET : PAIR_BUDGET,
                   rng_one_in(search_rng(search), 4));
}

void baseline_random(struct search *search)
{
    const struct shape *shape = &search->request->shape;
    uint32_t threads = MIN(shape->threads, search->request->threads);
    struct call call;
    for (uint64_t round = 0; budget_allows_round(search, round); round++) {
        if (!supply_start(search))
            continue;
        for (uint32_t count = 1 + rng_below(search_rng(search), shape->prefix); count--;)
            if (draw_call(search, &call, false))
                append(search, &call);
        runner_save_prefix();
        race_random_calls(search, 2 + rng_below(search_rng(search), threads - 1),
                          MIN(shape->calls, search->request->calls));
    }
}

/* Randoop extends a sequence that ran cleanly, sometimes by many repeats, and drops duplicates. */
void baseline_ballerina(struct search *search)
{
    struct rng *rng = search_rng(search);
    struct table states = {.limit = 1 << 20};
    struct call call;
    for (uint64_t round = 0; budget_allows_round(search, round); round++) {
        const struct corpus_entry *entry = corpus_pick(search->corpus, rng);
        if (entry && !rng_one_in(rng, ATTEMPTS))
            corpus_load(search, entry);
        else if (!supply_start(search))
            continue;
        uint32_t count = rng_one_in(rng, REPEAT_ODDS) ? rng_below(rng, MAX_RANDOOP_REPEAT) : 1;
        bool drawn = draw_call(search, &call, false);
        while (drawn && count-- && !supply_is_pointless(search, call.function) &&
               append(search, &call))
            gen_vary(search->api, &call, false);
        if (!(*table_at(&states, runner_state_hash(search->test.prefix)))++)
            corpus_add(search, NULL, NOVELTY_NONE);
        runner_save_prefix();
        for (unsigned pair = 0; pair < PAIRS_PER_PREFIX && !budget_finished(search); pair++)
            race_random_calls(search, 2, 1);
    }
}
