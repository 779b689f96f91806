/* Collects what the workers have written into the results of a run. */
#ifndef DUET_DRIVER_COLLECT_H
#define DUET_DRIVER_COLLECT_H

#include "driver/search.h"

/* Adds the findings of the confirmed failures to `run`. `finding_of`, unless it is NULL, has an
 * element for each record of the log, and gets the finding that took each confirmed one. */
void collect_findings(struct run *run, struct subject *subject, struct finding **finding_of);

/* Adds the statistics, the functions and the pairs, and notes on what the search could not do.
 * `settings` are those of the search. Call it once the run has all its findings. */
void collect_coverage(struct run *run, struct subject *subject,
                      const struct search_settings *settings);

#endif
