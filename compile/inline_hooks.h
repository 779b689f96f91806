/* Inlines the quick paths of the hooks in the compiler's assembly. A call costs as much as the rest
 * of a hook, but inlining makes the code larger and slower to assemble, so only loops get it. */
#ifndef DUET_COMPILE_INLINE_HOOKS_H
#define DUET_COMPILE_INLINE_HOOKS_H

#include "base/support.h"

/* Returns the new text, which the caller frees. */
GString *inline_hooks(const char *assembly);

#endif
