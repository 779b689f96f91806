/* Builds the argument vectors of commands, and runs them. */
#ifndef DUET_COMPILE_ARGV_H
#define DUET_COMPILE_ARGV_H

#include "base/support.h"

/* Appends `words`, which single spaces separate, to a command. */
void argv_add_words(GPtrArray *command, const char *words);

/* Appends the words of `text`, which is quoted as for the shell. Fails on an unclosed quote. */
bool argv_add_quoted(GPtrArray *command, const char *text, GError **error);

/* Appends linker flags and libraries to a command, with a run path for each directory in them. */
void argv_add_libraries(GPtrArray *command, const GPtrArray *libs);

/* Runs a command. `output` and `log` may be NULL; otherwise they get the standard output and the
 * standard error, which the caller frees. If the command fails, the error is `what` followed by the
 * standard error. */
bool argv_run(const GPtrArray *command, const char *what, char **output, char **log,
              GError **error);

#endif
