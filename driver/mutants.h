/* Finds a subject's mutants. */
#ifndef DUET_DRIVER_MUTANTS_H
#define DUET_DRIVER_MUTANTS_H

#include "driver/search.h"
#include "report/report.h"

/* Searches the unchanged subject, and logs the places that the search reaches. Several surveys add
 * up. Returns false on error; it is one if no test ran. */
bool mutants_survey(struct subject *subject, const struct search_settings *settings,
                    struct deadline deadline, GError **error);

/* Follows the surveys. Returns a struct mutant for each of the shard and the operators, sorted by
 * place, or NULL on error. Those that were reached count as survivors. The caller frees the array.
 */
GPtrArray *mutants_list(struct subject *subject, const struct search_settings *settings,
                        GError **error);

/* Returns an array of those that were reached, which the caller frees. It owns none of them. */
GPtrArray *mutants_reached(const GPtrArray *mutants);

#endif
