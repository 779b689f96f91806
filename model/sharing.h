/* Which objects two calls have in common, for types whose objects belong to one thread at a time.
 * Such objects form a family when one call takes or makes them together, as a tree and its nodes
 * do, and a thread that has one has the whole family. */
#ifndef DUET_MODEL_SHARING_H
#define DUET_MODEL_SHARING_H

#include "model/test.h"

/* If the calls reach one family, returns the class of its oldest object; otherwise NO_CLASS. Only
 * the classes that are true in `owned` count. `values` has those of the prefix's variables, so that
 * two names for one object are seen; it may be NULL. */
int sharing_common_class(const struct api *api, const struct test *test, const uint64_t *values,
                         const bool *owned, const struct call *a, const struct call *b);

/* The same for any two concurrent calls on different threads. */
int sharing_class_of_test(const struct api *api, const struct test *test, const uint64_t *values,
                          const bool *owned);

#endif
