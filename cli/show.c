/* duet show */
#include "cli/print.h"

static enum status show(const struct options *options, GError **error)
{
    struct run *run = directory_load(options->out, error);
    const struct finding *finding =
        run ? run_find(run, list_at(options->operands, 0), error) : NULL;
    struct style style = print_style(options);
    style.full = true;
    if (finding)
        print_finding(finding, &style);
    run_free(run);
    return STATUS_CLEAN;
}

const struct command show_command = {
    .name = "show",
    .operands = "ID",
    .summary = "Show one finding in full.",
    .groups = GROUP_OUT,
    .least = 1,
    .most = 1,
    .run = show,
};
