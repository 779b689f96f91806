/* Compiles the subject, unchanged, with hooks, and links it with its stubs. Files compile in
 * parallel, and their objects are cached. */
#ifndef DUET_COMPILE_BUILD_H
#define DUET_COMPILE_BUILD_H

#include "compile/recipe.h"

struct build;

/* Starts to compile the sources into `directory` in the background, so that the caller can read the
 * headers meanwhile. `recipe` must outlive the build. Returns NULL on error. The caller frees the
 * result with build_free. */
struct build *build_start(struct recipe *recipe, const char *directory, GError **error);

/* Compiles the stubs for the API that api_read gave, waits for the sources, and links. `first` is
 * the path of duet-first.so. Returns the path of the shared object, which the caller frees, or NULL
 * on error. Call it at most once. */
char *build_finish(struct build *build, const struct api *api, const GPtrArray *details,
                   const char *first, GError **error);

/* Waits for the compilers that are running, and starts no more. */
void build_free(struct build *build);

#endif
