/* Set multicover, for picking a small regression suite. A set is a GArray of unsigned: the numbers
 * of some tests, from 0 and in order. */
#ifndef DUET_FIX_COVER_H
#define DUET_FIX_COVER_H

#include "base/support.h"

/* `covered` has a line for each test, with the words that it covers and spaces between them.
 * Returns the sets of tests that cover a word, each distinct set once. The caller frees the array.
 */
GPtrArray *cover_sets_of_words(const GPtrArray *covered);

/* Picks the fewest of `count` tests that include `depth` of each set, or all of a smaller one.
 * Returns a flag for each test, in an array that the caller frees. */
bool *cover_choose(const GPtrArray *sets, unsigned count, unsigned depth);

/* Whether some test of the set has its flag. */
bool cover_has_any(const GArray *set, const bool *chosen);

#endif
