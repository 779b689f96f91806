/* Finds the API's headers, and makes them reachable without changing which file any #include of the
 * real build finds. */
#ifndef DUET_COMPILE_INCLUDE_PATH_H
#define DUET_COMPILE_INCLUDE_PATH_H

#include "base/support.h"

/* Returns the absolute path of the header `name`, which the caller frees, or NULL on error. A
 * relative name is looked up as the compiler does with `flags`. */
char *include_path_find(const char *name, const GPtrArray *flags, GError **error);

/* Adds the directories of `files` to the end of the search path in `flags`, where they hide
 * nothing. */
void include_path_add_last(GPtrArray *flags, const GPtrArray *files);

/* Does the same for the API's headers. If another version of one is installed, it also puts the
 * user's before the system's directories. */
void include_path_extend(GPtrArray *flags, const GPtrArray *headers);

#endif
