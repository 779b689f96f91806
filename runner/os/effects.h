/* Effects that a snapshot cannot undo: files, descriptors and the state of libc. Just before the
 * first, the worker forks and carries on in the child. To undo them, the child exits and the
 * parent takes over where the child left off: all of the worker's own memory is shared. */
#ifndef DUET_RUNNER_OS_EFFECTS_H
#define DUET_RUNNER_OS_EFFECTS_H

#include "runner/runtime.h"

/* Makes the worker's statics shared with its children. Call it before any static is written. */
void effects_share_statics(void);

/* Runs `work` on a shared stack, and exits with its value. */
_Noreturn void effects_host(int (*work)(char **arguments), char **arguments);

/* From now on, effects are undone. The files that the working directory has now are kept. */
void effects_enable(void);

/* Call it before a function that has effects. It makes a scheduling point, at which all such calls
 * conflict, forks if need be, and wakes the threads that wait for a descriptor. */
void effects_begin(uintptr_t pc);

/* These are its two halves: the first wakes no thread, and the second only wakes them. */
void effects_begin_quietly(uintptr_t pc);
void effects_announce(uintptr_t pc);

/* Whether there have been effects since the newest snapshot. */
static inline bool effects_active(void)
{
    return runtime.has_effects;
}

/* Makes the effects so far part of the state that a snapshot is about to take. It does nothing
 * while a descriptor is open or a file is left, since a second child would share those with this
 * process. */
void effects_commit(void);

/* Undoes the active effects. Returns true when the prefix's snapshot can then restore the rest. */
bool effects_undo(void);

/* Undoes the committed effects too. After that, only the root snapshot can be restored. */
void effects_undo_all(void);

/* Returns the CPU time of the worker, with that of its children. */
double effects_cpu_seconds(void);

#endif
