/* Picks a small regression suite. */
#ifndef DUET_CLUSTER_COVER_H
#define DUET_CLUSTER_COVER_H

#include "base/support.h"

/* How many tests have to run each block for the loss, in percent, to stay within `loss` at this
 * confidence. UINT_MAX when only all of them will do. */
unsigned cover_depth(double loss, unsigned confidence);

/* `covered` has the words that each test covers, with spaces between them. Returns for each test
 * whether it is among the fewest that cover each word `depth` times, or as often as all do. */
bool *cover_choose(const GPtrArray *covered, unsigned depth);

#endif
