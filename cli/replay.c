/* duet replay */
#include "cli/collect.h"
#include "cli/commands.h"
#include "cli/differ.h"
#include "cli/output.h"
#include "cli/stored.h"

#include <string.h>

static enum status tell(const struct session *session, const struct finding *stored,
                        const struct options *options)
{
    const struct witness *witness = session->board->witnesses;
    struct finding *home = NULL;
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

static enum status compare_again(struct session *session, const struct finding *stored,
                                 const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) tests = list_new(),
                         findings = g_ptr_array_new_with_free_func(finding_free);
    list_add(tests, stored->test);
    differ_from_reference(session, tests, 0, findings, error);
    if (findings->len)
        output_finding(findings->pdata[0], options, false);
    else if (!*error)
        printf("finding %s no longer fails\n", stored->id);
    return findings->len ? STATUS_FINDINGS : STATUS_CLEAN;
}

static enum status replay(struct session *session, const struct finding *finding,
                          const struct options *options, GError **error)
{
    if (finding->sequential && !options->gdb)
        return compare_again(session, finding, options, error);
    if (!stored_replay(session, finding, options->gdb, error))
        return STATUS_BAD_INPUT;
    return options->gdb ? STATUS_FINDINGS : tell(session, finding, options);
}

enum status command_replay(const struct options *options, GError **error)
{
    return stored_open(options, replay, error);
}
