/* duet bench */
#include "cli/options.h"
#include "report/report.h"

static enum status bench(const struct options *options, GError **error)
{
    const struct bench_settings settings = {options->search, options->strategy_given,
                                            options->mutants, options->runs};
    if (options->search.shards > 1 && !options->mutants) {
        refuse(error, "--shard divides the mutants, so it needs --mutants");
        return STATUS_BAD_INPUT;
    }
    struct subject *subject = options_subject(options, error);
    struct comparison *comparison = subject ? bench_measure(subject, &settings, error) : NULL;
    if (comparison) {
        g_autofree char *table = comparison_table(comparison);
        fputs(table, stdout);
        if (bench_write(comparison, options->out, error))
            printf("\nMedians of %u seeds from %lu. The data and a plot are in %s/duet-bench.*\n",
                   comparison->runs, comparison->first_seed, options->out);
        bench_free(comparison);
    }
    subject_close(subject);
    return STATUS_CLEAN;
}

const struct command bench_command = {
    .name = "bench",
    .operands = SUBJECT_OPERANDS,
    .summary = "Measure each strategy's time to each bug, over many seeds.",
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_GENERATION | GROUP_JOBS | GROUP_OUT |
              GROUP_BENCH | GROUP_MUTANTS,
    .least = 0,
    .most = UINT_MAX,
    .run = bench,
};
