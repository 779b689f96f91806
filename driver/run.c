#include "driver/run.h"

#include "driver/collect.h"
#include "driver/directory.h"
#include "driver/history.h"
#include "driver/reproducers.h"
#include "driver/saved.h"
#include "model/test_parse.h"
#include "report/report.h"

#define SEARCH_SHARE 0.7       /* of the time, when a reference needs the rest */
#define REPRODUCER_SECONDS 0.5 /* past the end of the search's deadline */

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

GPtrArray *run_read_tests(const struct api *api, const struct run_settings *settings,
                          struct search_settings *search, GError **error)
{
    GPtrArray *lines = read_tests(api, settings, error);
    search->lines = lines;
    search->source = settings->test ? TESTS_GIVEN : settings->suite ? TESTS_SUITE : TESTS_GENERATED;
    return lines;
}

/* `reference` is a build, or NULL. */
static bool search_and_compare(struct run *run, struct subject *subject, struct subject *reference,
                               struct run_history *history, const struct run_settings *settings,
                               GError **error)
{
    g_autofree struct finding **finding_of = g_new0(struct finding *, MAX_FAILURES);
    const struct search_settings *search = &settings->search;
    struct deadline deadline = search_deadline(search);
    if (!search_subject(subject, search, deadline_part(deadline, reference ? SEARCH_SHARE : 1),
                        error))
        return false;
    collect_findings(run, subject, finding_of);
    if (reference) {
        g_autoptr(GPtrArray) sequences = history_sequences(history, subject->api);
        settings->check_reference(
            subject,
            &(struct reference){reference, "the reference", sequences, search->seed, deadline}, run,
            error);
        if (*error)
            return false;
    }
    history_apply(history, run, finding_of);
    collect_coverage(run, subject, search);
    run_rank(run);
    return true;
}

/* A run of one given test uses neither the tests of earlier runs nor the reference. */
static bool fill_run(struct run *run, struct subject *subject, struct run_history *history,
                     struct run_settings settings, GError **error)
{
    bool is_program = subject->api->is_program;
    settings.test = is_program ? PROGRAM_TEST : settings.test;
    g_autoptr(GPtrArray) lines = run_read_tests(subject->api, &settings, &settings.search, error);
    if (!lines)
        return false;
    struct subject *reference = subject->config->reference->len && !settings.test
                                    ? subject_open_reference(subject, error)
                                    : NULL;
    if (!settings.test || is_program)
        history_post(history, subject);
    double end = search_deadline(&settings.search).end;
    struct deadline last =
        end > 0 ? (struct deadline){end, end + REPRODUCER_SECONDS} : (struct deadline){0};
    bool filled = !*error && search_and_compare(run, subject, reference, history, &settings, error);
    g_autoptr(GError) unwritten = NULL;
    if (filled)
        reproducers_write(run, subject, reference, settings.out, last, &unwritten);
    if (filled && directory_write_reports(settings.out, run, error) && unwritten)
        g_propagate_error(error, g_steal_pointer(&unwritten));
    subject_close(reference);
    return filled;
}

struct run *run_subject(struct config *config, const struct run_settings *settings, GError **error)
{
    struct subject *subject = subject_open(config, settings->out, error);
    if (!subject)
        return NULL;
    struct run *run = collect_start(subject, &settings->search, error);
    struct run_history *history = run ? history_open(settings->out, run->config, error) : NULL;
    if (!history || !fill_run(run, subject, history, *settings, error))
        g_clear_pointer(&run, run_free);
    g_clear_pointer(&history, history_close);
    subject_close(subject);
    return run;
}
