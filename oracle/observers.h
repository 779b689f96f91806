/* Tells states apart by what observer calls return. */
#ifndef DUET_ORACLE_OBSERVERS_H
#define DUET_ORACLE_OBSERVERS_H

#include "oracle/rules.h"

struct state_comparison {
    struct result result; /* a pass when no observers tell the states apart */
    uint32_t needed;      /* otherwise the test has such observers, and this many show it */
    enum observer_doubt doubt;
};

/* Looks for observers that tell the state that `seen` leaves from that of each of the `count`
 * recordings in `serials`. It prefers observers that leave no doubt. */
struct state_comparison observers_compare(const struct oracle *oracle, const struct recording *seen,
                                          const struct recording *const *serials, uint32_t count,
                                          enum observer_use use);

/* Whether, after some sequence of observers, `seen` has leaked no more blocks than `serial`. */
bool observers_clear_leak(const struct oracle *oracle, const struct recording *seen,
                          const struct recording *serial);

#endif
