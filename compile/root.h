/* Takes files from another copy of the working directory, such as the tree before a patch. In each
 * function `root` is the absolute path of that copy; with NULL, nothing is moved. */
#ifndef DUET_COMPILE_ROOT_H
#define DUET_COMPILE_ROOT_H

#include "base/support.h"

/* Returns the part of an absolute path that follows the working directory, or NULL if the path is
 * elsewhere. */
const char *root_relative(const char *path);

/* Returns the counterpart under `root` of an absolute path under the working directory, if that
 * exists, and otherwise `path`. The result is interned. */
const char *root_path(const char *root, const char *path);

/* Replaces each path in compiler or linker flags by its root_path, and returns how many changed.
 * The original of each include directory is added after all the others, for what the copy lacks,
 * such as a generated config.h. */
unsigned root_move_flags(const char *root, GPtrArray *flags);

#endif
