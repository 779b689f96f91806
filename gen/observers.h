/* Observer calls. They depend on the test alone, so that a test is judged the same way each time.
 */
#ifndef DUET_GEN_OBSERVERS_H
#define DUET_GEN_OBSERVERS_H

#include "gen/generator.h"

/* A sequence of observers has calls that may change the state, and then calls that only read it. */
enum { MAX_READERS = 56, MAX_MUTATORS = MAX_OBSERVERS - MAX_READERS };

/* Writes up to `limit` calls of one function, on the objects and values that the test uses. Returns
 * how many. */
uint32_t gen_observers(const struct generator *gen, const struct test *test, uint32_t function,
                       struct call *calls, uint32_t limit);

#endif
