#include "runner/mutation/mutation.h"

#include "runner/mutation/survey.h"

static bool allowed;

/* The mutant, with its places as addresses in this process. */
static struct {
    uint32_t count;
    uint64_t met;
    struct {
        const struct mutation_place *given;
        uintptr_t calls[MAX_PLACE_DEPTH], split;
    } places[MAX_MUTANT_PLACES];
} mutant;

void runner_allow_mutants(void)
{
    allowed = true;
}

bool mutation_is_allowed(void)
{
    return allowed;
}

void runner_mutate(const struct mutation_place *places, uint32_t count)
{
    mutant.count = MIN(count, MAX_MUTANT_PLACES);
    runtime.mutations = count ? bit(places->mutation) : 0;
    for (uint32_t i = 0; i < mutant.count; i++) {
        mutant.places[i].given = &places[i];
        for (uint32_t depth = 0; depth < places[i].depth; depth++)
            mutant.places[i].calls[depth] = modules_decode(places[i].calls[depth]);
        mutant.places[i].split = modules_decode(places[i].split);
    }
    mutation_add_sites();
}

void mutation_add_sites(void)
{
    for (uint32_t i = 0; i < mutant.count; i++)
        if (mutant.places[i].split)
            sites_add(&runtime.sites, mutant.places[i].split);
}

uint64_t runner_mutations_met(void)
{
    return mutant.met;
}

static bool meet(void)
{
    mutant.met++;
    return true;
}

bool mutation_is_at(enum mutation mutation, uintptr_t pc)
{
    if (survey_is_on())
        survey_note_operation(mutation, pc);
    for (uint32_t i = 0; i < mutant.count; i++)
        if (mutant.places[i].calls[0] == pc)
            return meet();
    return false;
}

/* Each return address that matches shows that the frame with the next one is on the stack. */
bool mutation_is_at_lock(const uintptr_t *slot)
{
    for (uint32_t i = 0; i < mutant.count; i++) {
        const struct mutation_place *place = mutant.places[i].given;
        uint32_t depth = 0;
        while (depth < place->depth && original_pc(&runtime.cpu, slot[place->offsets[depth]]) ==
                                           mutant.places[i].calls[depth])
            depth++;
        if (depth == place->depth)
            return meet();
    }
    return false;
}

bool mutation_splits_at(uintptr_t pc)
{
    for (uint32_t i = 0; i < mutant.count; i++)
        if (mutant.places[i].split == pc)
            return true;
    return false;
}
