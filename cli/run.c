/* duet run */
#include "cli/collect.h"
#include "cli/commands.h"
#include "cli/differ.h"
#include "cli/history.h"
#include "cli/output.h"
#include "cli/saved.h"
#include "cli/search.h"
#include "cli/workers.h"
#include "report/reproducer.h"

static bool check_test(const struct api *api, const char *text, GError **error)
{
    char reason[REASON_SIZE];
    g_autofree struct test *test = g_new(struct test, 1);
    return !text || test_parse(api, text, test, reason) || refuse(error, "--test: %s", reason);
}

static bool give_saved_tests(struct session *session, const struct options *options, GError **error)
{
    if (!!options->test + !!options->seeds + !!options->suite > 1)
        return refuse(error, "give only one of --test, --seeds and --suite");
    if (options->seeds && options->strategy != STRATEGY_GUIDED)
        return refuse(error, "only the guided strategy takes --seeds");
    session->board->request.suite = options->suite;
    if (options->suite)
        return saved_give(session, options->suite, SAVED_SUITE, error);
    return !options->seeds || saved_give(session, options->seeds, SAVED_SEEDS, error);
}

static bool write_reproducers(const struct run *run, const struct session *session, const char *out,
                              GError **error)
{
    const struct reproduced subject = {&session->board->api, session->board->facts,
                                       session->details, session->recipe};
    FOR_EACH (const struct finding, finding, run->findings) {
        g_autofree char *source = reproducer_source(finding, &subject);
        if (source && !output_reproducer(out, finding, source, error))
            return false;
    }
    return true;
}

static bool search_and_report(struct run *run, struct session *session, struct history *history,
                              const struct options *options, GError **error)
{
    g_autofree struct finding **homes = g_new0(struct finding *, MAX_WITNESSES);
    if (!check_test(&session->board->api, options->test, error) ||
        !give_saved_tests(session, options, error))
        return false;
    if (!options->test)
        history_post(history, session);
    if (!search_subject(session, options, error))
        return false;
    collect_findings(run, session, homes);
    if (session->config->reference->len && !options->test)
        differ_from_reference(session, NULL, options->seed, run->findings, error);
    if (*error)
        return false;
    collect_coverage(run, session);
    history_apply(history, run, session->board, homes);
    run->interrupted = workers_interrupted();
    if (run->interrupted)
        list_add(run->notes, "the search was interrupted");
    run_rank(run);
    /* The files come first, since a reader that closes the pipe ends duet. */
    bool written = output_write(run, options->out, error) &&
                   write_reproducers(run, session, options->out, error);
    output_run(run, options);
    return written;
}

enum status command_run(const struct options *options, GError **error)
{
    struct run *run = run_new();
    run->seed = options->seed;
    run->strategy = strategy_name(options->strategy);
    run->shard = options->shard;
    run->shards = options->shards;
    run->compiler = g_intern_string(g_getenv("CC") ? g_getenv("CC") : "");
    struct session session;
    struct history history;
    if (session_open(&session, options_config(options, error), options->out, error)) {
        run->config = config_to_json(session.config);
        if (history_open(&history, options, run->config, error))
            search_and_report(run, &session, &history, options, error);
        history_close(&history);
    }
    enum status status = run_status(run);
    session_close(&session);
    run_free(run);
    return status;
}
