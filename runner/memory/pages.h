/* The pages of write-protected memory that have been written, with a copy for each snapshot.
 *
 * Such a page is hot: it stays writable, and each restore compares it with its copy. Once it has
 * been idle for so long that those comparisons cost more than a fault, it is protected again. */
#ifndef DUET_RUNNER_MEMORY_PAGES_H
#define DUET_RUNNER_MEMORY_PAGES_H

#include "runner/memory/area.h"

#include <stdbool.h>
#include <stddef.h>

enum level { LEVEL_ROOT, LEVEL_PREFIX, LEVEL_COUNT };

/* Some memory, and what a snapshot has there. */
struct span {
    char *address, *copy;
    size_t size;
};

/* Sets whether whole pages may be written. */
void pages_protect(struct area area, bool writable);

/* Makes a protected page hot, before its first write. `first` is the lowest level whose snapshot
 * has it. */
void pages_add(uintptr_t address, enum level first);

/* Copies the hot pages for a new snapshot of the prefix, and forgets those that only the last one
 * had. */
void pages_take_prefix(void);

void pages_restore(enum level level);

/* Returns the hot page of this number with its copy at the level, or an empty span past the last.
 */
struct span pages_hot(size_t number, enum level level);

#endif
