/* What the models and the hooks ask, to learn whether an operation is mutated. In a survey, asking
 * notes the place, and the answer is no. */
#ifndef DUET_RUNNER_MUTATION_MUTATION_H
#define DUET_RUNNER_MUTATION_MUTATION_H

#include "base/bits.h"
#include "runner/runtime.h"

/* Whether any of a set of mutations is surveyed or made. It is the only test on a hot path. */
static inline bool mutation_is_possible(unsigned mutations)
{
    return UNLIKELY(runtime.mutations & mutations);
}

/* The slow path of mutation_applies. */
bool mutation_is_at(enum mutation mutation, uintptr_t pc);

static inline bool mutation_applies(enum mutation mutation, uintptr_t pc)
{
    return mutation_is_possible(bit(mutation)) && mutation_is_at(mutation, pc);
}

/* Returns how many waiters a signal or a broadcast wakes, if it should wake `count`. */
static inline unsigned mutation_wakes(unsigned count, uintptr_t pc)
{
    if (!mutation_is_possible(bit(MUTATION_DROP_SIGNAL) | bit(MUTATION_WAKE_ONE)))
        return count;
    return mutation_applies(MUTATION_DROP_SIGNAL, pc)             ? 0
           : count > 1 && mutation_applies(MUTATION_WAKE_ONE, pc) ? 1
                                                                  : count;
}

/* Whether the mutant has its place at a call that takes a lock. `slot` is where the stack has the
 * return address of that call. */
bool mutation_is_at_lock(const uintptr_t *slot);

/* Whether the mutant lets go of its lock before the access at `pc`. */
bool mutation_splits_at(uintptr_t pc);

/* See runner_allow_mutants. */
bool mutation_is_allowed(void);

/* These are in locks.c. The first comes before an access that is a site, and may let go of a lock.
 * The second says whether the current thread believes that it holds a lock which it has skipped. */
void mutation_let_go(uintptr_t pc);
bool mutation_has_skipped(const void *lock);

/* Makes a site of each access at which the mutant splits a section. A site takes the slow path, so
 * no other access has to ask. */
void mutation_add_sites(void);

#endif
