/* The worker's own memory. It never comes from malloc, which the subject's libc calls share. */
#ifndef DUET_BASE_MEMORY_H
#define DUET_BASE_MEMORY_H

#include <stddef.h>
#include <stdint.h>

enum { MEMORY_PAGE = 4096 };

/* Large mappings ask to lie from here on, so that they do not come between the subject's libraries.
 */
#define MEMORY_FAR ((char *)0x080000000000)
#define ARENA_SIZE ((size_t)32 << 30)

/* Zeroed memory that costs nothing until it is touched, and that a forked child shares. */
void *memory_reserve(size_t size);

/* The same in a mapping of its own. */
void *memory_map_shared(size_t size);

/* The same, but private to the process and at a fixed address. */
void *memory_reserve_at(uintptr_t address, size_t size);

/* Makes later mappings, such as the subject's libraries, lie at the same addresses in every
 * process. Turning address randomisation off would too, but containers often refuse that. */
void memory_pin_layout(void);

#endif
