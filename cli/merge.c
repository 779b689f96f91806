/* duet merge */
#include "cli/print.h"

static enum status merge(const struct options *options, GError **error)
{
    return print_run(merge_directories(options->operands, options->out, error), options);
}

const struct command merge_command = {
    .name = "merge",
    .operands = "DIR...",
    .summary = "Join the runs of several shards.",
    .groups = GROUP_OUT | GROUP_REPORT,
    .least = 1,
    .most = UINT_MAX,
    .run = merge,
};
