/* Marks the inline assembly in a compiler's output, for a worker to give it hooks. */
#ifndef DUET_API_ASSEMBLY_H
#define DUET_API_ASSEMBLY_H

#include "base/support.h"

/* Rewrites the file, if it has any that touches memory. */
bool assembly_mark(const char *path, GError **error);

#endif
