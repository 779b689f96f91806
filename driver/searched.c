#include "driver/searched.h"

#include "model/test_parse.h"

/* A worker that was killed may have left the text without its end. */
static void keep_first(char total[MESSAGE_SIZE], const char part[MESSAGE_SIZE])
{
    if (!total[0])
        memcpy(total, part, MESSAGE_SIZE - 1);
}

static void add_function(struct function_statistics *total, const struct function_statistics *part)
{
    total->calls += part->calls;
    total->successes += part->successes;
    total->misuses += part->misuses;
    total->overruns += part->overruns;
    total->points = MAX(total->points, part->points);
    total->cost += part->cost;
    total->tests += part->tests;
    total->raced |= part->raced;
    total->unrepeatable |= part->unrepeatable;
    if (!total->detail[0])
        total->obstacle = part->obstacle;
    keep_first(total->detail, part->detail);
    keep_first(total->note, part->note);
    keep_first(total->misuse, part->misuse);
}

static void add_worker(struct statistics *total, const struct statistics *part, uint32_t functions)
{
    total->tests += part->tests;
    total->executions += part->executions;
    total->complete += part->complete;
    total->misused += part->misused;
    total->stale += part->stale;
    total->cpu_seconds += part->cpu_seconds;
    keep_first(total->stale_message, part->stale_message);
    hyperloglog_merge(&total->distinct_tests, &part->distinct_tests);
    for (unsigned reason = 0; reason < REASON_COUNT; reason++)
        total->unknown[reason] += part->unknown[reason];
    for (unsigned rule = 0; rule < MAX_RULES; rule++)
        total->excused[rule] += part->excused[rule];
    for (uint32_t i = 0; i < functions; i++)
        add_function(&total->functions[i], &part->functions[i]);
}

static void note_asked(struct searched *searched)
{
    g_autofree struct test *test = g_new(struct test, 1);
    char problem[MESSAGE_SIZE];
    FOR_EACH (const char, text, searched->settings->lines) {
        if (!test_parse(searched->api, text, test, problem))
            continue;
        const struct call *calls = test_concurrent(test);
        for (uint32_t i = 0; i < test->concurrent && calls[test->concurrent - 1].thread > 1; i++)
            searched->asked[calls[i].function] = true;
    }
}

struct searched *searched_new(const struct subject *subject, const struct search_settings *settings)
{
    struct searched *searched = g_new0(struct searched, 1);
    searched->subject = subject;
    searched->api = subject->api;
    searched->output = subject->channel.output;
    searched->settings = settings;
    for (uint32_t i = 0; i < subject->channel.worker_count; i++) {
        const struct worker_slot *worker = subject->channel.workers[i];
        add_worker(&searched->total, &worker->statistics, subject->api->function_count);
        searched->deaths += worker->status.deaths;
    }
    if (settings->source != TESTS_GENERATED)
        note_asked(searched);
    return searched;
}

static bool is_in_stub_of(const struct function *function, uint32_t other)
{
    return function->lock == (int)other || function->unlock == (int)other;
}

uint64_t searched_calls(const struct searched *searched, uint32_t function)
{
    const struct api *api = searched->api;
    uint64_t calls =
        searched->total.functions[function].calls + (api->functions[function].role == ROLE_SETUP);
    for (uint32_t i = 0; i < api->function_count; i++)
        if (is_in_stub_of(&api->functions[i], function))
            calls += searched->total.functions[i].calls;
    return calls;
}

static bool is_selected_operation(const struct function *function)
{
    return (function->role == ROLE_OPERATION || function->role == ROLE_RETAIN) &&
           !function->helper && !function->invariant;
}

/* Whether the contract lets no operation run beside it, not even another call of itself. */
static bool is_kept_apart(const struct api *api, const struct function *function)
{
    for (const struct function *other = api->functions;
         other < api->functions + api->function_count; other++)
        if ((other == function || (is_selected_operation(other) && function_callable(other))) &&
            !functions_exclusive(function, other))
            return false;
    return true;
}

bool searched_never_started(const struct searched *searched, uint32_t function)
{
    const struct api *api = searched->api;
    if (api->functions[function].role != ROLE_STARTUP || !searched->total.functions[function].calls)
        return false;
    for (uint32_t i = 0; i < api->function_count; i++)
        if (api->functions[i].role == ROLE_STARTUP && searched->total.functions[i].successes)
            return false;
    return true;
}

bool searched_must_race(const struct searched *searched, uint32_t function)
{
    const struct api *api = searched->api;
    if (searched->settings->source != TESTS_GENERATED)
        return searched->asked[function];
    for (uint32_t i = 0; i < api->function_count; i++)
        if (is_in_stub_of(&api->functions[i], function))
            return false;
    return is_selected_operation(&api->functions[function]) &&
           !api_runs_beside_nothing(api, &api->functions[function]) &&
           !is_kept_apart(api, &api->functions[function]);
}
