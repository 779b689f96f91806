/* Objects that are bound to the thread which has made them, as a thread's own heap is. */
#ifndef DUET_GEN_BOUND_H
#define DUET_GEN_BOUND_H

#include "model/test.h"

/* Whether the call takes such an object from the test's prefix. */
bool bound_takes_from_prefix(const struct api *api, const struct test *test,
                             const struct call *call);

/* Takes a test with one call on each thread, and has each thread make its own bound objects first,
 * as the prefix made them. A thread that has no room for that is left taking them from the prefix.
 */
void gen_make_bound_objects(const struct api *api, struct test *test);

#endif
