/* duet replay */
#include "cli/collect.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/workers.h"

#include <string.h>

static enum status tell(const struct session *session, const struct finding *stored,
                        const struct options *options, GError **error)
{
    const struct witness *witness = session->board->witnesses;
    struct finding *home = NULL;
    if (witness->error[0]) {
        refuse(error, "the test of %s no longer fits the API: %s", stored->id, witness->error);
        return STATUS_BAD_INPUT;
    }
    if (witness->state != WITNESS_CONFIRMED)
        printf("%s, so duet explored the test afresh.\n",
               witness->departed ? "The schedule no longer fits the code"
                                 : "The schedule no longer fails");
    struct run *run = run_new();
    collect_findings(run, session, &home);
    if (!home) {
        printf("finding %s no longer fails\n", stored->id);
        run_free(run);
        return STATUS_CLEAN;
    }
    /* One failure alone says less about its cause than the whole run did. */
    if (witness->state == WITNESS_CONFIRMED ||
        home->location.function == stored->location.function) {
        home->id = stored->id;
        home->location.function = stored->location.function;
        home->verdict = stored->verdict;
        home->why = stored->why;
        home->seen_before = true;
    } else {
        printf("It fails, but perhaps not by the cause of %s. `duet run` will tell.\n", stored->id);
    }
    output_finding(home, options, false);
    run_free(run);
    return STATUS_FINDINGS;
}

static enum status replay(const struct run *last, const struct finding *finding,
                          const struct options *options, GError **error)
{
    enum status status = STATUS_BAD_INPUT;
    struct config *config = config_new();
    struct session session;
    if (*last->compiler)
        g_setenv("CC", last->compiler, false);
    if (config_read(config, last->config, "the report's configuration", "/", error)) {
        if (session_open(&session, config, options->out, error)) {
            session_post(&session, finding->test, finding->schedule, finding->kind);
            if (workers_run(&session,
                            &(struct shift){.job = JOB_REPLAY, .workers = 1, .gdb = options->gdb},
                            error))
                status = options->gdb ? STATUS_FINDINGS : tell(&session, finding, options, error);
        }
        session_close(&session);
    }
    config_free(config);
    return status;
}

enum status command_replay(const struct options *options, GError **error)
{
    struct run *last = output_load(options, error);
    const struct finding *finding =
        last ? run_find(last, list_at(options->operands, 0), error) : NULL;
    enum status status = finding ? replay(last, finding, options, error) : STATUS_BAD_INPUT;
    run_free(last);
    return status;
}
