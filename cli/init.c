/* duet init */
#include "cli/options.h"

static enum status init(const struct options *options, GError **error)
{
    const char *path = options->config ? options->config : DEFAULT_CONFIG;
    const char *existing = g_file_test(path, G_FILE_TEST_EXISTS) ? path : DEFAULT_CONFIG;
    if (g_file_test(existing, G_FILE_TEST_EXISTS)) {
        refuse(error, "%s is already there. Edit it, or remove it first.", existing);
        return STATUS_BAD_INPUT;
    }
    struct options given = *options;
    given.config = NULL; /* here --config names the file to write */
    struct config *config = options_config(&given, error);
    if (config && init_write_config(
                      config, &(struct init_settings){path, options->out, options->search}, error))
        printf("Wrote %s. Next: duet run\n", path);
    g_clear_pointer(&config, config_free);
    return STATUS_CLEAN;
}

const struct command init_command = {
    .name = "init",
    .operands = SUBJECT_OPERANDS,
    .summary = "Write a starter duet.json, with the lines that a short search proposes.",
    .groups = GROUP_SUBJECT,
    .least = 0,
    .most = UINT_MAX,
    .run = init,
};
