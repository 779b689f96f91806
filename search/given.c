/* Explores the one test that the user gave. */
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

static void refuse(const char *part, uint32_t function, enum call_end end)
{
    bool told = engine.ending.end == END_FAILED || engine.ending.end == END_UNMODELLED;
    const char *reason = told                         ? engine.ending.message
                         : end == CALL_END_HOLDS_LOCK ? "returns with a lock held"
                         : end == CALL_END_SKIPPED    ? "needs an object that is not there"
                                                      : "does not return";
    snprintf(worker.tally->error, sizeof worker.tally->error, "--test: in %s, %.60s %.100s", part,
             worker.api->functions[function].name, reason);
}

void search_given_test(void)
{
    static struct test given;
    if (!test_parse(worker.api, worker.request->test, &given, worker.tally->error))
        return;
    for (uint32_t i = 0; i < test_length(&given); i++) {
        if (worker.board->functions[given.calls[i].function].missing) {
            snprintf(worker.tally->error, sizeof worker.tally->error,
                     "--test: no source or library defines %s",
                     worker.api->functions[given.calls[i].function].name);
            return;
        }
    }
    prefix_clear();
    for (uint32_t i = 0; i < given.prefix; i++) {
        enum call_end end = prefix_try(&given.calls[i], NULL);
        if (end != CALL_END_CLEAN) {
            refuse("the prefix", given.calls[i].function, end);
            return;
        }
        prefix_accept();
    }
    runner_keep();
    learn_functions();
    test_copy(&worker.test, &given);
    if (trial_run(UINT64_MAX, true).misuse) {
        judge_begin();
        judge_is_misuse();
        int call = MAX(runner_current_call(engine.ending.thread), 0);
        refuse("a serial order", test_concurrent(&given)[call].function, CALL_END_BROKEN);
    }
}
