/* Marks the inline assembly in a compiler's output, so that a worker can give it hooks. */
#ifndef DUET_COMPILE_ASSEMBLY_H
#define DUET_COMPILE_ASSEMBLY_H

#include "base/support.h"

/* Rewrites the assembler source at `path`, if it has inline assembly that touches memory. */
bool assembly_mark(const char *path, GError **error);

#endif
