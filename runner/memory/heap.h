/* The subject's heap. Each thread allocates from a region of its own, so that addresses do not
 * depend on the schedule. Blocks have red zones, and freed memory is not used again. */
#ifndef DUET_RUNNER_MEMORY_HEAP_H
#define DUET_RUNNER_MEMORY_HEAP_H

#include "model/result.h"
#include "model/schedule.h"
#include "runner/memory/area.h"
#include "runner/x86_64/arch.h"

#define HEAP_REGION_SIZE ((size_t)1 << 28)
#define HEAP_SIZE (MAX_THREADS * HEAP_REGION_SIZE)
#define SPARSE_REGION_SIZE ((size_t)1 << 37)
#define MAX_LARGE_BLOCK ((size_t)1 << 36)

/* A larger block than MAX_SMALL_BLOCK starts as zeros, on a page of its own. See sparse.h. */
enum { HEAP_ALIGNMENT = 16, HEAP_GRANULE = 8, MAX_SMALL_BLOCK = 1 << 18 };

struct block {
    uintptr_t start;
    size_t size;
    uint16_t owner; /* nonzero for memory that duet made for the subject */
    bool freed;
    bool of_system; /* libc or a model of a system call has allocated it */
    bool is_file;   /* it is the content of a file that is mapped */
    uint8_t reuses;
    uint32_t visit, number; /* for walks of the heap */
};

struct region {
    uintptr_t top;
    size_t count;
    struct block *blocks; /* in order of address */
    uint32_t
        *lines; /* for each line of a small region: the first block that does not end before it */
};

struct heap {
    struct area checked; /* a large block that is known to be live and unprotected, or nothing */
    struct region regions[MAX_THREADS], large_regions[MAX_THREADS];
    thread_set large_used;
    thread_set used; /* the regions that have blocks */
    size_t size;     /* of all regions together */
};

/* Reserves the memory of the heap. The functions here work on the heap of the runtime. */
void heap_start(void);

/* Returns a block in the thread's region, or NULL at the heap's limit. Its content is unspecified.
 */
struct block *heap_allocate(unsigned thread, size_t size, size_t alignment);

/* These mark a block as freed, and a freed block as live again. */
void heap_release(struct block *block);
void heap_reuse(struct block *block);

/* Makes heap_suspects hold for every access to these bytes of a live block. */
void heap_watch(struct area area);

/* Returns the block that holds the address or ends at it, or NULL. The block may be freed. */
struct block *heap_find(uintptr_t address);

/* Passes when the bytes may be accessed. Otherwise it fails as a use after free or an overflow. */
struct result heap_check(uintptr_t address, size_t size);

static inline uintptr_t heap_region_start(unsigned thread)
{
    return HEAP_BASE + thread * HEAP_REGION_SIZE;
}

static inline uintptr_t sparse_region_start(unsigned thread)
{
    return SPARSE_BASE + thread * SPARSE_REGION_SIZE;
}

static inline bool heap_holds(uintptr_t address)
{
    return address - HEAP_BASE < HEAP_END - HEAP_BASE;
}

/* The shadow counts the valid bytes of each granule of the small blocks. */
static inline uint8_t *heap_shadow(uintptr_t address)
{
    return (uint8_t *)HEAP_SHADOW + (address - HEAP_BASE) / HEAP_GRANULE;
}

#endif
