/* From the confirmed witnesses on the board to findings. */
#ifndef DUET_CLUSTER_CLUSTER_H
#define DUET_CLUSTER_CLUSTER_H

#include "cluster/debuginfo.h"

/* Adds the findings to the run. `homes`, unless NULL, gets by witness the finding that each one
 * went to. */
void cluster_witnesses(struct run *run, const struct board *board, struct debuginfo *debuginfo,
                       struct finding **homes);

/* Six digits that stand for a cause. A later attempt gives others. */
const char *cluster_id(const char *cause, unsigned attempt);

const char *cluster_call_text(const struct api *api, const struct test *test, uint32_t index);

#endif
