/* Enumerates the serial orders of concurrent calls. */
#ifndef DUET_ORACLE_ORDERS_H
#define DUET_ORACLE_ORDERS_H

#include "model/history.h"

struct orders {
    struct order order;             /* the current one */
    unsigned needs[MAX_CONCURRENT]; /* by call: those that must come before it */
    unsigned left;
    bool started;
};

/* Returns an iterator over the orders of the set `calls` that keep each thread's own order. Unless
 * `preceding` is NULL, they also keep real time; see struct outcome. */
struct orders orders_of(const struct test *test, unsigned calls, const uint16_t *preceding);

/* Returns an iterator over those orders of `calls` that could explain an execution. A call whose
 * stores were reordered may come anywhere. */
struct orders orders_for(const struct test *test, unsigned calls, const struct history *seen);

/* Moves to the first order, or the next. Returns false when there is none left. */
bool orders_next(struct orders *orders);

/* Makes orders_next skip the orders that start as the current one does, up to its first of `calls`.
 * Returns whether there may be any. */
bool orders_skip_past(struct orders *orders, unsigned calls);

#endif
