#include "base/memory.h"

#include "base/bits.h"
#include "base/fatal.h"

#include <sys/mman.h>
#include <unistd.h>

/* The arena is one mapping, so that what a child reserves is there for its parent too. */
static char *arena;
static size_t used;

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

void memory_open_arena(uintptr_t address)
{
    arena = reserve((void *)address, ARENA_SIZE, MAP_SHARED);
}

void *memory_reserve(size_t size)
{
    if (!arena)
        memory_open_arena(0);
    if (size > ARENA_SIZE - used)
        fatal("out of reserved memory");
    char *memory = arena + used;
    used += align_up(size, (size_t)getpagesize());
    return memory;
}

void *memory_reserve_at(uintptr_t address, size_t size)
{
    return reserve((void *)address, size, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}
