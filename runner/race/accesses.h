/* An index from memory to the accesses that have touched it. It lets the analyses of a long trace
 * take time in proportion to its length. */
#ifndef DUET_RUNNER_RACE_ACCESSES_H
#define DUET_RUNNER_RACE_ACCESSES_H

#include "base/table.h"
#include "model/event.h"

#include <stddef.h>

/* An event is filed under each granule that it touches. One that has too many is filed under
 * GRANULE_ANY, and so it may touch any. */
#define GRANULE_ANY UINT64_MAX

struct granules {
    uint64_t first, count;
};

/* Returns the granules under which an event is filed. */
static inline struct granules access_granules(const struct event *event)
{
    enum { GRANULE = 16, MAX_NARROW = 4096 };
    uint64_t first = event->address / GRANULE;
    if (event->size > MAX_NARROW)
        return (struct granules){GRANULE_ANY, 1};
    return (struct granules){
        first, event->size ? (event->address + event->size - 1) / GRANULE - first + 1 : 0};
}

struct access {
    uint32_t item; /* the number of an event or a step */
    uint32_t next; /* private */
};

/* Lists of accesses, by key. It starts zeroed, and its memory lasts as long as the process. */
struct accesses {
    struct table heads;
    struct access *entries;
    uint32_t count;
};

/* Empties the index. Call it before the first use too. */
void accesses_clear(struct accesses *accesses);

/* Puts an access first in the key's list. Returns false when the index is full. */
bool accesses_add(struct accesses *accesses, uint64_t key, uint32_t item);

/* These walk a key's list, and return NULL at its end. */
struct access *accesses_first(struct accesses *accesses, uint64_t key);

static inline struct access *accesses_next(struct accesses *accesses, const struct access *access)
{
    return access->next ? &accesses->entries[access->next] : NULL;
}

#endif
