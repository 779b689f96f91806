#include "runner/race/sites.h"

bool sites_add(struct sites *sites, uintptr_t pc)
{
    if (sites_contain(sites, pc))
        return false;
    sites->used[sites->count++] = pc % SITE_TABLE_SIZE;
    sites->slots[pc % SITE_TABLE_SIZE] = true;
    return true;
}

void sites_clear(struct sites *sites)
{
    while (sites->count)
        sites->slots[sites->used[--sites->count]] = false;
}
