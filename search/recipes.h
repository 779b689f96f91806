/* Remembers how a function that mostly fails has once been made to work, as when a transaction
 * needs an environment that has been opened. */
#ifndef DUET_SEARCH_RECIPES_H
#define DUET_SEARCH_RECIPES_H

#include "search/context.h"

/* Returns an empty set of recipes, which lasts as long as the process. */
struct recipes *recipes_new(void);

/* Takes in the call that has just been tried after the prefix. */
void recipes_learn(struct search *search, const struct call_run *run);

/* Whether the function has more often crashed or given no object than it has worked. */
bool recipes_is_hard(const struct search *search, uint32_t function);

/* Appends to the prefix the calls after which the function has worked, on new objects, and sets
 * `call` to the call that did. Returns false if there is no recipe, or if it fails. */
bool recipes_follow(struct search *search, uint32_t function, struct call *call);

/* Appends to the prefix a copy of the calls that made and used the objects of `call`, and sets
 * `twin` to the same call on the copies. Returns false if one of them fails. */
bool recipes_append_twin(struct search *search, const struct call *call, struct call *twin);

#endif
