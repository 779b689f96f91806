/* duet replay */
#include "cli/print.h"
#include "fix/fix.h"

/* Returns the finding that the replay gives, or NULL if there is none or on error. */
static struct finding *replay_schedule(const struct stored_finding *stored, GError **error)
{
    const struct failure_record *record = stored_replay(stored, false, error);
    if (!record)
        return NULL;
    if (!record_is_confirmed(record) || record->refound)
        printf("%s, so duet explored the test afresh.\n",
               record->departed ? "The schedule no longer fits the code"
                                : "The schedule no longer fails");
    struct finding *finding = stored_replayed_finding(stored, record);
    if (finding && !finding->seen_before)
        printf("It fails, but perhaps not by the cause of %s. `duet run` will tell.\n",
               stored->finding->id);
    return finding;
}

static enum status replay_stored(const struct stored_finding *stored, const struct options *options,
                                 GError **error)
{
    if (options->gdb)
        return stored_replay(stored, true, error) ? STATUS_FINDINGS : STATUS_BAD_INPUT;
    struct finding *finding = stored->finding->sequential ? reference_replay(stored, error)
                                                          : replay_schedule(stored, error);
    if (!finding) {
        if (!*error)
            print_gone(stored->finding);
        return STATUS_CLEAN;
    }
    struct style style = print_style(options);
    print_finding(finding, &style);
    finding_free(finding);
    return STATUS_FINDINGS;
}

static enum status replay(const struct options *options, GError **error)
{
    struct stored_finding stored;
    enum status status = stored_open(&stored, options->out, list_at(options->operands, 0), error)
                             ? replay_stored(&stored, options, error)
                             : STATUS_BAD_INPUT;
    stored_close(&stored);
    return status;
}

const struct command replay_command = {
    .name = "replay",
    .operands = "ID",
    .summary = "Rebuild, and run a finding's test and schedule again.",
    .groups = GROUP_OUT | GROUP_REPLAY,
    .least = 1,
    .most = 1,
    .run = replay,
};
