/* duet reduce */
#include "cli/options.h"
#include "fix/fix.h"
#include "report/report.h"

#define DEFAULT_SUITE "duet-suite.txt"

static void print_reduction(const struct reduction *reduction,
                            const struct reduce_settings *settings)
{
    if (reduction->overflowed)
        printf("note: the later tests were left out, since the tests or their coverage passed the "
               "limit of %d MiB\n",
               LINE_BUFFER_SIZE >> 20);
    printf("Kept %u of %s in %s (seed %lu). %s\n", reduction->kept,
           text_counted(reduction->tests, "test"), text_printable(settings->path),
           settings->search.seed,
           reduction->depth == UINT_MAX
               ? "The loss table knows no smaller suite that is as safe."
               : intern_printf("Each block is run by %u of them, or by all that can.",
                               reduction->depth));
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
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_OUT | GROUP_SUITE | GROUP_REDUCE,
    .least = 0,
    .most = UINT_MAX,
    .run = reduce,
};
