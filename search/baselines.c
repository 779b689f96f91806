/* The strategies to compare with. They have the same engine, oracle and values as duet's own. */
#include "base/table.h"
#include "runner/state.h"
#include "search/corpus.h"
#include "search/prefix.h"
#include "search/strategies.h"
#include "search/trial.h"

enum { ATTEMPTS = 16, REPEAT_ODDS = 10, MAX_RANDOOP_REPEAT = 100, PAIRS_PER_PREFIX = 4 };

static bool draw_call(struct call *call, bool concurrent)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        int function = prefix_random_function();
        if (function == NO_FUNCTION)
            return false;
        if (concurrent ? !gen_may_race(&worker.gen, (uint32_t)function)
                       : prefix_is_pointless((uint32_t)function) ||
                             !prefix_supply((uint32_t)function, DRAW_ANY))
            continue;
        if (gen_call(&worker.gen, &prefix_scope, (uint32_t)function, DRAW_ANY, call))
            return true;
    }
    return false;
}

/* The operands of comparisons fill the value pools, which all strategies have. */
static bool append(const struct call *call)
{
    struct coverage coverage = {0};
    bool clean = prefix_append(call, &coverage);
    for (uint32_t i = 0; coverage.novel && i < coverage.comparison_count; i++)
        gen_learn(&worker.gen, call, coverage.comparisons[i].left, coverage.comparisons[i].right,
                  coverage.comparisons[i].size);
    return clean;
}

static void race_random_calls(uint32_t threads, uint32_t calls)
{
    struct scope *scope = &prefix_scope;
    bool drawn = true;
    worker.test.concurrent = worker.test.observers = 0;
    for (scope->thread = 1; scope->thread <= threads && drawn; scope->thread++) {
        for (uint32_t count = 1 + rng_below(&worker.gen.rng, calls); count-- && drawn;
             worker.test.concurrent++) {
            struct call *call = &worker.test.calls[scope->length];
            drawn = draw_call(call, true);
            scope->usable[scope->length++] =
                drawn && worker.api->functions[call->function].product.kind != TYPE_VOID;
        }
    }
    scope->thread = 0;
    scope->length = worker.test.prefix;
    if (drawn && gen_valid(&worker.gen, scope))
        trial_run(worker.test.concurrent > 2 ? WIDE_EFFORT : PAIR_EFFORT,
                  rng_one_in(&worker.gen.rng, 4));
}

void search_random(void)
{
    const struct shape *shape = &worker.request->shape;
    uint32_t threads = MIN(shape->threads, worker.request->threads);
    struct call call;
    for (uint64_t round = 0; worker_goes_on(round); round++) {
        prefix_clear();
        if (!prefix_start_up())
            continue;
        for (uint32_t count = 1 + rng_below(&worker.gen.rng, shape->prefix); count--;)
            if (draw_call(&call, false))
                append(&call);
        runner_keep();
        race_random_calls(2 + rng_below(&worker.gen.rng, threads - 1),
                          MIN(shape->calls, worker.request->calls));
    }
}

/* Randoop: extend a sequence that ran cleanly, sometimes by many repeats, and drop duplicates. */
void search_ballerina(void)
{
    static struct table states = {.limit = 1 << 20};
    struct call call;
    for (uint64_t round = 0; worker_goes_on(round); round++) {
        const struct entry *entry = corpus_pick();
        if (entry && !rng_one_in(&worker.gen.rng, ATTEMPTS)) {
            corpus_load(entry);
        } else {
            prefix_clear();
            if (!prefix_start_up())
                continue;
        }
        uint32_t count = rng_one_in(&worker.gen.rng, REPEAT_ODDS)
                             ? rng_below(&worker.gen.rng, MAX_RANDOOP_REPEAT)
                             : 1;
        for (bool drawn = draw_call(&call, false);
             drawn && count-- && !prefix_is_pointless(call.function) && append(&call);)
            gen_vary(worker.api, &call, false);
        if (!(*table_at(&states, state_hash(worker.test.prefix)))++)
            corpus_add(NULL, NULL, NOVELTY_NONE);
        runner_keep();
        for (unsigned pair = 0; pair < PAIRS_PER_PREFIX && !worker_finished(); pair++)
            race_random_calls(2, 1);
    }
}
