/* Builds a subject with one file changed, and leaves the user's files alone. */
#ifndef DUET_FIX_PATCHED_TREE_H
#define DUET_FIX_PATCHED_TREE_H

#include "driver/driver.h"

/* `path` is relative to the working directory, and `text` is the new content of that file. Returns
 * NULL on error, as when that does not compile. Close the result before the next call. */
struct subject *patched_tree_open(const struct subject *subject, const char *path, const char *text,
                                  GError **error);

/* Returns the change as a unified diff, which the caller frees, or NULL on error. */
char *patched_tree_diff(const struct subject *subject, const char *path, const char *text,
                        GError **error);

#endif
