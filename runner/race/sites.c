#include "runner/race/sites.h"

bool sites_add(struct sites *sites, uintptr_t pc)
{
    if (sites_contain(sites, pc))
        return false;
    sites->places[sites->count++] = pc;
    sites->slots[pc % SITE_TABLE_SIZE] = true;
    return true;
}

void sites_clear(struct sites *sites)
{
    while (sites->count)
        sites->slots[sites->places[--sites->count] % SITE_TABLE_SIZE] = false;
}
