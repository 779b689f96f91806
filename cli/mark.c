/* duet mark */
#include "cli/options.h"

static enum status mark(const struct options *options, GError **error)
{
    const char *name = list_at(options->operands, 1), *id = NULL;
    enum verdict verdict;
    if (!verdicts_parse_decision(name, &verdict))
        refuse(error, "a verdict is 'bug' or 'expected', not '%s'", name);
    else if (!options->why || !*options->why)
        refuse(error, "a verdict needs its reason: --why TEXT");
    else
        id = stored_mark(options->out, list_at(options->operands, 0), verdict, options->why, error);
    if (id)
        printf("Marked %s as %s in %s\n", id, name, VERDICTS_FILE);
    return STATUS_CLEAN;
}

const struct command mark_command = {
    .name = "mark",
    .operands = "ID bug|expected",
    .summary = "Store a verdict in duet-verdicts.json.",
    .groups = GROUP_OUT | GROUP_MARK,
    .least = 2,
    .most = 2,
    .run = mark,
};
