/* Compiles the subject, unchanged, with hooks; and links it with its stubs. Files compile in
 * parallel, and one whose text, headers and flags are unchanged does not compile again. */
#ifndef DUET_API_BUILD_H
#define DUET_API_BUILD_H

#include "api/recipe.h"

struct build;

/* Starts on the sources, so that the headers can be read meanwhile. NULL on error. */
struct build *build_start(struct recipe *recipe, const char *directory, GError **error);

/* Returns the path of the shared object, or NULL. `first` is the path of duet-first.so. */
char *build_finish(struct build *build, const char *stubs, const char *first, GError **error);

void build_free(struct build *build);

/* Builds the subject with no hooks, together with the sources of a program, which get `header`
 * before their own text. Returns the program's path, or NULL on error. */
char *build_program(const struct recipe *recipe, const char *directory, const GPtrArray *sources,
                    const char *header, GError **error);

#endif
