#include "search/wide.h"

#include "base/bits.h"
#include "search/check.h"
#include "search/guards.h"
#include "search/supply.h"

enum { ATTEMPTS = 8, KNOWN_FAILURE_ODDS = 32, SMALL_SHAPES = 8, COST_PER_SHAPE = 200000 };
enum { LEAST_BUDGET = WIDE_BUDGET / 16, BUDGET_FACTOR = 4 };

/* The number of calls on each thread. The small shapes are listed several times, to be drawn more
 * often. A search starts with the small ones, and takes one more for each COST_PER_SHAPE. */
static const uint8_t shapes[][MAX_TEST_THREADS] = {
    {1, 2},    {1, 2},    {1, 2}, {1, 2},    {1, 1, 1}, {1, 1, 1}, {1, 1, 1},
    {1, 1, 1}, {1, 3},    {1, 3}, {1, 3},    {1, 3},    {2, 2},    {2, 2},
    {1, 1, 2}, {1, 1, 2}, {2, 3}, {1, 2, 2}, {1, 1, 3}, {3, 3, 3},
};

static const struct probe *pick(struct search *search, const struct candidates *candidates)
{
    return candidates->probes[rng_below(search_rng(search), candidates->count)];
}

/* Calls that wait or change the state make better partners than those that only read it. */
static const struct probe *pick_partner(struct search *search, const struct candidates *candidates,
                                        const struct probe *lead)
{
    const struct probe *probe = lead;
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        probe = pick(search, candidates);
        bool active = probe->mutates || probe->end == CALL_END_BLOCKED;
        if ((!lead || footprint_conflict(&lead->footprint, &probe->footprint)) &&
            (active || rng_one_in(search_rng(search), 3)))
            break;
    }
    return probe;
}

/* Whether the call is more than one step to other threads, or may wait for them. */
static bool is_divisible(const struct probe *probe)
{
    const struct call_footprint *footprint = &probe->footprint;
    return probe->end == CALL_END_BLOCKED || footprint->has_window || footprint->nests_locks;
}

bool wide_is_promising(const struct candidates *candidates)
{
    for (uint32_t i = 0; i < candidates->count; i++)
        if (is_divisible(candidates->probes[i]))
            return true;
    return false;
}

/* A race that does no harm in a pair may do some among more calls. */
static const struct probe *pick_lead(struct search *search, const struct candidates *candidates)
{
    const struct probe *lead = pick_partner(search, candidates, NULL);
    for (unsigned left = ATTEMPTS; left-- && !is_divisible(lead);)
        lead = pick_partner(search, candidates, NULL);
    for (unsigned others = rng_one_in(search_rng(search), 2) ? ATTEMPTS : 0; others--;) {
        const struct probe *other = pick(search, candidates);
        if (search->lone_races[other->call.function] > search->lone_races[lead->call.function])
            lead = other;
    }
    return lead;
}

/* A later call on a thread is sometimes drawn afresh, since it may only work on what an earlier one
 * made or did. */
static void add_call(struct search *search, const struct probe *probe, bool follows)
{
    struct scope *scope = &search->scope;
    struct call *call = &search->test.calls[scope->length];
    bool fresh = follows && (scope->usable[scope->length - 1] || rng_one_in(search_rng(search), 4));
    int function = fresh ? supply_random_function(search) : NO_FUNCTION;
    if (function == NO_FUNCTION || !gen_may_race(&search->gen, (uint32_t)function) ||
        search->api->functions[function].statistic ||
        !gen_call(&search->gen, scope, (uint32_t)function, DRAW_SHARED, call)) {
        *call = probe->call;
        for (unsigned step = rng_one_in(search_rng(search), 2) ? search->test.concurrent : 0;
             step--;)
            gen_vary(search->api, call, false);
        gen_place(search->api, call, scope->thread);
    }
    scope->usable[scope->length++] =
        search->api->functions[call->function].product.kind != TYPE_VOID;
    search->test.concurrent++;
}

/* Only a call that returns, and changes what the waiter reads, can wake it. */
static const struct probe *pick_waker(struct search *search, const struct candidates *candidates,
                                      const struct probe *waiter)
{
    const struct probe *probe = pick_partner(search, candidates, waiter);
    for (unsigned left = ATTEMPTS; left-- && (!probe->mutates || probe->end == CALL_END_BLOCKED);)
        probe = pick_partner(search, candidates, waiter);
    return probe;
}

/* Wakeups are mostly lost when two calls wait, and a third comes twice before either has woken. */
static void compose_waiters(struct search *search, const struct probe *waiter,
                            const struct probe *waker)
{
    for (uint32_t i = 0; i < 4; i++) {
        search->scope.thread = MIN(i + 1, 3);
        add_call(search, i < 2 ? waiter : waker, false);
    }
}

static void compose(struct search *search, const struct candidates *candidates)
{
    uint64_t known = MIN(LENGTH(shapes), SMALL_SHAPES + runner_cost() / COST_PER_SHAPE);
    const uint8_t *shape = shapes[rng_below(search_rng(search), (unsigned)known)];
    const struct probe *lead = pick_lead(search, candidates);
    search->test.concurrent = search->test.observers = 0;
    bool waits = lead->end == CALL_END_BLOCKED && search->request->threads > 2 &&
                 search->request->calls > 1 && rng_one_in(search_rng(search), 2);
    if (waits)
        compose_waiters(search, lead, pick_waker(search, candidates, lead));
    for (uint32_t thread = 0; !waits && thread < MIN(search->request->threads, MAX_TEST_THREADS);
         thread++) {
        search->scope.thread = thread + 1;
        for (uint32_t i = 0; i < MIN(shape[thread], search->request->calls); i++) {
            bool leads = !search->test.concurrent || rng_one_in(search_rng(search), 4);
            add_call(search, leads ? lead : pick_partner(search, candidates, lead), i > 0);
        }
    }
    search->scope.thread = 0;
    search->scope.length = search->test.prefix;
}

/* Most bugs of a wide test show in its first few schedules. So most tests get a glance, and each
 * larger budget is as much rarer as it is larger (Luby, Sinclair and Zuckerman, 1993). */
static uint64_t draw_budget(struct rng *rng)
{
    uint64_t budget = LEAST_BUDGET;
    while (budget < WIDE_BUDGET && rng_one_in(rng, BUDGET_FACTOR))
        budget *= BUDGET_FACTOR;
    return budget;
}

/* A test that holds a failing pair mostly fails the same way again. It may hide another bug, so it
 * is rare but not ruled out. */
void wide_race(struct search *search, const struct candidates *candidates)
{
    struct rng *rng = search_rng(search);
    for (unsigned attempt = 0; attempt < ATTEMPTS; attempt++) {
        compose(search, candidates);
        unsigned flags = check_pair_flags(search);
        bool known = (flags & PAIR_FAILED) && !rng_one_in(rng, KNOWN_FAILURE_ODDS);
        if (search->test.concurrent > 2 && !known &&
            gen_valid_in_any_state(&search->gen, &search->scope) && guards_allow_test(search)) {
            bool faults = !(flags & PAIR_FAILED_BY_FAULT) && rng_one_in(rng, 2);
            check_test(search, check_young_budget(draw_budget(rng)), faults);
            return;
        }
    }
}
