/* Reads compile_commands.json. */
#ifndef DUET_COMPILE_DATABASE_H
#define DUET_COMPILE_DATABASE_H

#include "compile/unit.h"

/* Returns a struct unit for each C, C++ or assembly source in the database, in its order, or NULL
 * on error. The caller unrefs the array. Tests, examples and programs are ORIGIN_SPARE; their paths
 * are told from the library's by comparing them with `header`. `root` is for response files: see
 * root.h. */
GPtrArray *database_read(const char *path, const char *header, const char *root, GError **error);

#endif
