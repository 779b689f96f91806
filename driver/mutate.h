/* Searches each mutant of a subject, to show which faults a run would notice. */
#ifndef DUET_DRIVER_MUTATE_H
#define DUET_DRIVER_MUTATE_H

#include "driver/run.h"
#include "report/report.h"

#define MUTANTS_JSON "duet-mutants.json"
#define MUTANTS_HTML "duet-mutants.html"

/* These write the results to the run's directory, and return them. The caller unrefs the mutants,
 * which are NULL on error. If only writing the files fails, they set the error and still return
 * them. */

/* The budget is for each mutant. */
struct mutant_results mutate_subject(struct subject *subject, const struct run_settings *settings,
                                     GError **error);

/* Joins the results that some of the directories have. A missing shard is an error. */
struct mutant_results mutate_merge(const GPtrArray *directories, const char *out, GError **error);

#endif
