/* Marks the inline assembly in a compiler's output, so that a worker can give it hooks. */
#ifndef DUET_COMPILE_ASSEMBLY_H
#define DUET_COMPILE_ASSEMBLY_H

#include "base/support.h"

/* clang gathers all assembly at file scope into one block. The source must start and end that block
 * with these labels. */
#define ASSEMBLY_SCOPE_START ".Lduet_file_scope:"
#define ASSEMBLY_SCOPE_END ".Lduet_file_scope_end:"

/* Rewrites the assembler source at `path`, and inlines its hooks too. With `fills`, see
 * fill_frames.h. */
bool assembly_mark(const char *path, bool fills, GError **error);

#endif
