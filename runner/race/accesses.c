#include "runner/race/accesses.h"

#include "base/memory.h"

enum { MAX_ACCESSES = 1 << 21 };

/* A table drops its entries when half of its slots are used, which this one never reaches. */
void accesses_clear(struct accesses *accesses)
{
    accesses->heads.limit = 2 * MAX_ACCESSES;
    accesses->count = 0;
    table_clear(&accesses->heads);
    if (!accesses->entries)
        accesses->entries = memory_reserve(MAX_ACCESSES * sizeof *accesses->entries);
}

bool accesses_add(struct accesses *accesses, uint64_t key, uint32_t item)
{
    if (accesses->count + 1 == MAX_ACCESSES)
        return false;
    uint32_t *head = table_at(&accesses->heads, key);
    accesses->entries[++accesses->count] = (struct access){item, *head};
    *head = accesses->count;
    return true;
}

struct access *accesses_first(struct accesses *accesses, uint64_t key)
{
    uint32_t head = table_get(&accesses->heads, key);
    return head ? &accesses->entries[head] : NULL;
}
