#include "search/prefix.h"

#include "search/adoption.h"
#include "search/code_log.h"
#include "search/exploration.h"
#include "search/guards.h"
#include "search/pace.h"
#include "search/recipes.h"
#include "search/runaways.h"

void prefix_clear(struct search *search)
{
    search->test.prefix = search->test.concurrent = search->test.observers = 0;
    search->scope.length = 0;
    runner_reset();
    explorer_forget_sites(search);
}

/* Whether it writes its object to a parameter, and returns a number. */
static bool makes_with_status(const struct function *function)
{
    return function->role == ROLE_CONSTRUCTOR && function->product_param != NO_PARAM &&
           (function->result.kind == TYPE_INT || function->result.kind == TYPE_ENUM);
}

/* Whether the call after the prefix gave an object that only carries its error. */
static bool made_error(const struct search *search, const struct call_run *run)
{
    uint32_t function = search->test.calls[search->test.prefix].function;
    return makes_with_status(&search->api->functions[function]) && run->result.values[0] &&
           gen_zero_is_success(&search->gen, function);
}

/* A constructor that fails leaves nothing to test, and a failed startup or open leaves it unusable.
 */
static bool has_succeeded(const struct search *search, const struct call_run *run)
{
    uint32_t index = search->test.prefix;
    const struct function *function = &search->api->functions[search->test.calls[index].function];
    if (run->end != CALL_END_CLEAN || made_error(search, run))
        return false;
    if (function->role == ROLE_STARTUP || (function->opens && function->product.kind == TYPE_VOID))
        return !runner_variable(index).value;
    return function->role == ROLE_OPERATION || function->product.kind == TYPE_VOID ||
           runner_variable(index).live;
}

static void count_call(struct search *search, uint32_t function, const struct call_run *run)
{
    struct function_statistics *counts = &search->statistics->functions[function];
    struct result result = run->ending->result;
    counts->calls += run->end != CALL_END_SKIPPED;
    counts->successes += has_succeeded(search, run);
    counts->overruns += result_has_reason(result, REASON_BUDGET);
    if (result_passed(result) && run->trace.step_count > counts->points + 1)
        counts->points = run->trace.step_count - 1;
    if (result_failed(result) && !counts->misuses++)
        memcpy(counts->misuse, run->ending->message, sizeof counts->misuse);
    if (run->lacking[0] && !counts->note[0])
        memcpy(counts->note, run->lacking, sizeof counts->note);
}

/* A call that cannot be run to its end alone will never race, so its code goes unchecked. The
 * user's own tests are all that a search of them has to check. */
static void log_unfinished(struct search *search, uint32_t function, const struct call_run *run)
{
    if (run->ending->result.state == RESULT_UNKNOWN && search->request->source == TESTS_GENERATED &&
        gen_may_race(&search->gen, function) && code_log_take(search, &run->trace, false))
        code_log_unjudged(search, function, run->ending->result.reason,
                          search_describe_ending(run->ending));
}

static void learn_constants(struct search *search, uint32_t function)
{
    uint64_t values[POOL_SIZE];
    const struct track_record *record = &search->gen.records[function];
    if (record->successes || record->failures || !gen_has_values(search->api, function))
        return;
    for (uint32_t i = runner_compared_constants(function, values, POOL_SIZE); i-- > 0;)
        gen_learn_constant(&search->gen, function, values[i]);
}

static void learn_from(struct search *search, const struct call *call, const struct call_run *run)
{
    const struct function *function = &search->api->functions[call->function];
    learn_constants(search, call->function);
    if (has_succeeded(search, run) && !run->result.values[0] &&
        (makes_with_status(function) ||
         (function->role == ROLE_STARTUP && function->result.kind == TYPE_INT)))
        search->gen.zero_is_success = search->gen.records[call->function].zero_is_success = true;
    if (run->end == CALL_END_BROKEN || run->end == CALL_END_CLEAN)
        gen_note_outcome(&search->gen, call, has_succeeded(search, run));
    if (run->end == CALL_END_CLEAN)
        adoption_learn(search, call, &run->trace);
    if (run->end != CALL_END_BROKEN && run->end != CALL_END_SKIPPED)
        guards_learn(search, call, &run->trace);
}

const struct call_run *prefix_try(struct search *search, const struct call *call,
                                  struct coverage *coverage)
{
    struct test *test = &search->test;
    test->concurrent = test->observers = 0;
    test->calls[test->prefix] = *call;
    search->status->function = (int)call->function;
    uint64_t cost = runner_cost();
    double start = pace_start_call(search, call->function);
    const struct call_run *run =
        runner_call(test, test->prefix, coverage, runaways_call_budget(search, call->function));
    pace_charge_call(search, call->function, start);
    search->status->function = NO_FUNCTION;
    search_note_ending(search, call->function, run->ending);
    search->statistics->functions[call->function].cost += runner_cost() - cost;
    count_call(search, call->function, run);
    log_unfinished(search, call->function, run);
    learn_from(search, call, run);
    recipes_learn(search, run);
    runaways_note_call(search, call->function, run);
    return run;
}

const char *prefix_describe_end(enum call_end end, const struct ending *ending)
{
    if (!result_passed(ending->result))
        return search_describe_ending(ending);
    return end == CALL_END_HOLDS_LOCK ? "returns with a lock held"
           : end == CALL_END_SKIPPED  ? "needs an object that is not there"
                                      : "does not return";
}

void prefix_accept(struct search *search)
{
    struct scope *scope = &search->scope;
    uint32_t added = search->test.prefix++;
    scope->length = search->test.prefix;
    scope->usable[added] = true;
    scope->values[added] = runner_variable(added).value;
    for (uint32_t i = 0; i < scope->length; i++)
        if (scope->usable[i])
            scope->usable[i] = runner_usable(i);
}

void prefix_rebuild(struct search *search)
{
    struct test *test = &search->test;
    uint32_t length = test->prefix, unlocked = 0;
    int locks_held = 0;
    prefix_clear(search);
    while (test->prefix < length) {
        const struct call_run *run = runner_call(test, test->prefix, NULL, CALL_BUDGET);
        if (!call_run_goes_on(run, &locks_held) || made_error(search, run))
            break;
        prefix_accept(search);
        unlocked = locks_held ? unlocked : test->prefix;
    }
    /* What the failed call has left is no state to go on from. */
    if (unlocked < length) {
        test->prefix = unlocked;
        prefix_rebuild(search);
    }
}

const struct call_run *prefix_append(struct search *search, const struct call *call,
                                     struct coverage *coverage)
{
    if (search->test.prefix == MAX_PREFIX)
        return NULL;
    const struct call_run *run = prefix_try(search, call, coverage);
    if (has_succeeded(search, run)) {
        prefix_accept(search);
        return run;
    }
    prefix_rebuild(search);
    return NULL;
}
