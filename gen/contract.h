/* Which calls may run at the same time without being a misuse of the subject. */
#ifndef DUET_GEN_CONTRACT_H
#define DUET_GEN_CONTRACT_H

#include "gen/generator.h"

/* Whether the function may run on a thread of a test. */
bool gen_may_race(const struct generator *gen, uint32_t function);

/* Whether two calls may run at the same time. Their variables are in the scope. */
bool gen_compatible(const struct generator *gen, const struct scope *scope, const struct call *a,
                    const struct call *b);

/* Whether the test keeps to what duet.json says: `exclusive`, `only` and `arguments`. */
bool gen_contract_allows(const struct api *api, const struct test *test);

/* Whether all concurrent calls of the scope's test may, and none uses an object that an earlier
 * call on its thread consumes. */
bool gen_valid(const struct generator *gen, const struct scope *scope);

/* The same, without the destructor that may follow a wait. That is right only where the wait
 * blocks, which a test drawn at random cannot know. */
bool gen_valid_in_any_state(const struct generator *gen, const struct scope *scope);

#endif
