/* Hashing of words and bytes. */
#ifndef DUET_BASE_HASH_H
#define DUET_BASE_HASH_H

#define XXH_INLINE_ALL
#include <stddef.h>
#include <stdint.h>
#include <xxhash.h>

__extension__ typedef unsigned __int128 uint128;

static inline uint64_t hash_mix(uint64_t hash, uint64_t word)
{
    uint128 product = (uint128)(hash ^ 0xa0761d6478bd642fU) * (word ^ 0xe7037ed1a0b428dbU);
    return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

static inline uint64_t hash_bytes(uint64_t hash, const void *bytes, size_t size)
{
    return hash_mix(hash, XXH3_64bits(bytes, size));
}

#endif
