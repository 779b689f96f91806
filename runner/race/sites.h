/* Sites are the plain accesses and unlocks that are scheduling points, because they were seen
 * to race. */
#ifndef DUET_RUNNER_RACE_SITES_H
#define DUET_RUNNER_RACE_SITES_H

#include "model/hook_layout.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A set of places in the code; it is empty when zeroed. Places may share a slot, which only adds
 * scheduling points. */
struct sites {
    bool slots[SITE_TABLE_SIZE];
    uintptr_t places[SITE_TABLE_SIZE]; /* one for each slot that is set */
    size_t count;
};

static inline bool sites_contain(const struct sites *sites, uintptr_t pc)
{
    return sites->slots[pc % SITE_TABLE_SIZE];
}

/* Returns true when the site is new. */
bool sites_add(struct sites *sites, uintptr_t pc);

void sites_clear(struct sites *sites);

#endif
