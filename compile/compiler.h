/* Finds the user's compiler, and runs commands. */
#ifndef DUET_COMPILE_COMPILER_H
#define DUET_COMPILE_COMPILER_H

#include "base/support.h"

struct compiler {
    GPtrArray *words; /* the start of each command: $CC, or cc */
    char *version;    /* what --version prints */
};

/* Returns NULL if the compiler does not run. The caller frees the result with compiler_free. */
struct compiler *compiler_find(GError **error);
void compiler_free(struct compiler *compiler);

/* Appends `words`, which single spaces separate, to a command. */
void argv_add_words(GPtrArray *command, const char *words);

/* Appends linker flags and libraries to a command, with a run path for each directory in them. */
void argv_add_libraries(GPtrArray *command, const GPtrArray *libs);

/* Runs a command. If `output` is not NULL, it gets the standard output, which the caller frees. If
 * the command fails, the error is `what` followed by the standard error. */
bool argv_run(const GPtrArray *command, const char *what, char **output, GError **error);

#endif
