#include "search/given.h"

#include "base/bits.h"
#include "base/fatal.h"
#include "model/test_parse.h"
#include "search/budget.h"
#include "search/check.h"
#include "search/prefix.h"
#include "search/probe.h"

enum { FIRST_ROUND = 1 << 22, ROUND_GROWTH = 8, FEW_EXECUTIONS = 16, ENOUGH_PROBES = 8 };

static bool races(const struct test *test, uint32_t function)
{
    for (uint32_t i = 0; i < test->concurrent; i++)
        if (test_concurrent(test)[i].function == function)
            return true;
    return false;
}

/* Observers are chosen by what each function does, which takes a call of each to learn. In a large
 * API that would cost far more than the test, so only its own functions are tried every time. */
static void learn_functions(struct search *search, const struct test *test)
{
    struct probe probe;
    footprints_clear(search->footprints);
    for (uint32_t function = 0; function < search->api->function_count; function++) {
        uint8_t *probes = &search->given_probes[function];
        if (!search_may_call(search, function) ||
            (*probes >= ENOUGH_PROBES && search->api->function_count > SMALL_API &&
             !races(test, function)))
            continue;
        for (enum draw draw = DRAW_FRESH; draw <= DRAW_SHARED; draw++) {
            if (!gen_call(&search->gen, &search->scope, function, draw, &probe.call))
                continue;
            probe_run(search, &probe);
            *probes = (uint8_t)MIN(*probes + 1, ENOUGH_PROBES);
        }
    }
}

static bool refuse(const struct function *function, const char *part, const char *what,
                   char error[MESSAGE_SIZE])
{
    snprintf(error, MESSAGE_SIZE, "in %s, %.60s %.100s", part, function->name, what);
    return false;
}

bool given_run_prefix(struct search *search, const struct test *test, char error[MESSAGE_SIZE])
{
    if (!search_defines(search, test, error))
        return false;
    const struct function *holder = NULL;
    int locks_held = 0;
    prefix_clear(search);
    for (const struct call *call = test->calls; call < test_concurrent(test); call++) {
        const struct call_run *run = prefix_try(search, call, NULL);
        holder = locks_held ? holder : &search->api->functions[call->function];
        if (!call_run_goes_on(run, &locks_held))
            return refuse(&search->api->functions[call->function], "the prefix",
                          prefix_describe_end(run->end, run->ending), error);
        prefix_accept(search);
    }
    if (locks_held)
        return refuse(holder, "the prefix", "returns with a lock held", error);
    runner_save_prefix();
    test_copy(&search->test, test);
    return true;
}

bool given_load(struct search *search, const struct test *test, char error[MESSAGE_SIZE])
{
    if (!given_run_prefix(search, test, error))
        return false;
    learn_functions(search, test);
    test_copy(&search->test, test);
    return true;
}

static bool check_text(struct search *search, const char *text, uint64_t budget,
                       char error[MESSAGE_SIZE])
{
    struct test test;
    if (!test_parse(search->api, text, &test, error) || !given_load(search, &test, error))
        return false;
    struct explored explored = check_test(search, budget, true);
    return !explored_is_misuse(&explored) || refuse(&search->api->functions[explored.function],
                                                    "a serial order", explored.message, error);
}

/* A program may have more schedules than any budget allows. So that faults and weak memory get
 * their turn, it is explored in rounds with growing budgets. */
static void check_program(struct search *search)
{
    struct statistics *statistics = search->statistics;
    char error[MESSAGE_SIZE];
    struct test test;
    bool pauses = test_parse(search->api, RESUMED_PROGRAM_TEST, &test, error) &&
                  given_run_prefix(search, &test, error) && runner_program_is_paused();
    if (!pauses && (!test_parse(search->api, PROGRAM_TEST, &test, error) ||
                    !given_run_prefix(search, &test, error)))
        fatal("%s", error);
    for (uint64_t budget = FIRST_ROUND; !budget_spent(search); budget *= ROUND_GROWTH) {
        statistics->tests = 0;
        struct explored explored = check_test(search, MIN(budget, UINT64_MAX / 2), true);
        if (explored.exhausted || harmful_kinds(explored.kinds) ||
            explored.executions <= FEW_EXECUTIONS * !result_passed(explored.obstacle))
            break;
    }
}

void given_check_test(struct search *search)
{
    char error[MESSAGE_SIZE];
    if (search->api->is_program)
        check_program(search);
    else if (!check_text(search, search->input->text, UINT64_MAX, error))
        snprintf(search->status->error, sizeof search->status->error, "--test: %.190s", error);
}

void given_check_suite(struct search *search)
{
    struct statistics *statistics = search->statistics;
    char error[MESSAGE_SIZE];
    uint32_t number = 0, next = search->shared->control.cursor++;
    FOR_EACH_LINE (text, search->input) {
        if (number++ != next || budget_finished(search))
            continue;
        if (next % search->request->shards == search->request->shard &&
            !check_text(search, text, WIDE_BUDGET, error) && !statistics->stale++)
            memcpy(statistics->stale_message, error, sizeof error);
        next = search->shared->control.cursor++;
    }
}
