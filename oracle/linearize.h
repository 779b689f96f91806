/* Searches for serial orders that explain the results of a concurrent execution. */
#ifndef DUET_ORACLE_LINEARIZE_H
#define DUET_ORACLE_LINEARIZE_H

#include "oracle/source.h"

enum { MAX_MATCHES = 256 };

/* Each set of calls is a mask over the concurrent calls. */
struct linearization {
    bool passed;             /* an order left the very same memory, or explains the blocked calls */
    bool incomplete;         /* some order may have outcomes that were not compared */
    unsigned fewest_misfits; /* the calls that do not fit the closest order */
    unsigned fitted;         /* those that fit some order of all the calls */
    uint8_t reached[MAX_CONCURRENT]; /* by call: the faults that some order offered */

    /* What the orders that explain the finished calls say of the blocked ones. */
    bool blocked_last;  /* they block when they are issued after all other calls */
    bool finishes_last; /* one of them returns when it is issued so */
    bool blocked_early; /* they block when they are issued before some other call */

    /* The orders with the same results, one for each different memory that they leave. */
    uint32_t match_count;
    const struct recording *matches[MAX_MATCHES];
};

/* Fills in `found`. The results of the calls in `varying` follow the clock or rand. */
void linearize(const struct oracle *oracle, const struct recording *seen, unsigned varying,
               bool every_schedule, struct linearization *found);

/* Returns the outcomes of the order in which each call may meet the faults that it met in `seen`.
 */
const struct serial_set *linearize_with_faults(const struct oracle *oracle,
                                               const struct order *order,
                                               const struct history *seen, bool every_schedule);

#endif
