#include "search/pairs.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/guards.h"
#include "search/pace.h"
#include "search/prefix.h"
#include "search/prospects.h"
#include "search/recipes.h"

#include <stdlib.h>

enum {
    TOURNAMENT = 6,
    MISUSES = 4, /* that do not count as partners of a call */
    TWINS_PER_PREFIX = 4,
    TWIN_ATTEMPTS = 8,
    CHEAP_CALL = 512,
    NEW_PAIRS_BUDGET = 3000000,
    FAIR_SHARES = 2, /* past this many shares of the cost, a pair only gets its new conflicts */
    COST_UNIT = 256,
    MIN_CONFLICTS = 1 << 14,
    CONFLICTS_PER_PAIR = 64,
};

/* How far a conflict has been raced. */
enum { CONFLICT_NEW, CONFLICT_SEEN, CONFLICT_DONE /* with its faults too */ };

struct pair_selector {
    struct table footprints;            /* the signatures of the current candidates */
    struct table costs;                 /* by pair of functions, in COST_UNIT */
    uint8_t repeats[MAX_CONFLICTS];     /* how often this worker has raced each conflict again */
    uint8_t misuses[API_MAX_FUNCTIONS]; /* in a row, of the prospects that it was the partner of */
};

struct pair_selector *pair_selector_new(void)
{
    struct pair_selector *selector = memory_reserve(sizeof *selector);
    selector->costs.limit = selector->footprints.limit = 1 << 24;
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

/* A small API uses only a part of the marks, so that a short search touches few pages. */
static uint8_t *mark_of(const struct search *search, uint64_t key)
{
    size_t functions = search->api->function_count;
    size_t size =
        MIN(MAX(functions * functions * CONFLICTS_PER_PAIR, MIN_CONFLICTS), MAX_CONFLICTS);
    return &search->shared->feedback.conflicts[((key >> 32) * size) >> 32];
}

/* Returns the shared mark of how far the conflict between two calls has been raced. */
static uint8_t *tries_of(const struct search *search, const struct probe *a, const struct probe *b,
                         uint64_t conflict)
{
    bool exposed = guards_pair_is_exposed(search, &a->call, &b->call);
    return mark_of(search, hash_mix(a->path + b->path + (a == b) + (exposed ? 2 : 0), conflict));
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

/* Faults multiply the cost of a test, so the first look at a prospect has none. Returns false if
 * the two could not be raced. */
static bool race(struct search *search, const struct probe *a, const struct probe *b,
                 uint8_t *tries, bool is_prospect)
{
    struct table *costs = &search->pair_selector->costs;
    bool novel = *tries < CONFLICT_DONE;
    uint8_t *repeats = repeats_of(search, tries);
    if (novel)
        *tries = is_prospect ? CONFLICT_SEEN : CONFLICT_DONE;
    else
        *repeats = (uint8_t)(*repeats + (*repeats < UINT8_MAX));
    if (!place_probes(search, a, b, novel))
        return false;
    uint64_t before = runner_cost();
    uint32_t *spent = table_at(costs, index_of_pair(search, a, b));
    if (!novel && (uint64_t)*spent * costs->count > FAIR_SHARES * (before / COST_UNIT))
        return false;
    bool faults = !is_prospect && (novel || rng_one_in(search_rng(search), 4));
    uint64_t budget = is_prospect ? GLANCE_BUDGET : check_scale_budget(PAIR_BUDGET);
    struct explored explored = check_test(search, budget, faults);
    /* A race between equal calls may only seem harmless because they write the same. */
    if (novel && a == b && explored.kinds == bit(KIND_DATA_RACE) && !budget_finished(search) &&
        gen_has_values(search->api, a->call.function)) {
        gen_vary(search->api,
                 &search->test.calls[search->test.prefix + search->test.concurrent - 1], false);
        check_test(search, budget, false);
    }
    *spent += (uint32_t)((runner_cost() - before) / COST_UNIT);
    return !explored_is_misuse(&explored);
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

/* Returns the mark of the conflict between two calls, or NULL if they are not to be raced. */
static uint8_t *find_any_conflict(const struct search *search, const struct probe *a,
                                  const struct probe *b)
{
    if (a->unshared & b->unshared)
        return NULL;
    uint64_t conflict = footprint_conflict(&a->footprint, &b->footprint);
    return is_worth_racing(search, a, b, conflict) ? tries_of(search, a, b, conflict) : NULL;
}

/* The same, but only for this shard. */
static uint8_t *find_conflict(const struct search *search, const struct probe *a,
                              const struct probe *b)
{
    uint8_t *tries = find_any_conflict(search, a, b);
    return tries && is_mine(search, tries) ? tries : NULL;
}

struct match {
    const struct probe *partner;
    struct word_set served;
    uint8_t *tries;
};

/* Returns the partner that serves most of the wanted words, if there is any. */
static struct match find_partner(struct search *search, const struct candidates *candidates,
                                 enum prospect prospect, const struct probe *probe)
{
    struct word_set wanted = prospects_wanted(search, prospect, probe);
    struct match best = {0};
    if (word_set_is_empty(wanted))
        return best;
    uint32_t count = candidates->count, start = rng_below(search_rng(search), count);
    unsigned most = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct probe *partner = candidates->probes[(start + i) % count];
        if ((probe->unshared & partner->unshared) ||
            word_set_size(footprint_conflicts(&probe->footprint, &partner->footprint, wanted)) <=
                most ||
            search->pair_selector->misuses[partner->call.function] >= MISUSES)
            continue;
        struct word_set served = prospects_served(search, prospect, probe, partner, wanted);
        uint8_t *tries =
            word_set_size(served) > most ? find_conflict(search, probe, partner) : NULL;
        if (tries && *tries == CONFLICT_NEW) {
            best = (struct match){partner, served, tries};
            most = word_set_size(served);
        }
    }
    return best;
}

/* Returns whether it has raced the call at all. */
static bool race_prospect(struct search *search, const struct candidates *candidates,
                          enum prospect prospect, const struct probe *probe)
{
    bool any = false;
    unsigned misuses = 0;
    for (struct match match; (match = find_partner(search, candidates, prospect, probe)).partner &&
                             !budget_finished(search);
         any = true) {
        bool raced = race(search, probe, match.partner, match.tries, true);
        uint8_t *partners = &search->pair_selector->misuses[match.partner->call.function];
        *partners = raced ? 0 : (uint8_t)(*partners + !misuses);
        if (raced || ++misuses > MISUSES)
            prospects_note(search, prospect, probe, match.partner, match.served);
    }
    return any;
}

/* Wrappers and other values mostly give the same footprint. Of those, this keeps a random one. */
static void keep_distinct(struct search *search, const struct candidates *candidates,
                          struct candidates *distinct)
{
    struct table *seen = &search->pair_selector->footprints;
    uint32_t count = candidates->count, start = rng_below(search_rng(search), count);
    table_clear(seen);
    distinct->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const struct probe *probe = candidates->probes[(start + i) % count];
        if (!(*table_at(seen, probe->footprint.signature + probe->end))++)
            distinct->probes[distinct->count++] = probe;
    }
    qsort(distinct->probes, distinct->count, sizeof(struct probe *), compare_costs);
}

bool pairs_race_prospects(struct search *search, const struct candidates *candidates)
{
    struct candidates distinct;
    bool any = false;
    keep_distinct(search, candidates, &distinct);
    memset(search->pair_selector->misuses, 0, search->api->function_count);
    for (enum prospect prospect = 0; prospect < PROSPECT_COUNT; prospect++)
        for (uint32_t i = 0; i < distinct.count; i++)
            any |= race_prospect(search, &distinct, prospect, distinct.probes[i]);
    return any;
}

static void race_if_new(struct search *search, const struct probe *a, const struct probe *b,
                        uint64_t end, struct pairs_raced *raced)
{
    uint8_t *tries = find_conflict(search, a, b);
    if (!tries || *tries >= CONFLICT_DONE)
        return;
    raced->all = !budget_finished(search) && runner_cost() < end;
    raced->any |= raced->all;
    if (raced->all)
        race(search, a, b, tries, false);
}

struct pairs_raced pairs_race_new(struct search *search, const struct candidates *candidates,
                                  uint64_t budget)
{
    const struct probe *const *probes = candidates->probes;
    struct pairs_raced raced = {.all = true};
    uint64_t end = runner_cost() + MIN(budget, NEW_PAIRS_BUDGET);
    uint32_t count = candidates->count, start = rng_below(search_rng(search), count);
    for (uint32_t i = 0; candidates->focus && raced.all && i < count; i++)
        race_if_new(search, candidates->focus, probes[(start + i) % count], end, &raced);
    for (uint32_t gap = 0; raced.all && gap <= count / 2; gap++)
        for (uint32_t i = 0; raced.all && i < count; i++)
            race_if_new(search, probes[(start + i) % count], probes[(start + i + gap) % count], end,
                        &raced);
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
        uint8_t *tries = find_any_conflict(search, a, b);
        if (tries && (!best[0] || count_tries(search, tries) < count_tries(search, fewest))) {
            fewest = tries;
            best[0] = a;
            best[1] = b;
        }
    }
    if (best[0])
        race(search, best[0], best[1], fewest, false);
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
    return probe->footprint.writes_static && probe->end == CALL_END_CLEAN &&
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
        uint8_t *tries = mark_of(search, probe->path);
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
