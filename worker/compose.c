#include "worker/compose.h"

enum { SEQUENCES = 4000, MAX_ROUNDS = 4, COMPOSE_BUDGET = 100000000 };

void compose_job(struct search *search)
{
    for (unsigned i = 0; i < SEQUENCES && runner_cost() < COMPOSE_BUDGET; i++) {
        if (!supply_start(search))
            continue;
        for (unsigned rounds = 1 + rng_below(search_rng(search), MAX_ROUNDS); rounds--;)
            guided_grow(search, i % MAX_ROUNDS != 0);
        search_list_test(search);
    }
}
