#include "base/memory.h"

#include "base/bits.h"
#include "base/fatal.h"

#include <errno.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

/* Each chunk is a mapping of its own, so an arena in chunks has only what a worker
 * needs. */
#define SPARSE_ARENA_SIZE ((size_t)16 << 30)

enum { MAX_SPARSE = 4 };

static char *arena;
static size_t used, capacity;

/* A sparse range has only the first page of each chunk mapped, until the chunk is touched. */
static struct sparse_range {
    uintptr_t start;
    size_t size;
} sparse[MAX_SPARSE];
static unsigned sparse_count;

static void *reserve(void *address, size_t size, int flags)
{
    void *memory =
        mmap(address, size, PROT_READ | PROT_WRITE, flags | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED)
        fatal("cannot reserve %zu bytes of address space: %m", size);
    return memory;
}

bool memory_is_limited(void)
{
    struct rlimit limit;
    return getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
}

static char *reserve_sparsely(uintptr_t address, size_t size, int flags)
{
    if (!address || sparse_count == MAX_SPARSE || !memory_is_limited())
        return reserve((void *)address, size, flags);
    size_t page = (size_t)getpagesize();
    for (uintptr_t chunk = address; chunk < address + size; chunk += MEMORY_CHUNK) {
        char *start = reserve((void *)chunk, MEMORY_CHUNK, flags | MAP_FIXED_NOREPLACE);
        munmap(start + page, MEMORY_CHUNK - page);
    }
    sparse[sparse_count++] = (struct sparse_range){address, size};
    return (char *)address;
}

static bool is_sparse(uintptr_t address)
{
    for (unsigned i = 0; i < sparse_count; i++)
        if (address - sparse[i].start < sparse[i].size)
            return true;
    return false;
}

bool memory_map_chunks(uintptr_t start, size_t size)
{
    if (!is_sparse(start))
        return false;
    int saved = errno;
    for (uintptr_t chunk = start & -MEMORY_CHUNK; chunk < start + size; chunk += MEMORY_CHUNK) {
        size_t page = (size_t)getpagesize();
        bool mapped = msync((void *)(chunk + page), page, MS_ASYNC) == 0;
        if (!mapped && mremap((void *)chunk, page, MEMORY_CHUNK, 0) == MAP_FAILED)
            fatal("out of address space; raise the limit of ulimit -v");
    }
    errno = saved;
    return true;
}

void memory_open_arena(uintptr_t address)
{
    capacity = memory_is_limited() ? SPARSE_ARENA_SIZE : ARENA_SIZE;
    arena = reserve_sparsely(address, capacity, MAP_PRIVATE);
}

void *memory_reserve(size_t size)
{
    if (!arena)
        memory_open_arena(0);
    if (size > capacity - used)
        fatal("out of reserved memory");
    char *memory = arena + used;
    used += align_up(size, (size_t)getpagesize());
    if (size <= MEMORY_CHUNK)
        memory_map_chunks((uintptr_t)memory, size);
    return memory;
}

void *memory_reserve_at(uintptr_t address, size_t size)
{
    return reserve((void *)address, size, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}

void memory_reserve_chunks_at(uintptr_t address, size_t size)
{
    reserve_sparsely(address, size, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
}
