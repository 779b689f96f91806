/* duet fix */
#include "fix/fix.h"
#include "cli/print.h"

static enum status fix(const struct options *options, GError **error)
{
    const struct verify_settings settings = {.out = options->out, .search = options->search};
    struct stored_finding stored;
    struct mending mending =
        stored_open(&stored, options->out, list_at(options->operands, 0), error)
            ? mend_finding(&stored, &settings, error)
            : (struct mending){0};
    g_autofree char *diff = mending.diff;
    if (diff)
        fputs(diff, stdout);
    if (mending.summary)
        fprintf(stderr,
                diff ? "To remove %s, %s. The patch is verified; apply it with `patch -p1`.\n"
                     : "There is no patch for %s: %s.\n",
                stored.finding->id, text_printable(mending.summary));
    stored_close(&stored);
    return diff ? STATUS_CLEAN : STATUS_FINDINGS;
}

const struct command fix_command = {
    .name = "fix",
    .operands = "ID",
    .summary =
        "Print a verified patch that removes a finding. The budget is for each verification.",
    .groups = GROUP_SEARCH | GROUP_GENERATION | GROUP_JOBS | GROUP_OUT,
    .least = 1,
    .most = 1,
    .run = fix,
};
