/* The pairs of functions in report.json. Their number grows with the square of the API's size. So
 * past a limit, "pairs" lists only those that failed, and "pair_matrix" has a letter for each. */
#ifndef DUET_REPORT_PAIRS_H
#define DUET_REPORT_PAIRS_H

#include "cluster/cluster.h"

/* Adds the run's pairs to the report's object. */
void pairs_to_json(cJSON *report, const struct run *run);

/* Reads them back into a run that has its functions. Returns false when they are damaged. */
bool pairs_from_json(struct run *run, const cJSON *report);

#endif
