/* duet list */
#include "cli/commands.h"
#include "cli/output.h"

enum status command_list(const struct options *options, GError **error)
{
    struct run *run = output_load(options, error);
    if (!run)
        return STATUS_BAD_INPUT;
    struct style style = output_style(options, false);
    g_autoptr(GString) text = g_string_new(NULL);
    report_list(text, run, &style);
    fputs(text->len ? text->str : "no findings\n", stdout);
    run_free(run);
    return STATUS_CLEAN;
}
