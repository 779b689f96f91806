#include "cli/stored.h"

#include "cli/output.h"
#include "cli/workers.h"

static enum status rebuild(const struct run *last, const struct finding *finding,
                           const struct options *options, stored_action action, GError **error)
{
    enum status status = STATUS_BAD_INPUT;
    struct session session;
    if (*last->compiler)
        g_setenv("CC", last->compiler, false);
    if (session_open(&session, config_from_json(last->config, "the report's configuration", error),
                     options->out, error))
        status = action(&session, finding, options, error);
    session_close(&session);
    return status;
}

enum status stored_open(const struct options *options, stored_action action, GError **error)
{
    struct run *last = output_load(options, error);
    const struct finding *finding =
        last ? run_find(last, list_at(options->operands, 0), error) : NULL;
    enum status status =
        finding ? rebuild(last, finding, options, action, error) : STATUS_BAD_INPUT;
    run_free(last);
    return status;
}

bool stored_replay(struct session *session, const struct finding *finding, bool gdb, GError **error)
{
    if (finding->sequential)
        return refuse(error, "%s is a sequential difference, and has no schedule", finding->id);
    session_post(session, finding->test, finding->schedule, finding->kind);
    const char *reason = session->board->witnesses->error;
    return workers_run(session, &(struct shift){.job = JOB_REPLAY, .workers = 1, .gdb = gdb},
                       error) &&
           (!*reason || refuse(error, "the test of %s no longer runs: %s", finding->id, reason));
}
