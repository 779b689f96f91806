/* duet's own strategy: grows prefixes by feedback, and visits each state that shows something new.
 */
#include "base/table.h"
#include "runner/state.h"
#include "search/corpus.h"
#include "search/prefix.h"
#include "search/strategies.h"
#include "search/visit.h"

enum {
    MAX_WALK = 6,
    GROW_ODDS = 4,
    SEED_ODDS = 8,
    GROWTH_SHARE = 6,
    HEAD_START = 20000,
    DRY_FACTOR = 4
};

#define DRY_SECONDS 3.0

static struct table states = {.limit = 1 << 20};

/* A call that takes a new path marks the state before it and the state after. */
static bool extend(const struct call *call)
{
    struct coverage coverage = {0};
    uint64_t path;
    if (!prefix_append(call, &coverage))
        return false;
    enum novelty novelty = probe_learn(call, &coverage, &path);
    if (novelty) {
        worker.test.prefix--;
        corpus_add(NULL, call, novelty);
        worker.test.prefix++;
        corpus_add(NULL, NULL, NOVELTY_PATH);
    }
    return true;
}

static bool draw_call(struct call *call, enum draw draw)
{
    for (unsigned attempt = 0; attempt < MAX_WALK; attempt++) {
        int function = prefix_random_function();
        if (function == NO_FUNCTION)
            return false;
        const struct facts *facts = &subject.facts[function];
        enum role role = worker.api->functions[function].role;
        bool idle = facts->returns && !facts->mutates &&
                    worker.api->functions[function].product.kind == TYPE_VOID;
        if (prefix_is_pointless((uint32_t)function) ||
            ((idle || role != ROLE_OPERATION) && !rng_one_in(&worker.gen.rng, 4)))
            continue;
        if (prefix_supply((uint32_t)function, DRAW_ANY) &&
            gen_call(&worker.gen, &prefix_scope, (uint32_t)function, draw, call))
            return true;
    }
    return false;
}

/* A repeated call that uses up an object, like the push of a node, gets a new one each time. */
static void repeat(void)
{
    struct call call;
    bool varies = !rng_one_in(&worker.gen.rng, 4);
    if (!draw_call(&call, varies ? DRAW_FRESH : DRAW_ANY))
        return;
    for (uint32_t count = gen_repeat_count(&worker.gen);
         count-- && !prefix_is_pointless(call.function) && extend(&call);) {
        if (gen_missing_class(&worker.gen, &prefix_scope, call.function) >= 0) {
            if (!prefix_supply(call.function, DRAW_FRESH) ||
                !gen_call(&worker.gen, &prefix_scope, call.function, DRAW_FRESH, &call))
                return;
        } else if (varies) {
            gen_vary(worker.api, &call, false);
        }
    }
}

void guided_grow(bool brief)
{
    struct call call;
    if (!brief && rng_one_in(&worker.gen.rng, 3))
        repeat();
    else
        for (unsigned steps = 1 + rng_below(&worker.gen.rng, MAX_WALK); steps--;)
            if (draw_call(&call, rng_below(&worker.gen.rng, 3)))
                extend(&call);
}

/* Starts again from nothing, with the objects that the least-called of a few functions needs. */
static bool seed(enum draw draw)
{
    int target = prefix_random_function();
    for (unsigned round = 0; round < MAX_WALK && target != NO_FUNCTION; round++) {
        int other = prefix_random_function();
        if (other != NO_FUNCTION &&
            worker.board->functions[other].calls < worker.board->functions[target].calls)
            target = other;
    }
    prefix_clear();
    if (!prefix_start_up())
        return false;
    if (target != NO_FUNCTION)
        prefix_supply((uint32_t)target, draw);
    return true;
}

static bool has_run_dry(bool novel)
{
    static double last_novelty;
    if (!worker.request->until_dry)
        return false;
    double now = worker.tally->cpu_seconds;
    last_novelty = novel ? now : last_novelty;
    return now > DRY_SECONDS + DRY_FACTOR * last_novelty;
}

/* False when there is no state to visit. */
static bool wander(uint64_t round, const struct call **focus)
{
    const struct entry *entry = corpus_pick();
    if (!entry || rng_one_in(&worker.gen.rng, SEED_ODDS)) {
        if (!seed(round ? DRAW_ANY : DRAW_FRESH))
            return false;
    } else {
        *focus = corpus_load(entry);
    }
    if (round && !rng_one_in(&worker.gen.rng, 4)) {
        *focus = NULL;
        guided_grow(false);
    }
    return true;
}

/* Where tests are slow to explore, prefixes would hardly grow if each were visited. So growing gets
 * its share of the effort, and a visit then waits for a prefix that shows something new. */
void search_guided(void)
{
    uint64_t growing = 0;
    seeds_sow();
    for (uint64_t round = 0; worker_goes_on(round); round++) {
        uint64_t before = engine.effort;
        bool behind = GROWTH_SHARE * growing + HEAD_START < engine.effort;
        const struct entry *entry =
            behind || round % GROW_ODDS == GROW_ODDS - 1 ? NULL : corpus_next_fresh();
        const struct call *focus = entry ? corpus_load(entry) : NULL;
        bool ready = entry || wander(round, &focus);
        growing += engine.effort - before + 1;
        if (!ready || behind)
            continue;
        bool new_state = !(*table_at(&states, state_hash(worker.test.prefix)))++;
        bool novel = visit_prefix(focus);
        if (novel || (new_state && worker.test.prefix <= 2 * MAX_WALK))
            corpus_add(NULL, NULL, NOVELTY_NONE);
        if (has_run_dry(novel))
            return;
    }
}
