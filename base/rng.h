/* Seeded random numbers. Every random choice in duet comes from one of these. */
#ifndef DUET_BASE_RNG_H
#define DUET_BASE_RNG_H

#include "base/hash.h"

#include <stdbool.h>

struct rng {
    uint64_t state;
};

static inline uint64_t rng_next(struct rng *rng)
{
    rng->state += 0x9e3779b97f4a7c15U;
    return hash_mix(rng->state, rng->state);
}

/* A number in [0, bound). */
static inline unsigned rng_below(struct rng *rng, unsigned bound)
{
    return (unsigned)(((rng_next(rng) >> 32) * bound) >> 32);
}

static inline bool rng_one_in(struct rng *rng, unsigned odds)
{
    return rng_below(rng, odds) == 0;
}

#endif
