/* A mutant is one change to the subject's synchronisation, which the runner makes as it runs. */
#ifndef DUET_MODEL_MUTATION_H
#define DUET_MODEL_MUTATION_H

#include "model/schedule.h"

enum mutation {
    MUTATION_SKIP_LOCK,
    MUTATION_SPLIT_SECTION,
    MUTATION_SPLIT_UPDATE,
    MUTATION_WEAKEN_ORDER,
    MUTATION_DROP_FENCE,
    MUTATION_DROP_SIGNAL,
    MUTATION_WAKE_ONE,
};

enum { MUTATION_COUNT = MUTATION_WAKE_ONE + 1, MAX_PLACE_DEPTH = 6, MAX_MUTANT_PLACES = 256 };

/* Where in the machine code a mutation can be made. A line of source has several places if the
 * compiler has copied it. */
struct mutation_place {
    enum mutation mutation;
    bool reached;

    /* The return addresses from the operation itself, through any lock wrappers, to the function
     * that holds the lock. Each lies so many words above the first on the stack. */
    uint32_t depth;
    code_address calls[MAX_PLACE_DEPTH];
    uint32_t offsets[MAX_PLACE_DEPTH];

    code_address unlock;  /* the call by which that function unlocks, or 0 */
    code_address barrier; /* if it is not reached: the last branch on the way that was, or 0 */
    code_address split; /* for MUTATION_SPLIT_SECTION: the write before which the lock is let go */
};

static inline code_address place_code(const struct mutation_place *place)
{
    return place->calls[place->depth - 1];
}

#endif
