/* Operations on the files of a build. */
#ifndef DUET_COMPILE_PATHS_H
#define DUET_COMPILE_PATHS_H

#include "base/support.h"

/* Returns whether both paths exist and lead to the same file or directory. */
bool paths_same_file(const char *a, const char *b);

/* Writes an intermediate file. Unlike file_write it does not wait for the disk. */
bool paths_write(const char *path, const void *bytes, size_t size, GError **error);

#endif
