/* What sequential runs show about functions and variables, beyond their declarations. */
#ifndef DUET_MODEL_FACTS_H
#define DUET_MODEL_FACTS_H

#include "model/test.h"

struct facts {
    uint16_t consumes; /* the parameters whose objects it has been seen to end */
    uint16_t keeps;    /* those whose addresses it has been seen to store in another object */
    bool lends;        /* it has given an object and changed nothing */
    bool spares; /* a destructor that has left its object alive, as a release of a reference does */
    bool returns, blocks, mutates;
    bool drops_lock;    /* it has returned with no lock held */
    bool lends_lock;    /* it has returned with one that another function releases */
    bool releases_lock; /* it has released the lock of such a function */
    bool names_files;   /* it has looked a path up */
    bool varies;        /* its result follows the clock or rand */
};

/* What a call of the prefix made. */
struct variable {
    uint64_t value; /* for a function that starts or opens, nonzero if it failed */
    bool live;
};

/* Sets a fact if it was seen. All workers share the facts, so it writes only when that changes
 * one: any write would take the cache line from the others. */
static inline void facts_learn(bool *fact, bool seen)
{
    if (seen && !*fact)
        *fact = true;
}

/* Whether the function takes over the object in the parameter `index` of its `params`. */
static inline bool facts_consume(const struct facts *facts, const struct param *params,
                                 uint32_t index)
{
    return params[index].consumes || (facts->consumes >> index & 1);
}

/* A function that sometimes frees its object and sometimes does not gives up one reference. */
static inline bool facts_release_reference(const struct facts *facts)
{
    return facts->spares && facts->consumes;
}

#endif
