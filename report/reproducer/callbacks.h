/* Spells in C the callbacks that runner/calls/callbacks.c stands for. */
#ifndef DUET_REPORT_REPRODUCER_CALLBACKS_H
#define DUET_REPORT_REPRODUCER_CALLBACKS_H

#include "report/reproducer/draft.h"

/* The thread-local variable in which callbacks are counted. */
#define CALLBACK_COUNT "callbacks_made"

/* Returns the name of the API's callback number `index`, as the literal of an argument chooses it,
 * and notes that the draft needs it. */
const char *callbacks_name(struct draft *draft, uint32_t index, uint64_t literal);

/* Appends the definitions of those that it needs. With `counts`, they add to CALLBACK_COUNT. */
void callbacks_define(GString *out, const struct draft *draft, bool counts);

#endif
