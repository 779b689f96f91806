/* Removes from preprocessed source what would keep the compiler from adding hooks: attributes that
 * turn the instrumentation off, and gcc's built-in copies, which it inlines with no hook. It
 * also marks a source that uses the __sync built-ins. */
#ifndef DUET_COMPILE_REWRITE_H
#define DUET_COMPILE_REWRITE_H

#include "compile/compiler.h"

/* The text after this line is duet's own, and stays as it is. */
#define REWRITE_END "#pragma duet stubs"

/* Returns the text to compile in place of `preprocessed`, with the same lines. The caller frees it.
 */
GString *rewrite_source(const char *preprocessed, const struct compiler *compiler,
                        enum language language);

#endif
