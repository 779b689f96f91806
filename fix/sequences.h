/* Sequences of calls that are derived from a concurrent test. */
#ifndef DUET_FIX_SEQUENCES_H
#define DUET_FIX_SEQUENCES_H

#include "base/support.h"
#include "model/test.h"

/* Returns the text of a sequence that makes the test's prefix and concurrent calls one after
 * another. It changes `test`, and the caller frees the text. */
char *sequences_flatten(const struct api *api, struct test *test);

/* For each parameter to which the test passes a pointer to an object, adds to the list a sequence
 * that ends with that call and passes NULL there. */
void sequences_add_with_null(const struct api *api, const char *text, GPtrArray *sequences);

#endif
