/* Pure rules that compare a concurrent outcome with serial ones. Sets of calls are masks. */
#ifndef DUET_ORACLE_ORACLE_H
#define DUET_ORACLE_ORACLE_H

#include "model/outcome.h"

enum judgement { JUDGED_PASS, JUDGED_FAIL, JUDGED_UNKNOWN };

bool oracle_result_fits(const struct result *seen, const struct result *serial);

/* Those of `calls` whose results do not fit. */
unsigned oracle_misfits(const struct outcome *seen, const struct outcome *serial, unsigned calls);

/* The callbacks that belong to no one call. An item may be released later than in a serial order,
 * but not more often. */
bool oracle_callbacks_fit(const struct outcome *seen, const struct outcome *serial);

/* Calls `visit` with each order of `calls` that keeps each thread's own order and real time, until
 * it returns true. Returns whether one did. */
typedef bool (*order_visitor)(void *context, const struct order *order);
bool oracle_each_order(const struct call *concurrent, unsigned calls, const uint16_t *preceding,
                       order_visitor visit, void *context);

/* What the serial orders say of an outcome in which calls are left blocked. */
struct blocking_evidence {
    bool explained_last;  /* by an order that issues the blocked calls after all others */
    bool finishes_last;   /* such an order explains the other calls, but a blocked one returns */
    bool explained_early; /* by an order in which a call is blocked while others run */
};

void oracle_weigh_blocking(struct blocking_evidence *evidence, const struct order *order,
                           unsigned seen_blocked, unsigned serial_blocked);

/* KIND_COUNT when the blocked calls are right to be. */
enum kind oracle_judge_blocking(const struct blocking_evidence *evidence);

#endif
