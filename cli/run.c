/* duet run */
#include "cli/print.h"
#include "fix/fix.h"

static enum status run(const struct options *options, GError **error)
{
    const struct run_settings settings = {.out = options->out,
                                          .search = options->search,
                                          .test = options->test,
                                          .seeds = options->seeds,
                                          .suite = options->suite,
                                          .check_reference = reference_compare};
    /* The files are written before anything is printed, since a reader that closes the pipe ends
     * duet. */
    return print_run(run_subject(options_config(options, error), &settings, error), options);
}

const struct command run_command = {
    .name = "run",
    .operands = SUBJECT_OPERANDS,
    .summary = "Generate tests, explore their schedules, and report what fails.",
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_GENERATION | GROUP_REFERENCE | GROUP_RUN |
              GROUP_JOBS | GROUP_SEEDS | GROUP_SUITE | GROUP_OUT | GROUP_REPORT,
    .least = 0,
    .most = UINT_MAX,
    .run = run,
};
