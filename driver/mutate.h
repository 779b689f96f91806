/* Searches each mutant of a subject, to show which faults a run would notice. */
#ifndef DUET_DRIVER_MUTATE_H
#define DUET_DRIVER_MUTATE_H

#include "driver/run.h"

#define MUTANTS_JSON "duet-mutants.json"
#define MUTANTS_HTML "duet-mutants.html"

/* The budget is for each mutant. Returns an array of struct mutant with their results, which the
 * caller frees, or NULL on error. If only writing the files fails, it sets the error and still
 * returns the array. */
GPtrArray *mutate_subject(struct subject *subject, const struct run_settings *settings,
                          GError **error);

#endif
