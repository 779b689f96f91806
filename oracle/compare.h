/* Whether two results are the same, as far as a caller can tell. */
#ifndef DUET_ORACLE_COMPARE_H
#define DUET_ORACLE_COMPARE_H

#include "model/outcome.h"

/* Whether a call that gave `seen` could have given `serial`. Values and bytes that the serial call
 * did not write are not compared. */
bool compare_result(const struct call_result *seen, const struct call_result *serial);

/* Returns those of the set `calls` whose results do not fit. What the calls in `retried` asked
 * their callbacks is not compared. */
unsigned compare_misfits(const struct outcome *seen, const struct outcome *serial, unsigned calls,
                         unsigned retried);

/* Whether the callbacks that belong to no one call fit. An item may be released later than in a
 * serial order, but not more often. */
bool compare_callbacks(const struct outcome *seen, const struct outcome *serial);

#endif
