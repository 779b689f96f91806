/* Searches for serial orders that explain the results of a concurrent execution. */
#ifndef DUET_ORACLE_LINEARIZE_H
#define DUET_ORACLE_LINEARIZE_H

#include "oracle/source.h"

enum { MAX_MATCHES = 256 };

/* How hard to look for an explanation. Each step costs more than the one before. */
struct comparison_mode {
    bool hasty; /* it skips orders that start like a misfit, and stops soon after a match */
    bool every_schedule; /* of each order, and not only the usual one */
    bool same_clock;     /* each call sees the times that it saw in the concurrent execution */
    unsigned varying; /* these calls are not compared with an order that gave them other inputs */
};

/* Each set of calls is a mask over the concurrent calls. */
struct linearization {
    bool passed;             /* an order left the very same memory, or explains the blocked calls */
    bool incomplete;         /* some order may have outcomes that were not compared */
    bool cut_short;          /* haste has left some orders out */
    bool same_timers;        /* in some order as many of the subject's own deadlines passed */
    bool reaches_allocation; /* some order makes the allocation that failed */
    unsigned other_inputs;   /* the set of inputs of which some order got other values */
    const struct recording *closest; /* the last serial outcome with the same results, or NULL */
    unsigned fewest_misfits;         /* the calls that do not fit the closest order */
    unsigned fitted;                 /* those that fit some order of all the calls */
    uint8_t reached[MAX_CONCURRENT]; /* by call: the faults that some order offered */

    /* What the orders that explain the finished calls say of the blocked ones. */
    bool blocked_last;  /* they block when they are issued after all other calls */
    bool finishes_last; /* one of them returns when it is issued so */
    bool blocked_early; /* they block when they are issued before some other call */

    /* The orders with the same results, one for each different memory that they leave. */
    uint32_t match_count;
    const struct recording *matches[MAX_MATCHES];
};

/* Fills in `found`. */
void linearize(const struct oracle *oracle, const struct recording *seen,
               struct comparison_mode mode, struct linearization *found);

/* Returns the outcomes of the order under the conditions of `seen`: its faults, its timers and its
 * calls that were not one step. */
const struct serial_set *linearize_order(const struct oracle *oracle, const struct order *order,
                                         const struct history *seen, struct comparison_mode mode);

#endif
