/* duet list */
#include "cli/print.h"

static enum status list(const struct options *options, GError **error)
{
    struct run *run = directory_load(options->out, error);
    if (!run)
        return STATUS_BAD_INPUT;
    struct style style = print_style(options);
    g_autoptr(GString) text = g_string_new(NULL);
    report_list(text, run, &style);
    if (!text->len)
        g_string_append(text, "no findings\n");
    report_gaps(text, run, true);
    fputs(text->str, stdout);
    run_free(run);
    return STATUS_CLEAN;
}

const struct command list_command = {
    .name = "list",
    .operands = "",
    .summary = "List the last run's findings and gaps.",
    .groups = GROUP_OUT,
    .least = 0,
    .most = 0,
    .run = list,
};
