/* The command line. Each option is defined once, in a table that gives both parsing and --help. */
#ifndef DUET_CLI_OPTIONS_H
#define DUET_CLI_OPTIONS_H

#include "cli/command.h"

#define DEFAULT_CONFIG "duet.json"

/* A text that was not given is NULL. */
struct options {
    GPtrArray *operands;
    GPtrArray *cflags, *libs, *packages, *only, *skip, *arguments;
    const char *config, *compile_commands, *out;

    struct search_settings search;
    bool strategy_given, mutants;
    const char *test, *seeds, *suite, *reference, *before;
    double loss;
    uint32_t runs, confidence, depth;

    bool gdb, tap, shows_evidence;
    const char *why;
};

/* Fills in `options`, which borrow from `words`. It exits on --help and on bad usage. Free the
 * options with options_clear. */
void options_parse(struct options *options, const struct command *command, int count, char **words);
void options_clear(struct options *options);

/* Returns duet.json with the files and flags of the command line added, or NULL on error. The
 * caller frees it with config_free. */
struct config *options_config(const struct options *options, GError **error);

/* Adds the sources before the first other operand to `program`, and the remaining operands to
 * `rest`. Returns options that borrow `rest` as their operands. */
struct options options_split_program(const struct options *options, GPtrArray *program,
                                     GPtrArray *rest);

/* Builds the subject of that configuration. Returns NULL on error. The caller closes it. */
struct subject *options_subject(const struct options *options, GError **error);

#endif
