#include "base/memory.h"

#include "base/bits.h"
#include "base/fatal.h"

#include <sys/mman.h>

#define CEILING ((uintptr_t)0x300000000000)
#define RANDOM_RANGE ((uintptr_t)1 << 42)

enum { LARGEST_GAP = 4 << 20 }; /* that aligning a library to a huge page can leave */

static void *reserve(void *address, size_t size, int flags)
{
    void *memory =
        mmap(address, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        fatal("cannot reserve %zu bytes of address space: %m", size);
    return memory;
}

void *memory_map_shared(size_t size)
{
    return reserve(NULL, size, MAP_SHARED);
}

/* One mapping made at the start, so that what a child reserves is there for its parent too. */
void *memory_reserve(size_t size)
{
    static char *arena;
    static size_t used;
    if (!arena)
        arena = reserve(MEMORY_FAR, ARENA_SIZE, MAP_SHARED);
    if (size > ARENA_SIZE - used)
        fatal("out of reserved memory");
    char *memory = arena + used;
    used += align_up(size, MEMORY_PAGE);
    return memory;
}

void *memory_reserve_at(uintptr_t address, size_t size)
{
    return reserve((void *)address, size, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}

static char *fill(void *address, size_t size, int flags)
{
    return mmap(address, size, PROT_NONE, flags | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                0);
}

/* The kernel takes the highest gap that fits, so every gap above a ceiling is filled. */
void memory_pin_layout(void)
{
    uintptr_t lowest = (uintptr_t)fill(NULL, LARGEST_GAP, 0);
    uintptr_t ceiling = MIN(CEILING, lowest & -RANDOM_RANGE);
    if (fill((void *)ceiling, lowest - ceiling, MAP_FIXED_NOREPLACE) == MAP_FAILED)
        return;
    for (size_t size = LARGEST_GAP / 2; size >= MEMORY_PAGE; size /= 2) {
        char *gap;
        while ((gap = fill(NULL, size, 0)) != MAP_FAILED && (uintptr_t)gap >= ceiling)
            continue;
        munmap(gap, size);
    }
}
