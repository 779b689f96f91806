/* duet show */
#include "cli/commands.h"
#include "cli/output.h"

enum status command_show(const struct options *options, GError **error)
{
    struct run *run = output_load(options, error);
    const struct finding *finding =
        run ? run_find(run, list_at(options->operands, 0), error) : NULL;
    if (finding)
        output_finding(finding, options, true);
    run_free(run);
    return STATUS_CLEAN;
}
