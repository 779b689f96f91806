/* A cache from hashes to numbers. Its size is bounded: when it is full it drops every entry. */
#ifndef DUET_BASE_TABLE_H
#define DUET_BASE_TABLE_H

#include <stdint.h>

struct table_slot {
    uint64_t key;
    uint32_t epoch;
    uint32_t value;
};

/* Needs no set-up beyond `limit`. It starts small, so that a short run touches few pages. */
struct table {
    uint32_t limit; /* the most slots; a power of two */
    uint32_t size, count, epoch;
    uint32_t touched; /* the slots before this one lie in pages that have been written */
    struct table_slot *slots;
};

/* Returns the key's value, which starts as 0. The pointer is valid until the next call. */
uint32_t *table_at(struct table *table, uint64_t key);

/* Returns the key's value, and adds no entry for it. */
uint32_t table_get(const struct table *table, uint64_t key);

void table_clear(struct table *table);

#endif
