/* Finds the places at which the subject can be mutated, and runs it as a mutant. */
#ifndef DUET_RUNNER_MUTANTS_H
#define DUET_RUNNER_MUTANTS_H

#include "model/mutation.h"

#include <stddef.h>

/* Binds the subject to models of locks that can be mutated. Call it before runner_open if any of
 * the others is to be called. */
void runner_allow_mutants(void);

typedef void (*place_watcher)(void *context, const struct mutation_place *place);

/* From now on, `found` gets each place once, when a run first reaches it. */
void runner_watch_places(place_watcher found, void *context);

/* Some code that a search has run. It keeps one list for sequential calls, and one for tests. */
struct code_run {
    const code_address *places;
    size_t count;
};

enum { RUN_LISTS = 2 };

/* Reads the subject's machine code, and gives `found` the places that are not among the `count`
 * reached ones. Those also show which functions are lock wrappers. */
void runner_list_unreached(const struct mutation_place *reached, uint32_t count,
                           const struct code_run ran[RUN_LISTS], place_watcher found,
                           void *context);

/* Makes one mutation at each of up to MAX_MUTANT_PLACES places in all later runs. With a count of
 * 0, the subject is unchanged again. */
void runner_mutate(const struct mutation_place *places, uint32_t count);

/* Returns how often runs have met a mutation. */
uint64_t runner_mutations_met(void);

#endif
