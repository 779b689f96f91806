/* The addresses of the heap's large blocks, which cost only the pages that are written. Such a page
 * is read-only and zero until a write faults. */
#ifndef DUET_RUNNER_MEMORY_SPARSE_H
#define DUET_RUNNER_MEMORY_SPARSE_H

#include "runner/memory/area.h"
#include "runner/memory/heap.h"

static inline bool sparse_holds(uintptr_t address)
{
    return address - SPARSE_BASE < MAX_THREADS * SPARSE_REGION_SIZE;
}

/* Maps the thread's region as far as `end`. Returns false if the address space is too small. */
bool sparse_reserve(unsigned thread, uintptr_t end);

/* These note that some pages are about to become writable, or read-only. */
void sparse_note_writable(struct area pages);
void sparse_note_protected(struct area pages);

/* Makes all pages read-only, for the root snapshot. */
void sparse_protect(void);

/* Calls `visit` in order on each part of the area that may hold more than zeros. It takes any
 * memory, as the next two do. */
void sparse_visit(struct area area, void (*visit)(struct area));

/* As memcpy, to memory that is zero. */
void sparse_copy(void *to, const void *from, size_t size);

void sparse_clear(void *memory, size_t size);

#endif
