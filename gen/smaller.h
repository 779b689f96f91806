/* Smaller variants of a test, for shrinking. */
#ifndef DUET_GEN_SMALLER_H
#define DUET_GEN_SMALLER_H

#include "model/test.h"

/* Writes the variant number `index`. Returns false when there are no more. Removals of many calls
 * come before those of few, and simpler values come last. */
bool gen_smaller(const struct api *api, const struct test *test, uint32_t index,
                 struct test *smaller);

#endif
