/* The worker's own memory. It never comes from malloc, which the subject's libc calls share. */
#ifndef DUET_BASE_MEMORY_H
#define DUET_BASE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ARENA_SIZE ((size_t)128 << 30)

/* Under a limit on the address space, the arena and the ranges of memory_reserve_chunks_at are
 * mapped in chunks of this size, each when it is first touched. */
#define MEMORY_CHUNK ((size_t)16 << 20)

/* Whether the address space has a limit. */
bool memory_is_limited(void);

/* Maps the arena from which memory_reserve takes, at `address` if that is free. Without this call,
 * the first memory_reserve maps it anywhere. */
void memory_open_arena(uintptr_t address);

/* Returns zeroed memory that costs nothing until it is touched. It
 * lasts as long as the process. */
void *memory_reserve(size_t size);

/* The same, but at a fixed address. */
void *memory_reserve_at(uintptr_t address, size_t size);

/* The same for a large range of whole chunks. */
void memory_reserve_chunks_at(uintptr_t address, size_t size);

/* Maps the chunks that hold these bytes. The handler of SIGSEGV calls it, and so must code that
 * gives untouched memory to a system call. Returns false for memory that is not mapped in chunks.
 */
bool memory_map_chunks(uintptr_t start, size_t size);

#endif
