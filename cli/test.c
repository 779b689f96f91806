/* duet test */
#include "cli/print.h"

static enum status test(const struct options *options, GError **error)
{
    g_autoptr(GPtrArray) sources = list_new(), rest = list_new();
    struct options narrowed = options_split_program(options, sources, rest);
    struct config *config = options_config(&narrowed, error);
    if (config && !config_set_program(config, sources, options->arguments, error))
        g_clear_pointer(&config, config_free);
    const struct run_settings settings = {.out = options->out, .search = options->search};
    return print_run(run_subject(config, &settings, error), options);
}

const struct command test_command = {
    .name = "test",
    .operands = "PROGRAM.c... " SUBJECT_OPERANDS,
    .summary = "Explore the schedules of a program that has a main and its own threads.",
    .groups = GROUP_SUBJECT | GROUP_SEARCH | GROUP_JOBS | GROUP_OUT | GROUP_REPORT | GROUP_TEST,
    .least = 1,
    .most = UINT_MAX,
    .run = test,
};
