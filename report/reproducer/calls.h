/* Spells the calls of a test in C, by the plan in model/argument.h. */
#ifndef DUET_REPORT_REPRODUCER_CALLS_H
#define DUET_REPORT_REPRODUCER_CALLS_H

#include "report/reproducer/draft.h"

/* Returns the statements that make the test's call number `index`, as a list that the caller frees.
 * It adds the variables that they need to the draft, so call it once for each call, in order. */
GPtrArray *calls_spell(struct draft *draft, uint32_t index);

/* Returns the condition under which a call's product may be used, or NULL if C cannot tell. */
const char *calls_product_is_valid(const struct draft *draft, uint32_t index);

#endif
