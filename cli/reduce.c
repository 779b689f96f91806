/* duet reduce */
#include "cli/commands.h"
#include "cli/saved.h"
#include "cli/search.h"
#include "cli/workers.h"
#include "cluster/cover.h"
#include "report/text.h"

#define DEFAULT_SUITE "duet-suite.txt"

enum { DEFAULT_TESTS = 3000 };

static GPtrArray *search_for_tests(struct session *session, const struct options *given,
                                   GError **error)
{
    struct options options = *given;
    options.workers = 1;
    options.tests =
        options.tests || options.seconds > 0 || options.executions ? options.tests : DEFAULT_TESTS;
    session->board->request.lists = true;
    if (!search_subject(session, &options, error))
        return NULL;
    GPtrArray *tests = list_new();
    g_autoptr(GHashTable) known = g_hash_table_new(g_str_hash, g_str_equal);
    FOR_EACH_LINE (line, &session->board->answers)
        if (g_hash_table_add(known, (void *)line))
            list_add(tests, line);
    return tests;
}

static enum status reduce(struct session *session, const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) tests = search_for_tests(session, options, error), kept = list_new();
    g_autoptr(GPtrArray) covered = tests ? workers_ask(session, JOB_COVER, tests, error) : NULL;
    if (!covered)
        return STATUS_BAD_INPUT;
    if (!covered->len || workers_interrupted()) {
        g_set_error(error, DUET_ERROR, STATUS_NOTHING_TESTED,
                    "the search %s, so no suite is written",
                    covered->len ? "was interrupted" : "made no test");
        return STATUS_NOTHING_TESTED;
    }
    unsigned depth =
        options->depth ? options->depth : cover_depth(options->loss, options->confidence);
    g_autofree bool *chosen = cover_choose(covered, depth);
    for (unsigned i = 0; i < MIN(covered->len, tests->len); i++)
        if (chosen[i])
            list_add(kept, list_at(tests, i));
    const char *path = options->suite ? options->suite : DEFAULT_SUITE;
    if (saved_write(path, kept, error))
        printf("Kept %u of %s in %s (seed %lu). %s\n", kept->len, text_counted(tests->len, "test"),
               text_printable(path), options->seed,
               depth == UINT_MAX
                   ? "The loss table knows no smaller suite that is as safe."
                   : intern_printf("Each block is run by %u of them, or by all that can.", depth));
    return STATUS_CLEAN;
}

enum status command_reduce(const struct options *options, GError **error)
{
    struct session session;
    enum status status = session_open(&session, options_config(options, error), options->out, error)
                             ? reduce(&session, options, error)
                             : STATUS_BAD_INPUT;
    session_close(&session);
    return status;
}
