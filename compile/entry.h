/* The stubs through which a worker enters the program of `duet test`. */
#ifndef DUET_COMPILE_ENTRY_H
#define DUET_COMPILE_ENTRY_H

#include "base/support.h"

/* Returns C source that calls `main` with the words of `command`. The caller frees it. */
char *entry_source(const GPtrArray *command);

/* Checks that exactly one of the linked inputs defines `main`. If they use CUnit and nothing
 * defines it, this adds it to `libs`. */
bool entry_resolve(const GPtrArray *inputs, GPtrArray *libs, GError **error);

#endif
