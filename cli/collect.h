/* From the board to the results of a run. */
#ifndef DUET_CLI_COLLECT_H
#define DUET_CLI_COLLECT_H

#include "cli/session.h"

/* `homes`, unless NULL, gets by witness the finding that each one went to. */
void collect_findings(struct run *run, const struct session *session, struct finding **homes);

/* The statistics, the functions and pairs, and notes on what the search could not do. */
void collect_coverage(struct run *run, const struct session *session);

#endif
