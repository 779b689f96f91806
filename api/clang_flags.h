/* Adapts compiler flags to clang and libclang. */
#ifndef DUET_API_CLANG_FLAGS_H
#define DUET_API_CLANG_FLAGS_H

#include "base/support.h"

/* clang pastes the path after -include into an #include line, which cannot hold a double quote or a
 * line break. This returns a copy of `flags` that reaches such a file through a descriptor, which
 * stays open until the process ends. The caller unrefs the copy. Only one thread may call it. */
GPtrArray *clang_flags_adapt(const GPtrArray *flags);

#endif
