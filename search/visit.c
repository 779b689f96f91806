#include "search/visit.h"

#include "base/table.h"
#include "search/prefix.h"
#include "search/trial.h"

#include <stdlib.h>

enum {
    MAX_PROBED = 320,
    EXTRA_PAIRS = 6,
    TOURNAMENT = 6,
    LIGHT_CALL = 512,
    HEAVY_CALL = 4000, /* effort */
    VISIT_EFFORT = 3000000,
    FAIR_SHARES = 2, /* of the effort, past which a pair of functions only gets new tests */
    EFFORT_UNIT = 256,
    MIN_VISITS = 1 << 14,
    VISITS_PER_PAIR = 64,
    HEAD_START = 20000, /* effort before the first wide test */
};

static struct probe probes[MAX_PROBED];
static const struct probe *racers[MAX_PROBED];
static const struct probe *focused; /* the call that the prefix was kept for, or NULL */
static uint32_t probe_count, racer_count;
static struct table pair_efforts = {.limit = 1 << 24}; /* by pair of functions */
static uint64_t wide_effort, effort_at_novelty;

static bool is_probed(const struct call *call)
{
    uint64_t hash = call_hash(worker.api, call);
    for (uint32_t i = probe_count; i-- > 0 && probes[i].call.function == call->function;)
        if (call_hash(worker.api, &probes[i].call) == hash)
            return true;
    return false;
}

/* A large argument mostly makes a call do more of the same, and every test with it slow. */
static bool is_needlessly_heavy(const struct probe *probe)
{
    static uint64_t lightest[API_MAX_FUNCTIONS];
    uint64_t *least = &lightest[probe->call.function];
    if (probe->end == CALL_END_CLEAN && (!*least || probe->work < *least))
        *least = probe->work + 1;
    return probe->work > HEAVY_CALL + 8 * *least && !probe->novelty;
}

/* Returns whether the call did something new. */
static bool add_probe(const struct call *call, enum draw draw)
{
    if (probe_count == MAX_PROBED || is_probed(call))
        return false;
    struct probe *probe = &probes[probe_count++];
    const struct function *function = &worker.api->functions[call->function];
    probe->call = *call;
    probe->draw = draw;
    probe_run(probe);
    if (is_needlessly_heavy(probe) && probe != focused)
        return false;
    bool makes = function->product.kind != TYPE_VOID && subject.variables[worker.test.prefix].live;
    if (probe->end == CALL_END_CLEAN && (probe->mutates || makes) &&
        !prefix_is_pointless(call->function)) {
        /* A second object takes no new path, but lets calls meet in new ways. */
        bool second = makes && function->role != ROLE_OPERATION && worker.test.prefix <= 2;
        if (probe->novelty || (second && draw == DRAW_FRESH))
            corpus_add(call, NULL, MAX(probe->novelty, NOVELTY_PATH));
    }
    if ((probe->end == CALL_END_CLEAN || probe->end == CALL_END_BLOCKED) &&
        gen_may_race(&worker.gen, call->function))
        racers[racer_count++] = probe;
    return probe->novelty;
}

static bool probe_with_kin(const struct call *call, enum draw draw)
{
    struct call kin = *call;
    bool novel = add_probe(call, draw);
    if (gen_mirror(worker.api, &kin))
        novel |= add_probe(&kin, draw);
    return novel;
}

static bool probe_function(uint32_t function, unsigned draws)
{
    bool novel = false;
    struct call call;
    enum role role = worker.api->functions[function].role;
    if (!worker_may_call(function) || role == ROLE_STARTUP)
        return false;
    unsigned first = draws < 3 ? rng_below(&worker.gen.rng, 3) : 0;
    for (unsigned i = 0; i < draws; i++) {
        enum draw draw = (first + i) % 3;
        if (!gen_call(&worker.gen, &prefix_scope, function, draw, &call))
            break;
        novel |= probe_with_kin(&call, draw);
    }
    return novel;
}

static uint8_t *visits_of(const struct probe *a, const struct probe *b, uint64_t conflict)
{
    size_t functions = worker.api->function_count;
    size_t size = MIN(MAX(functions * functions * VISITS_PER_PAIR, MIN_VISITS), MAX_VISITS);
    uint64_t key = hash_mix(a->path + b->path + (a == b), conflict);
    return &worker.board->visits[((key >> 32) * size) >> 32];
}

/* NULL when the two must not run together, or cannot fail. Each pair of functions runs once even
 * so, for the report to say that it has. */
static uint8_t *consider(const struct probe *a, const struct probe *b)
{
    uint64_t conflict = probe_conflict(a, b);
    bool raced = worker.board->pairs[board_pair(worker.board, a->call.function, b->call.function)];
    return (conflict || !raced) && gen_compatible(&worker.gen, &prefix_scope, &a->call, &b->call)
               ? visits_of(a, b, conflict)
               : NULL;
}

/* A call that races with itself mostly keeps its key and changes its other values, so that the two
 * can be told apart. */
static void race(const struct probe *a, const struct probe *b, uint8_t *visits)
{
    struct call *calls = &worker.test.calls[worker.test.prefix];
    bool novel = !*visits;
    *visits = (uint8_t)(*visits + (*visits < UINT8_MAX));
    calls[0] = a->call;
    calls[1] = b->call;
    if (a == b && (novel || !rng_one_in(&worker.gen.rng, 4)))
        gen_vary(worker.api, &calls[1], novel || rng_one_in(&worker.gen.rng, 2));
    gen_place(worker.api, &calls[0], 1);
    gen_place(worker.api, &calls[1], 2);
    worker.test.concurrent = 2;
    worker.test.observers = 0;
    if (!gen_valid(&worker.gen, &prefix_scope))
        return;
    uint64_t before = engine.effort;
    uint32_t *spent =
        table_at(&pair_efforts, board_pair(worker.board, a->call.function, b->call.function));
    if (!novel &&
        (uint64_t)*spent * pair_efforts.count > FAIR_SHARES * (engine.effort / EFFORT_UNIT))
        return;
    unsigned kinds =
        trial_run(trial_ration(PAIR_EFFORT), novel || rng_one_in(&worker.gen.rng, 4)).kinds;
    /* A race between equal calls may only seem harmless because they write the same. */
    if (novel && a == b && kinds == bit(KIND_DATA_RACE) && !worker_finished() &&
        gen_has_values(worker.api, a->call.function)) {
        gen_vary(worker.api, &calls[1], false);
        trial_run(trial_ration(PAIR_EFFORT), false);
    }
    *spent += (uint32_t)((engine.effort - before) / EFFORT_UNIT);
}

/* Each shard takes its own part of the new pairs first. */
static bool is_mine(const uint8_t *visits)
{
    return (size_t)(visits - worker.board->visits) % worker.request->shards ==
           worker.request->shard;
}

static int compare_work(const void *a, const void *b)
{
    const struct probe *first = *(const struct probe *const *)a,
                       *second = *(const struct probe *const *)b;
    int order =
        __builtin_clzll(second->work | LIGHT_CALL) - __builtin_clzll(first->work | LIGHT_CALL);
    return order ? order : (int)(first - second);
}

/* False when the visit has no effort left for the pair. */
static bool race_if_new(const struct probe *a, const struct probe *b, uint64_t end, bool *novel)
{
    uint8_t *visits = consider(a, b);
    if (!visits || *visits || !is_mine(visits))
        return true;
    if (worker_finished() || engine.effort > end)
        return false;
    race(a, b, visits);
    return *novel = true;
}

/* The focus comes first, and then the light calls. What does not fit in one visit waits for the
 * next. */
static bool race_new_pairs(const struct call *focus)
{
    bool novel = false, fits = true, leads = racer_count && racers[0] == focused;
    uint64_t end = engine.effort + VISIT_EFFORT;
    qsort(racers, racer_count, sizeof(struct probe *), compare_work);
    for (uint32_t i = 0; leads && fits && i < racer_count; i++)
        fits = race_if_new(focused, racers[i], end, &novel);
    for (uint32_t j = 0; fits && j < racer_count; j++)
        for (uint32_t i = j + 1; fits && i-- > 0;)
            fits = race_if_new(racers[i], racers[j], end, &novel);
    if (!fits)
        corpus_defer(focus);
    return novel;
}

static void race_least_tried_pair(void)
{
    const struct probe *best[2] = {NULL, NULL};
    uint8_t *fewest = NULL;
    for (unsigned round = 1 + rng_below(&worker.gen.rng, TOURNAMENT); round--;) {
        const struct probe *a = racers[rng_below(&worker.gen.rng, racer_count)];
        const struct probe *b = racers[rng_below(&worker.gen.rng, racer_count)];
        uint8_t *visits = consider(a, b);
        if (visits && (!fewest || *visits < *fewest)) {
            fewest = visits;
            best[0] = a;
            best[1] = b;
        }
    }
    if (fewest)
        race(best[0], best[1], fewest);
}

/* Wide tests get a quarter of the effort, and up to two thirds as pairs stop finding new things. */
static bool wide_is_due(void)
{
    uint64_t stale = engine.effort - wide_effort - effort_at_novelty;
    return (worker.request->threads > 2 || worker.request->calls > 1) &&
           wide_effort + HEAD_START / 3 < effort_at_novelty / 3 + 2 * stale;
}

bool visit_prefix(const struct call *focus)
{
    uint32_t count = worker.api->function_count, start = rng_below(&worker.gen.rng, count);
    unsigned draws = MAX(1, MIN(3, MAX_PROBED / count / 2));
    runner_keep();
    probe_count = racer_count = 0;
    focused = focus ? probes : NULL;
    bool novel = focus && probe_with_kin(focus, DRAW_ANY);
    for (uint32_t i = 0; i < count && !worker_spent(); i++)
        novel |= probe_function((start + i) % count, draws);
    novel |= race_new_pairs(focus);
    if (novel)
        effort_at_novelty = engine.effort - wide_effort;
    uint64_t end = engine.effort + trial_ration(PAIR_EFFORT);
    for (unsigned i = 0;
         i < EXTRA_PAIRS && racer_count && engine.effort < end && !worker_finished(); i++)
        race_least_tried_pair();
    for (unsigned i = 0; i < EXTRA_PAIRS && racer_count && wide_is_due() && !worker_finished();
         i++) {
        uint64_t before = engine.effort;
        wide_test(racers, racer_count);
        wide_effort += engine.effort - before;
    }
    return novel;
}
