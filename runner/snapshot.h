/* Nested snapshots of the subject's statics, thread-local storage and heap, and of the journal.
 * Restoring needs no hooks: small ranges are copied whole, and large ones are write-protected
 * so that only the pages ever written are copied. */
#ifndef DUET_RUNNER_SNAPSHOT_H
#define DUET_RUNNER_SNAPSHOT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum level { LEVEL_ROOT, LEVEL_PREFIX, LEVEL_COUNT };

struct area {
    uintptr_t start, end;
};

/* Adds memory outside the heap. Call before the first snapshot. */
void snapshot_cover(struct area area);
const struct area *snapshot_areas(size_t *count);

/* The levels below must have been taken, and this one not. */
void snapshot_take(enum level level);

/* Returns to a snapshot, and drops those above it. */
void snapshot_restore(enum level level);

/* Whether the address is in a block that was allocated after the newest snapshot. */
bool snapshot_predates(uintptr_t address);

/* Whether any memory that the newest snapshot has is now different. */
bool snapshot_changed(void);

/* A hash of the bytes that differ from the newest snapshot: 0 when none does. */
uint64_t snapshot_hash(void);

/* For the handler of SIGSEGV: true when the fault was a first write to a protected page. */
bool snapshot_handle_write(uintptr_t address);

/* For a forked child, which shares the snapshots with its parent. It lifts the protection, since
 * the kernel fails a system call rather than fault. It may protect again to take the prefix's
 * snapshot, and then leaves the root's alone. `still_child` is about the parent that takes over. */
void snapshot_unprotect(void);
void snapshot_protect_again(void);
void snapshot_resume_parent(bool still_child);

#endif
