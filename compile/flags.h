/* Brings the user's compiler flags into one form. Every flag is kept, except those that choose
 * outputs, diagnostics, debug information or other instrumentation, which duet chooses itself. */
#ifndef DUET_COMPILE_FLAGS_H
#define DUET_COMPILE_FLAGS_H

#include "api/api.h"

/* Appends `words` to `expanded`, with each @FILE replaced by the words in that file. Relative paths
 * start from `directory`, or from the working directory if that is NULL. See root.h for `root`. */
bool flags_expand(const GPtrArray *words, const char *directory, const char *root,
                  GPtrArray *expanded, GError **error);

/* Appends the expanded flags that are kept to `cflags`, and those for the linker to `libs`, which
 * may be NULL. Options inside -Wp, become options of their own, and paths become absolute. */
void flags_sort(const GPtrArray *expanded, const char *directory, GPtrArray *cflags,
                GPtrArray *libs);

/* Appends the flags that apply to `language`, which leaves out the -std of another language. */
void flags_add_for(GPtrArray *to, const GPtrArray *flags, enum language language);

/* Adds to `libs` the runtime libraries that code compiled with `flags` needs, unless it has them.
 */
void flags_add_runtimes(GPtrArray *libs, const GPtrArray *flags, enum language language);

#endif
