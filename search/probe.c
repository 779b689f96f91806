#include "search/probe.h"

#include "base/bits.h"
#include "base/memory.h"
#include "base/table.h"
#include "search/brackets.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/guards.h"
#include "search/prefix.h"
#include "search/supply.h"

enum { LONG_CALL = 256 /* blocks */, BRACKET_ODDS = 4 };

struct prober {
    struct table paths; /* how often each has been taken */
};

struct prober *prober_new(void)
{
    struct prober *prober = memory_reserve(sizeof *prober);
    prober->paths.limit = 1 << 20;
    return prober;
}

/* Calls that run the same blocks differ if one runs about twice as many. */
uint64_t probe_path(const struct call *call, const struct coverage *coverage)
{
    unsigned magnitude = (unsigned)__builtin_clz(MIN(coverage->blocks, LONG_CALL) | 1);
    return hash_mix(coverage->path + magnitude, call->function);
}

enum novelty probe_learn(struct search *search, const struct call *call,
                         const struct coverage *coverage)
{
    uint32_t seen = (*table_at(&search->prober->paths, probe_path(call, coverage)))++;
    if (!several_bits(seen)) /* ever more rarely, as the path grows familiar */
        supply_operands(search, call, coverage);
    return coverage->novel ? NOVELTY_CODE : seen ? NOVELTY_NONE : NOVELTY_PATH;
}

/* Makes the call a test by itself. */
static void check_alone(struct search *search, const struct call *call, uint64_t budget)
{
    struct test *test = &search->test;
    if (!gen_may_race(&search->gen, call->function))
        return;
    test->calls[test->prefix] = *call;
    gen_place(search->api, &test->calls[test->prefix], 1);
    test->concurrent = 1;
    check_test(search, budget, false);
}

/* A lock that is kept on only some paths, and that nothing releases, is a failure by itself. */
static void examine_kept_lock(struct search *search, const struct probe *probe)
{
    uint32_t function = probe->call.function;
    struct facts *facts = &search->facts[function];
    if (probe->novelty && !facts->lends_lock)
        facts->lends_lock =
            search->api->functions[function].lends_lock || brackets_can_close(search, &probe->call);
    if (!facts->lends_lock && facts->drops_lock)
        check_alone(search, &probe->call, 1);
    if (facts->lends_lock && !budget_finished(search) &&
        (probe->novelty || !search->statistics->functions[function].raced ||
         rng_one_in(search_rng(search), BRACKET_ODDS)))
        brackets_race(search, &probe->call);
}

void probe_run(struct search *search, struct probe *probe)
{
    struct coverage coverage = {0};
    search->test.concurrent = 0;
    runner_rewind();
    uint64_t cost = runner_cost();
    const struct call_run *run = prefix_try(search, &probe->call, &coverage);
    probe->end = run->end;
    probe->unshared = guards_unshared_variables(search, &probe->call);
    probe->path = probe_path(&probe->call, &coverage);
    probe->novelty = probe_learn(search, &probe->call, &coverage);
    probe->cost = runner_cost() - cost;
    footprint_take(search->footprints, &probe->footprint, &run->trace);
    probe->mutates = runner_state_changed() || run->background_callbacks;
    const struct function *function = &search->api->functions[probe->call.function];
    struct variable made = runner_variable(search->test.prefix);
    probe->makes = function->product.kind != TYPE_VOID && made.live;
    probe->may_precede = probe->end == CALL_END_CLEAN && !(function->opens && made.value);
    facts_learn(&search->facts[probe->call.function].mutates,
                probe->end == CALL_END_CLEAN && probe->mutates);
    facts_learn(&search->facts[probe->call.function].lends,
                probe->end == CALL_END_CLEAN && !probe->mutates && made.live);
    if (probe->end == CALL_END_HOLDS_LOCK)
        examine_kept_lock(search, probe);
    /* A call that fails or blocks alone is mostly a misuse, but these need not be. */
    else if (probe->novelty && (run->unlocked_twice || run->has_threads) &&
             (result_failed(run->ending->result) || probe->end == CALL_END_BLOCKED))
        check_alone(search, &probe->call, check_scale_budget(PAIR_BUDGET));
}
