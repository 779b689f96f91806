/* duet merge */
#include "cli/print.h"

static bool any_has(const GPtrArray *directories, const char *name)
{
    FOR_EACH (const char, directory, directories)
        if (g_file_test(intern_printf("%s/%s", directory, name), G_FILE_TEST_EXISTS))
            return true;
    return false;
}

static enum status merge(const struct options *options, GError **error)
{
    enum status status = STATUS_CLEAN;
    bool has_mutants = any_has(options->operands, MUTANTS_JSON);
    if (!has_mutants || any_has(options->operands, "report.json"))
        status = print_run(merge_directories(options->operands, options->out, error), options);
    if (!has_mutants || *error)
        return status;
    struct mutant_results results = mutate_merge(options->operands, options->out, error);
    if (options->tap)
        g_clear_pointer(&results.mutants, g_ptr_array_unref);
    print_mutants(results, options, error);
    return status;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "DIR...",
    .summary = "Join the runs, or the mutants, of several shards.",
    .groups = GROUP_OUT | GROUP_REPORT,
    .least = 1,
    .most = UINT_MAX,
    .run = merge,
};
