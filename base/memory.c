#include "base/memory.h"

#include <err.h>
#include <stdlib.h>
#include <sys/mman.h>

static void *reserve(void *address, size_t size, int flags)
{
    void *memory =
        mmap(address, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        err(EXIT_FAILURE, "cannot reserve %zu bytes of address space", size);
    return memory;
}

void *memory_reserve(size_t size)
{
    return reserve(NULL, size, MAP_SHARED);
}

void *memory_reserve_at(uintptr_t address, size_t size)
{
    return reserve((void *)address, size, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}
