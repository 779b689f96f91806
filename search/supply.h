/* Appends the calls that must come before others: the startup function, and constructors. */
#ifndef DUET_SEARCH_SUPPLY_H
#define DUET_SEARCH_SUPPLY_H

#include "search/context.h"

/* Starts an empty prefix, with a call of the startup function if the API has one. Returns false
 * when no such call succeeds, until so many have failed that it goes on without one. */
bool supply_start(struct search *search);

/* Appends calls that make the objects which the function needs. Returns false when that fails. */
bool supply_objects(struct search *search, uint32_t function, enum draw draw);

/* Whether one more call of the function would only pile up objects, or undo the startup. */
bool supply_is_pointless(const struct search *search, uint32_t function);

/* Returns a random function that tests may call, or NO_FUNCTION when there is none. */
int supply_random_function(struct search *search);

/* Gives the generator the operands of the comparisons that a call made. */
void supply_operands(struct search *search, const struct call *call,
                     const struct coverage *coverage);

/* Does as supply_objects does, and then draws a call of the function. */
bool supply_call(struct search *search, uint32_t function, enum draw draw, struct call *call);

#endif
