/* Tells states apart by what observer calls return. */
#ifndef DUET_ORACLE_OBSERVERS_H
#define DUET_ORACLE_OBSERVERS_H

#include "oracle/source.h"

/* How many variations of the clock and rand it takes to see whether a result follows them. */
enum { INPUT_VARIATIONS = 16 };

/* Looks for observers that tell the state that `seen` leaves from that of each of the `count`
 * recordings in `serials`. The result passes when there are none. Otherwise the test has those
 * observers, and its first `*needed` show the failure. */
struct result observers_compare(const struct oracle *oracle, const struct recording *seen,
                                const struct recording *const *serials, uint32_t count,
                                uint32_t *needed);

#endif
