/* Set multicover, for picking a small regression suite. */
#ifndef DUET_FIX_COVER_H
#define DUET_FIX_COVER_H

#include "base/support.h"

/* Returns how many tests have to run each block for the share of bugs that are lost to stay within
 * `loss` percent, at a confidence of 90, 95 or 99 percent. Returns UINT_MAX when only all tests
 * will do. */
unsigned cover_depth(double loss, unsigned confidence);

/* `covered` has a line for each test, with the words that it covers and spaces between them. Picks
 * the fewest tests that cover each word `depth` times, or as often as all tests do. Returns a flag
 * for each test, in an array that the caller frees. */
bool *cover_choose(const GPtrArray *covered, unsigned depth);

#endif
