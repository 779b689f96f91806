#include "search/guided.h"

#include "base/table.h"
#include "search/brackets.h"
#include "search/budget.h"
#include "search/exchange.h"
#include "search/expand.h"
#include "search/prefix.h"
#include "search/seeds.h"
#include "search/supply.h"
#include "search/sweep.h"

enum {
    MAX_WALK = 6,
    GROW_ODDS = 4,
    BUSY_GROW_ODDS = 12, /* while new code waits to be expanded */
    RESTART_ODDS = 8,
    GROWTH_SHARE = 6,
    COST_BEFORE_GROWTH = 20000,
    DRY_FACTOR = 4
};

#define DRY_SECONDS 3.0

/* When a call takes a new path, the states before and after it are both worth keeping. */
static bool extend(struct search *search, const struct call *call)
{
    struct coverage coverage = {0};
    if (!prefix_append(search, call, &coverage))
        return false;
    enum novelty novelty = probe_learn(search, call, &coverage);
    if (novelty) {
        search->test.prefix--;
        corpus_add_focus(search, call, probe_path(call, &coverage), novelty);
        search->test.prefix++;
        corpus_add(search, NULL, NOVELTY_PATH);
    }
    return true;
}

/* Operations that change the state are drawn four times as often as other functions. */
static bool draw_call(struct search *search, struct call *call, enum draw draw)
{
    for (unsigned attempt = 0; attempt < MAX_WALK; attempt++) {
        int drawn = supply_random_function(search);
        if (drawn == NO_FUNCTION)
            return false;
        uint32_t index = (uint32_t)drawn;
        const struct function *function = &search->api->functions[index];
        const struct facts *facts = &search->facts[index];
        bool idle = facts->returns && !facts->mutates && function->product.kind == TYPE_VOID;
        if (supply_is_pointless(search, index) ||
            ((idle || function->role != ROLE_OPERATION) && !rng_one_in(search_rng(search), 4)))
            continue;
        if (supply_objects(search, index, DRAW_ANY) &&
            gen_call(&search->gen, &search->scope, index, draw, call))
            return true;
    }
    return false;
}

/* A repeated call that uses up an object, like the push of a node, gets a new one each time. */
static void repeat_call(struct search *search)
{
    struct call call;
    bool varies = !rng_one_in(search_rng(search), 4);
    if (!draw_call(search, &call, varies ? DRAW_FRESH : DRAW_ANY))
        return;
    for (uint32_t count = gen_repeat_count(&search->gen);
         count-- && !supply_is_pointless(search, call.function) && extend(search, &call);) {
        if (gen_missing_class(&search->gen, &search->scope, call.function) != NO_CLASS) {
            if (!supply_objects(search, call.function, DRAW_FRESH) ||
                !gen_call(&search->gen, &search->scope, call.function, DRAW_FRESH, &call))
                return;
        } else if (varies) {
            gen_vary(search->api, &call, false);
        }
    }
}

void guided_grow(struct search *search, bool brief)
{
    struct rng *rng = search_rng(search);
    struct call call;
    if (!brief && brackets_extend_prefix(search))
        return;
    if (!brief && rng_one_in(rng, 3)) {
        repeat_call(search);
        return;
    }
    for (unsigned steps = 1 + rng_below(rng, MAX_WALK); steps--;)
        if (draw_call(search, &call, rng_below(rng, DRAW_ANY + 1)))
            extend(search, &call);
}

/* Starts again from nothing, with the objects that the least-called of a few functions needs. */
static bool restart(struct search *search, enum draw draw)
{
    const struct function_statistics *counts = search->statistics->functions;
    int target = supply_random_function(search);
    for (unsigned round = 0; round < MAX_WALK && target != NO_FUNCTION; round++) {
        int other = supply_random_function(search);
        if (other != NO_FUNCTION && counts[other].calls < counts[target].calls)
            target = other;
    }
    if (!supply_start(search))
        return false;
    if (target != NO_FUNCTION)
        supply_objects(search, (uint32_t)target, draw);
    return true;
}

/* Runs a prefix from the corpus or a new one, and mostly grows it. Returns false when it has none.
 */
static bool draw_prefix(struct search *search, bool first, const struct call **focus)
{
    const struct corpus_entry *entry = corpus_pick(search->corpus, search_rng(search));
    if (entry && !rng_one_in(search_rng(search), RESTART_ODDS))
        *focus = corpus_load(search, entry);
    else if (!restart(search, first ? DRAW_FRESH : DRAW_ANY))
        return false;
    if (!first && !rng_one_in(search_rng(search), 4)) {
        *focus = NULL;
        guided_grow(search, false);
    }
    return true;
}

/* An entry is no longer fresh once the path of its focus has been seen after another prefix. */
static const struct corpus_entry *next_fresh(struct search *search, const struct expander *expander)
{
    const struct corpus_entry *entry;
    while ((entry = corpus_next_fresh(search->corpus)) && entry->path &&
           expander_has_probed(expander, entry->path))
        continue;
    return entry;
}

/* Where tests are slow to explore, prefixes would hardly grow if each were expanded. So growing has
 * a share of the cost, and no prefix is expanded while it is behind that share. */
void guided_search(struct search *search)
{
    struct expander *expander = expander_new(search);
    struct table states = {.limit = 1 << 20};
    uint64_t growth_cost = 0;
    double last_novelty = 0;
    struct sweep sweep = {0};
    seeds_load(search);
    for (uint64_t round = 0, attempts = 0; budget_allows_round(search, attempts); round++) {
        while (round && !budget_finished(search) && sweep_step(search, &sweep))
            continue;
        exchange_take(search);
        uint64_t before = runner_cost();
        bool behind = GROWTH_SHARE * growth_cost + COST_BEFORE_GROWTH < before;
        unsigned odds = corpus_has_new_code(search->corpus) ? BUSY_GROW_ODDS : GROW_ODDS;
        bool grows = behind || (round + 1) % odds == 0;
        const struct corpus_entry *entry = grows ? NULL : next_fresh(search, expander);
        const struct call *focus = entry ? corpus_load(search, entry) : NULL;
        bool ready = entry || draw_prefix(search, !round, &focus);
        growth_cost += runner_cost() - before + 1;
        attempts += !behind;
        if (!ready || behind)
            continue;
        bool new_state = !(*table_at(&states, runner_state_hash(search->test.prefix)))++;
        bool novel = expand_prefix(expander, focus);
        if (novel || (new_state && search->test.prefix <= 2 * MAX_WALK))
            corpus_add(search, NULL, NOVELTY_NONE);
        expand_combine(expander);
        double now = search->statistics->cpu_seconds;
        last_novelty = novel ? now : last_novelty;
        if (search->request->until_dry && now > DRY_SECONDS + DRY_FACTOR * last_novelty)
            return;
    }
}
