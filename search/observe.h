/* Tells states apart by what observer calls return. */
#ifndef DUET_SEARCH_OBSERVE_H
#define DUET_SEARCH_OBSERVE_H

#include "search/serial.h"

enum { OBSERVER_BUDGET = 1 << 17 };

/* Looks for observers that tell `seen` from every one of the serial recordings: the test's own if
 * it has any, and otherwise sequences of its making. Returns the kind of failure, with the
 * observers left in the test, or KIND_COUNT. */
enum kind observe_difference(const struct recording *seen, struct recording *const *serials,
                             uint32_t count);

#endif
