/* Collects what the workers have written into the results of a run. */
#ifndef DUET_DRIVER_COLLECT_H
#define DUET_DRIVER_COLLECT_H

#include "driver/search.h"

/* Returns a run that has only the settings and the configuration, or NULL if that is not valid. The
 * caller frees it with run_free. */
struct run *collect_start(const struct subject *subject, const struct search_settings *settings,
                          GError **error);

/* Adds the findings of the confirmed failures to `run`. `finding_of`, unless it is NULL, has an
 * element for each record of the log, and gets the finding that took each confirmed one. */
void collect_findings(struct run *run, struct subject *subject, struct finding **finding_of);

/* Adds the statistics, the functions, the pairs and the gaps of the search, and settles the gaps.
 * `settings` are those of the search. Call it once the run has its findings and their verdicts. */
void collect_coverage(struct run *run, struct subject *subject,
                      const struct search_settings *settings);

#endif
