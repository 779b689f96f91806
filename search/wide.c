/* Tests with more calls on a thread, or a third thread. */
#include "search/prefix.h"
#include "search/trial.h"
#include "search/visit.h"

enum { ATTEMPTS = 8, STALE_ODDS = 32, SMALL_SHAPES = 8, SHAPE_EFFORT = 200000 };

/* The calls on each thread. The small shapes stand more than once, to be drawn more often. A search
 * starts with the small ones, and takes one more with each SHAPE_EFFORT. */
static const uint8_t shapes[][MAX_TEST_THREADS] = {
    {1, 2},    {1, 2},    {1, 2}, {1, 2},    {1, 1, 1}, {1, 1, 1}, {1, 1, 1},
    {1, 1, 1}, {1, 3},    {1, 3}, {1, 3},    {1, 3},    {2, 2},    {2, 2},
    {1, 1, 2}, {1, 1, 2}, {2, 3}, {1, 2, 2}, {1, 1, 3}, {3, 3, 3},
};

/* Calls that wait or change the state make better partners than those that only look. */
static const struct probe *pick_partner(const struct probe *const *probes, uint32_t count,
                                        const struct probe *lead)
{
    const struct probe *probe = lead;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        probe = probes[rng_below(&worker.gen.rng, count)];
        bool lively = probe->mutates || probe->end == CALL_END_BLOCKED;
        if ((!lead || probe_conflict(lead, probe)) && (lively || rng_one_in(&worker.gen.rng, 3)))
            break;
    }
    return probe;
}

/* A race that does no harm in a pair may do some among more calls. */
static const struct probe *pick_lead(const struct probe *const *probes, uint32_t count)
{
    const struct probe *lead = pick_partner(probes, count, NULL);
    for (unsigned rivals = rng_one_in(&worker.gen.rng, 2) ? ATTEMPTS : 0; rivals--;) {
        const struct probe *rival = probes[rng_below(&worker.gen.rng, count)];
        if (trial_lone_races(rival->call.function) > trial_lone_races(lead->call.function))
            lead = rival;
    }
    return lead;
}

/* A later call on a thread may be one that only works on what an earlier one made or did. */
static void add_call(const struct probe *probe, bool follows)
{
    struct scope *scope = &prefix_scope;
    struct call *call = &worker.test.calls[scope->length];
    bool made = follows && scope->usable[scope->length - 1];
    int function = made || (follows && rng_one_in(&worker.gen.rng, 4)) ? prefix_random_function()
                                                                       : NO_FUNCTION;
    if (function == NO_FUNCTION || !gen_may_race(&worker.gen, (uint32_t)function) ||
        !gen_call(&worker.gen, scope, (uint32_t)function, DRAW_SHARED, call)) {
        *call = probe->call;
        for (unsigned step = rng_one_in(&worker.gen.rng, 2) ? worker.test.concurrent : 0; step--;)
            gen_vary(worker.api, call, false);
        gen_place(worker.api, call, scope->thread);
    }
    scope->usable[scope->length++] =
        worker.api->functions[call->function].product.kind != TYPE_VOID;
    worker.test.concurrent++;
}

static void compose(const struct probe *const *probes, uint32_t count)
{
    uint64_t known = MIN(LENGTH(shapes), SMALL_SHAPES + engine.effort / SHAPE_EFFORT);
    const uint8_t *shape = shapes[rng_below(&worker.gen.rng, (unsigned)known)];
    const struct probe *lead = pick_lead(probes, count);
    worker.test.concurrent = worker.test.observers = 0;
    for (uint32_t thread = 0; thread < MIN(worker.request->threads, MAX_TEST_THREADS); thread++) {
        prefix_scope.thread = thread + 1;
        for (uint32_t i = 0; i < MIN(shape[thread], worker.request->calls); i++) {
            bool twin = !worker.test.concurrent || rng_one_in(&worker.gen.rng, 4);
            add_call(twin ? lead : pick_partner(probes, count, lead), i > 0);
        }
    }
    prefix_scope.thread = 0;
    prefix_scope.length = worker.test.prefix;
}

/* A test that holds a failing pair mostly fails the same way again, but may hide another bug. */
void wide_test(const struct probe *const *probes, uint32_t count)
{
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        compose(probes, count);
        unsigned known = trial_pair_flags();
        bool stale = (known & PAIR_FAILED) && !rng_one_in(&worker.gen.rng, STALE_ODDS);
        if (worker.test.concurrent > 2 && !stale && gen_valid(&worker.gen, &prefix_scope)) {
            trial_run(trial_ration(WIDE_EFFORT),
                      !(known & PAIR_FAILED_BY_FAULT) && rng_one_in(&worker.gen.rng, 2));
            break;
        }
    }
}
