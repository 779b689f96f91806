/* Has workers search mutants, each from nothing. */
#ifndef DUET_DRIVER_TRIALS_H
#define DUET_DRIVER_TRIALS_H

#include "driver/mutants.h"

struct trials {
    const GPtrArray *mutants; /* of struct mutant; those that were not reached get no trial */

    /* The budget is for each trial. Its `workers` is how many run at once, and its `seconds` count
     * for nothing. */
    struct search_settings search;
    bool goes_on;             /* see struct trial */
    struct deadline deadline; /* of all; a trial that it leaves out is not finished */

    /* Gets each result, which lasts only for the call. */
    void (*take)(void *context, struct mutant *mutant, const struct trial_result *result);
    void *context;
};

/* Returns false on error. An interrupt is one. */
bool trials_run(struct subject *subject, const struct trials *trials, GError **error);

/* Returns the settings with their time, or the default one, as the CPU time of each search. */
struct search_settings trials_budget(const struct search_settings *settings);

/* Returns the larger budget of a survey that goes with those trials. */
struct search_settings trials_survey_budget(const struct search_settings *budget);

#endif
