/* Estimates how many distinct hashes there have been, to about 2%. This is HyperLogLog (Flajolet,
 * Fusy, Gandouet and Meunier, 2007). It is seldom written, so processes can share one cheaply. */
#ifndef DUET_BASE_CENSUS_H
#define DUET_BASE_CENSUS_H

#include <math.h>
#include <stdint.h>

enum { CENSUS_SIZE = 4096 };

struct census {
    uint8_t ranks[CENSUS_SIZE];
};

static inline void census_add(struct census *census, uint64_t hash)
{
    uint8_t rank = (uint8_t)(__builtin_clzll(hash | CENSUS_SIZE) + 1);
    if (census->ranks[hash % CENSUS_SIZE] < rank)
        census->ranks[hash % CENSUS_SIZE] = rank;
}

static inline uint64_t census_count(const struct census *census)
{
    double sum = 0, empty = 0, size = CENSUS_SIZE;
    for (unsigned i = 0; i < CENSUS_SIZE; i++) {
        sum += ldexp(1, -census->ranks[i]);
        empty += !census->ranks[i];
    }
    double count = 0.7213 * size * size / sum;
    return (uint64_t)llround(count < 2.5 * size && empty > 0 ? size * log(size / empty) : count);
}

#endif
