/* duet mutate */
#include "cli/print.h"

static enum status mutate(const struct options *options, GError **error)
{
    const struct run_settings settings = {.out = options->out,
                                          .search = options->search,
                                          .test = options->test,
                                          .seeds = options->seeds,
                                          .suite = options->suite};
    struct subject *subject = options_subject(options, error);
    if (subject)
        print_mutants(mutate_subject(subject, &settings, error), options, error);
    subject_close(subject);
    return STATUS_CLEAN;
}

const struct command mutate_command = {
    .name = "mutate",
    .operands = SUBJECT_OPERANDS,
    .summary = "Show which faults in the subject's synchronisation a search would notice.",
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_GENERATION | GROUP_RUN | GROUP_JOBS |
              GROUP_SEEDS | GROUP_SUITE | GROUP_OUT | GROUP_MUTANTS,
    .least = 0,
    .most = UINT_MAX,
    .run = mutate,
};
