/* Nested snapshots of the subject's statics, thread-local storage and heap, and of the journal.
 * Restoring needs no hooks: small ranges are copied whole, and large ones are write-protected
 * so that only the pages that are written are copied. */
#ifndef DUET_RUNNER_MEMORY_SNAPSHOT_H
#define DUET_RUNNER_MEMORY_SNAPSHOT_H

#include "runner/memory/area.h"
#include "runner/memory/pages.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Makes snapshots cover memory outside the heap. Call it before the first snapshot. */
void snapshot_cover(struct area area);

/* The same for the data of a module, which has its pages to itself. */
void snapshot_cover_module(struct area area);

/* Returns the areas that were added, and sets their count. */
const struct area *snapshot_areas(size_t *count);

/* Takes a snapshot. The levels below must have one, and this level must not. */
void snapshot_take(enum level level);

/* Returns to a snapshot, and drops those above it. */
void snapshot_restore(enum level level);

/* Whether the address is in a block that was allocated after the newest snapshot. */
bool snapshot_lacks(uintptr_t address);

/* Whether any memory that the newest snapshot has is now different. */
bool snapshot_changed(void);

/* Returns a hash of the bytes that differ from the newest snapshot, or 0 when none does or there is
 * no snapshot yet. */
uint64_t snapshot_hash(void);

/* The handler of SIGSEGV calls this. If the fault was the first write to a protected page, it saves
 * the page and returns true. */
bool snapshot_handle_write(uintptr_t address);

#endif
