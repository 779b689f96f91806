/* Groups failures into findings by their causes. */
#ifndef DUET_CLUSTER_FINDINGS_H
#define DUET_CLUSTER_FINDINGS_H

#include "cluster/unguarded.h"

/* Adds to `run` the findings of `failures`, an array of struct failure. The findings borrow nothing
 * from the failures. `finding_of`, unless it is NULL, has an element for each failure, and gets the
 * finding that took it. A failure whose test does not parse is left out. `guarding` may be NULL,
 * and then no finding is of the kind "unguarded". */
void findings_add(struct run *run, const struct api *api, const GPtrArray *failures,
                  struct debuginfo *debuginfo, const struct guarding *guarding,
                  struct finding **finding_of);

/* Returns the interned id of a cause: six hexadecimal digits of its hash. `attempt` is 0, or 1 to
 * get other digits after a collision. */
const char *findings_id(const char *cause, unsigned attempt);

#endif
