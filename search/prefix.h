/* Builds the prefix of the worker's test, running each call as it is added. */
#ifndef DUET_SEARCH_PREFIX_H
#define DUET_SEARCH_PREFIX_H

#include "search/worker.h"

/* The prefix's variables, for gen. */
extern struct scope prefix_scope;

/* An empty prefix. */
void prefix_clear(void);

/* Runs a call after the prefix, without adding it, and keeps the function's tallies. */
enum call_end prefix_try(const struct call *call, struct coverage *coverage);

/* "returns with a lock held", for a call that has just ended so. */
const char *prefix_describe_end(enum call_end end);

/* Makes the call just tried, which ended cleanly, part of the prefix. */
void prefix_accept(void);

/* Both. After a call that fails it returns false, with the state rebuilt as it was. */
bool prefix_append(const struct call *call, struct coverage *coverage);

/* Runs the prefix again from the start. */
void prefix_rebuild(void);

/* Appends the startup function of a global API, and the calls that make the objects which the
 * function needs. False when that fails. */
bool prefix_start_up(void);
bool prefix_supply(uint32_t function, enum draw draw);

/* Whether one more call of the function would only pile up objects, or undo the set-up. */
bool prefix_is_pointless(uint32_t function);

/* A random function that tests may call; NO_FUNCTION when there is none. */
int prefix_random_function(void);

#endif
