/* Builds an ordinary program from the subject, with no hooks. */
#ifndef DUET_COMPILE_PROGRAM_H
#define DUET_COMPILE_PROGRAM_H

#include "compile/recipe.h"

/* Builds the subject and `sources` into a program in `directory`. Each of `sources` is compiled
 * with the text `header` before its own. Returns the path of the program, which the caller frees,
 * or NULL on error. */
char *build_program(const struct recipe *recipe, const char *directory, const GPtrArray *sources,
                    const char *header, GError **error);

#endif
