/* Objects that are bound to the thread which has made them, as a thread's own heap is. */
#ifndef DUET_GEN_BOUND_H
#define DUET_GEN_BOUND_H

#include "gen/generator.h"

/* Whether duet.json says so of the class, or it has no guard and records who has made an object. */
bool bound_class(const struct generator *gen, uint32_t class);

/* Whether the call takes such an object from the test's prefix. One that is not known to be bound
 * may still be shared, which shows that it has no guard. */
bool bound_takes_from_prefix(const struct generator *gen, const struct test *test,
                             const struct call *call);

/* Takes a test with one call on each thread, and has each thread make its own bound objects first,
 * as the prefix made them. A thread that has no room for that is left taking them from the prefix.
 */
void gen_make_bound_objects(const struct generator *gen, struct test *test);

#endif
