/* duet mark */
#include "cli/commands.h"
#include "cli/output.h"
#include "cluster/verdicts.h"

enum status command_mark(const struct options *options, GError **error)
{
    enum verdict verdict = verdict_named(list_at(options->operands, 1));
    if (verdict != VERDICT_BUG && verdict != VERDICT_EXPECTED)
        refuse(error, "a verdict is 'bug' or 'expected', not '%s'", list_at(options->operands, 1));
    else if (!options->why || !*options->why)
        refuse(error, "a verdict needs its reason: --why TEXT");
    struct run *run = *error ? NULL : output_load(options, error);
    struct finding *finding = run ? run_find(run, list_at(options->operands, 0), error) : NULL;
    if (finding) {
        finding->verdict = verdict;
        finding->why = options->why;
        if (verdicts_store(VERDICTS_FILE, finding, error))
            printf("Marked %s as %s in %s\n", finding->id, verdict_name(verdict), VERDICTS_FILE);
    }
    run_free(run);
    return STATUS_CLEAN;
}
