/* duet reduce */
#include "cli/options.h"
#include "fix/fix.h"
#include "report/report.h"

#include <math.h>

#define DEFAULT_SUITE "duet-suite.txt"

static void print_reduction(const struct reduction *reduction,
                            const struct reduce_settings *settings)
{
    if (reduction->overflowed)
        printf("note: the later tests were left out, since the tests or their coverage passed the "
               "limit of %d tests or %d MiB\n",
               MAX_TRIAL_TESTS, LINE_BUFFER_SIZE >> 20);
    printf("Kept %u of %s%s in %s (seed %lu).\n", reduction->kept,
           text_counted(reduction->tests, "test"),
           reduction->verdicts ? intern_printf(", and %u from verdicts,", reduction->verdicts) : "",
           text_printable(settings->path), settings->search.seed);
    printf("Each block, conflict and mutant is covered by %u of them, or by all that can.\n",
           reduction->depth);
    if (!reduction->mutants) {
        printf("No test kills a mutant, so the loss is not known.\n");
        return;
    }
    printf("Suites that were chosen without them missed %u of %s. So the loss is at most %.0f%%, "
           "at %u%% confidence.\n",
           reduction->missed, text_counted(reduction->mutants, "mutant"), ceil(reduction->bound),
           settings->confidence);
    if (!settings->depth && reduction->bound > settings->loss)
        printf("note: %s to show a loss of at most %g%%\n",
               reduction->missed ? "no suite is large enough" : "there are too few mutants",
               settings->loss);
}

static enum status reduce(const struct options *options, GError **error)
{
    const struct reduce_settings settings = {.search = options->search,
                                             .path =
                                                 options->suite ? options->suite : DEFAULT_SUITE,
                                             .depth = options->depth,
                                             .loss = options->loss,
                                             .confidence = options->confidence};
    struct subject *subject = options_subject(options, error);
    struct reduction reduction;
    if (subject && reduce_suite(subject, &settings, &reduction, error))
        print_reduction(&reduction, &settings);
    subject_close(subject);
    return STATUS_CLEAN;
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = SUBJECT_OPERANDS,
    .summary = "Pick a small regression suite.",
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_GENERATION | GROUP_JOBS | GROUP_OUT |
              GROUP_SUITE | GROUP_REDUCE,
    .least = 0,
    .most = UINT_MAX,
    .run = reduce,
};
