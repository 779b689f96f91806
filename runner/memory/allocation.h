/* The model of malloc and its kin. */
#ifndef DUET_RUNNER_MEMORY_ALLOCATION_H
#define DUET_RUNNER_MEMORY_ALLOCATION_H

#include "runner/memory/heap.h"

#include <stddef.h>
#include <stdint.h>

/* Does free for the subject. It ends the run on a bad pointer. `pc` is the place of the call. */
void allocation_free(void *pointer, uintptr_t pc);

/* Allocates whole pages of zeros for mmap. Returns NULL when it fails. */
void *allocation_map(size_t size, uintptr_t pc);

/* Has `changed` called just after the subject makes or frees a block. NULL ends that. */
typedef void (*allocation_watcher)(const struct block *block);
void allocation_watch(allocation_watcher changed);

/* Tells the watcher of a block that duet has made for the subject. */
void allocation_announce(const struct block *block);

#endif
