#include "search/given.h"

#include "search/prefix.h"
#include "search/probe.h"
#include "search/trial.h"

/* Observers are chosen by what each function does, which takes a call of each to learn. */
static void learn_functions(void)
{
    static struct probe probe;
    for (uint32_t function = 0; function < worker.api->function_count; function++)
        for (enum draw draw = DRAW_FRESH; draw <= DRAW_SHARED && worker_may_call(function); draw++)
            if (gen_call(&worker.gen, &prefix_scope, function, draw, &probe.call))
                probe_run(&probe);
}

static char reason[REASON_SIZE];

static bool refuse(const char *part, uint32_t function, enum call_end end)
{
    snprintf(reason, sizeof reason, "in %s, %.60s %.100s", part,
             worker.api->functions[function].name, prefix_describe_end(end));
    return false;
}

bool given_load(const struct test *test)
{
    if (!worker_defines(test, reason))
        return false;
    prefix_clear();
    for (uint32_t i = 0; i < test->prefix; i++) {
        enum call_end end = prefix_try(&test->calls[i], NULL);
        if (end != CALL_END_CLEAN)
            return refuse("the prefix", test->calls[i].function, end);
        prefix_accept();
    }
    runner_keep();
    learn_functions();
    test_copy(&worker.test, test);
    return true;
}

static bool run_given(const char *text, uint64_t effort)
{
    static struct test given;
    if (!test_parse(worker.api, text, &given, reason) || !given_load(&given))
        return false;
    if (!trial_run(effort, true).misuse)
        return true;
    judge_begin();
    judge_is_misuse();
    int call = MAX(runner_current_call(engine.ending.thread), 0);
    return refuse("a serial order", test_concurrent(&given)[call].function, CALL_END_BROKEN);
}

void search_given_test(void)
{
    if (!run_given(worker.request->test, UINT64_MAX))
        snprintf(worker.tally->error, sizeof worker.tally->error, "--test: %.190s", reason);
}

/* The workers take the tests in turn. */
void search_suite(void)
{
    uint32_t number = 0, next = worker.board->cursor++;
    FOR_EACH_LINE (text, &worker.board->given) {
        if (number++ != next || worker_finished())
            continue;
        if (next % worker.request->shards == worker.request->shard &&
            !run_given(text, WIDE_EFFORT) && !worker.tally->stale++)
            memcpy(worker.tally->staleness, reason, sizeof reason);
        next = worker.board->cursor++;
    }
}
