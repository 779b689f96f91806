/* The subject's heap. Each thread allocates from a region of its own, so that addresses do not
 * depend on the schedule. Blocks have red zones, and freed memory is not used again. */
#ifndef DUET_RUNNER_HEAP_H
#define DUET_RUNNER_HEAP_H

#include "model/outcome.h"
#include "model/schedule.h"

#define HEAP_BASE ((uintptr_t)0x100000000000)
#define HEAP_SHADOW ((uintptr_t)0x0f0000000000)
#define HEAP_REGION_SIZE ((size_t)1 << 28)
#define HEAP_SIZE (MAX_THREADS * HEAP_REGION_SIZE)

enum { HEAP_ALIGNMENT = 16, HEAP_GRANULE = 8 };

struct block {
    uintptr_t start;
    uint32_t size;
    uint16_t owner; /* nonzero for memory that duet made for the subject */
    bool freed;
    uint8_t reuses;
    uint32_t visit, number; /* for walks of the heap */
};

struct region {
    uintptr_t top;
    size_t count;
    struct block *blocks; /* in order of address */
};

extern struct heap {
    struct region regions[MAX_THREADS];
    unsigned used; /* the regions that have blocks */
    size_t size;   /* of all regions together */
} heap;

void heap_start(void);

/* NULL when the heap's limit is reached. The content is unspecified. */
struct block *heap_allocate(unsigned thread, size_t size, size_t alignment);
void heap_release(struct block *block);
void heap_reuse(struct block *block);

/* The block that holds the address, or ends at it. */
struct block *heap_find(uintptr_t address);

/* KIND_COUNT when the bytes may be accessed, and otherwise the kind of error. */
enum kind heap_check(uintptr_t address, size_t size);

static inline uintptr_t heap_region_start(unsigned thread)
{
    return HEAP_BASE + thread * HEAP_REGION_SIZE;
}

static inline bool heap_holds(uintptr_t address)
{
    return address - HEAP_BASE < HEAP_SIZE;
}

/* False proves the access good. The shadow counts the valid bytes of each granule. */
static inline bool heap_suspects(uintptr_t address, size_t size)
{
    return heap_holds(address) &&
           address % HEAP_GRANULE + size >
               ((const uint8_t *)HEAP_SHADOW)[(address - HEAP_BASE) / HEAP_GRANULE];
}

#endif
