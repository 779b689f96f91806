/* Estimates how many distinct hashes there have been, to about 2%. This is HyperLogLog (Flajolet,
 * Fusy, Gandouet and Meunier, 2007). */
#ifndef DUET_BASE_HYPERLOGLOG_H
#define DUET_BASE_HYPERLOGLOG_H

#include <math.h>
#include <stdint.h>

enum { HYPERLOGLOG_SIZE = 4096 };

struct hyperloglog {
    uint8_t ranks[HYPERLOGLOG_SIZE];
};

static inline void hyperloglog_add(struct hyperloglog *counter, uint64_t hash)
{
    uint8_t rank = (uint8_t)(__builtin_clzll(hash | HYPERLOGLOG_SIZE) + 1);
    if (counter->ranks[hash % HYPERLOGLOG_SIZE] < rank)
        counter->ranks[hash % HYPERLOGLOG_SIZE] = rank;
}

/* Makes `counter` count the hashes of `other` too. */
static inline void hyperloglog_merge(struct hyperloglog *counter, const struct hyperloglog *other)
{
    for (unsigned i = 0; i < HYPERLOGLOG_SIZE; i++)
        if (counter->ranks[i] < other->ranks[i])
            counter->ranks[i] = other->ranks[i];
}

static inline uint64_t hyperloglog_count(const struct hyperloglog *counter)
{
    double sum = 0, empty = 0, size = HYPERLOGLOG_SIZE;
    for (unsigned i = 0; i < HYPERLOGLOG_SIZE; i++) {
        sum += ldexp(1, -counter->ranks[i]);
        empty += !counter->ranks[i];
    }
    double count = 0.7213 * size * size / sum;
    return (uint64_t)llround(count < 2.5 * size && empty > 0 ? size * log(size / empty) : count);
}

#endif
