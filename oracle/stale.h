/* Judges the answers of calls in an execution that is not sequentially consistent. */
#ifndef DUET_ORACLE_STALE_H
#define DUET_ORACLE_STALE_H

#include "oracle/source.h"

/* Whether a concurrent call gives its result, and changes nothing that an observer can tell, in
 * some state that the other calls pass through. That state has all the calls that happen before it.
 */
bool stale_explains(const struct oracle *oracle, const struct recording *seen, unsigned call);

#endif
