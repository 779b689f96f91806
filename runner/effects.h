/* Effects that a snapshot cannot undo: files, descriptors and the state of libc. Just before the
 * first, the worker forks and carries on in the child. To undo them, the child exits and the
 * parent takes over where the child left off: all of the worker's own memory is shared. */
#ifndef DUET_RUNNER_EFFECTS_H
#define DUET_RUNNER_EFFECTS_H

#include <stdbool.h>
#include <stdint.h>

/* Shares the worker's statics and runs `work` on a shared stack. Call it before anything else. */
_Noreturn void effects_host(int (*work)(char **arguments), char **arguments);

/* From now on, effects are undone. The files in the working directory are kept. */
void effects_arm(void);

/* A scheduling point before a call that has effects. All such calls conflict. */
void effects_begin(uintptr_t pc);

/* Its two halves: the point; and waking the threads that wait for a descriptor. */
void effects_begin_quietly(uintptr_t pc);
void effects_announce(uintptr_t pc);

extern bool effects_pending;

/* Whether there have been effects since the newest snapshot. */
static inline bool effects_active(void)
{
    return effects_pending;
}

/* Makes the effects so far part of the state that a snapshot is about to take. That fails while a
 * descriptor is open or a file is left, since a second child would share those with this process.
 */
void effects_settle(void);

/* Undoes the pending effects. True when the prefix's snapshot can then restore the rest. */
bool effects_undo(void);

/* Undoes the settled ones too. Only the root snapshot is then of use. */
void effects_undo_all(void);

/* CPU time of the worker, with that of its children. */
double effects_cpu_seconds(void);

#endif
