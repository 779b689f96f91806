#include "driver/run.h"

#include "driver/collect.h"
#include "driver/directory.h"
#include "driver/history.h"
#include "driver/pool.h"
#include "driver/saved.h"
#include "model/test_parse.h"
#include "report/report.h"

static bool check_settings(const struct api *api, const struct run_settings *settings,
                           GError **error)
{
    char reason[MESSAGE_SIZE];
    g_autofree struct test *test = g_new(struct test, 1);
    if (settings->test && !test_parse(api, settings->test, test, reason))
        return refuse(error, "--test: %s", reason);
    if (!!settings->test + !!settings->seeds + !!settings->suite > 1)
        return refuse(error, "give only one of --test, --seeds and --suite");
    if (settings->seeds && settings->search.strategy != STRATEGY_GUIDED)
        return refuse(error, "only the guided strategy takes --seeds");
    return true;
}

/* Returns the input lines of the search, or NULL on error. */
static GPtrArray *read_tests(const struct api *api, const struct run_settings *settings,
                             GError **error)
{
    if (!check_settings(api, settings, error))
        return NULL;
    if (settings->suite)
        return saved_read(api, settings->suite, SAVED_SUITE, error);
    if (settings->seeds)
        return saved_read(api, settings->seeds, SAVED_SEEDS, error);
    GPtrArray *lines = list_new();
    if (settings->test)
        list_add(lines, settings->test);
    return lines;
}

/* A run of one given test uses neither the tests of earlier runs nor the reference. */
static bool fill_run(struct run *run, struct subject *subject, struct run_history *history,
                     const struct run_settings *settings, GError **error)
{
    g_autofree struct finding **finding_of = g_new0(struct finding *, MAX_FAILURES);
    g_autoptr(GPtrArray) lines = read_tests(subject->api, settings, error);
    if (!lines)
        return false;
    struct search_settings search = settings->search;
    search.source = settings->test ? TESTS_GIVEN : settings->suite ? TESTS_SUITE : TESTS_GENERATED;
    search.lines = lines;
    if (!settings->test)
        history_post(history, subject);
    if (!search_subject(subject, &search, error))
        return false;
    collect_findings(run, subject, finding_of);
    if (subject->config->reference->len && !settings->test &&
        !settings->check_reference(subject, search.seed, run->findings, error))
        return false;
    collect_coverage(run, subject, &search);
    history_apply(history, run, finding_of);
    run->interrupted = pool_interrupted();
    if (run->interrupted)
        list_add(run->notes, "the search was interrupted");
    run_rank(run);
    return true;
}

static bool write_files(const struct run *run, const struct subject *subject, const char *out,
                        GError **error)
{
    const struct reproduced reproduced = {subject->api, subject->channel.output->feedback.facts,
                                          subject->details, subject->recipe};
    if (!directory_write_reports(out, run, error))
        return false;
    FOR_EACH (const struct finding, finding, run->findings) {
        g_autofree char *source = reproducer_source(finding, &reproduced);
        if (source && !directory_write_reproducer(out, finding, source, error))
            return false;
    }
    return true;
}

struct run *run_subject(struct config *config, const struct run_settings *settings, GError **error)
{
    struct subject *subject = subject_open(config, settings->out, error);
    if (!subject)
        return NULL;
    struct run *run = run_new();
    run->seed = settings->search.seed;
    run->strategy = strategy_name(settings->search.strategy);
    run->shard = settings->search.shard;
    run->shards = settings->search.shards;
    run->compiler = g_intern_string(g_getenv("CC") ? g_getenv("CC") : "");
    run->config = config_to_json(subject->config);
    struct run_history *history = history_open(settings->out, run->config, error);
    if (history && fill_run(run, subject, history, settings, error))
        write_files(run, subject, settings->out, error);
    else
        g_clear_pointer(&run, run_free);
    g_clear_pointer(&history, history_close);
    subject_close(subject);
    return run;
}
