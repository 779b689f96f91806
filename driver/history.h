/* What a run takes from earlier ones: the last run's findings and the stored verdicts. Their tests
 * are replayed before the search, so that finding a known bug does not depend on the seed. */
#ifndef DUET_DRIVER_HISTORY_H
#define DUET_DRIVER_HISTORY_H

#include "driver/subject.h"

struct run_history;

/* Reads the verdicts and the run in the directory `out`. It ignores that run unless `config` has
 * all its headers. Returns NULL on error. The caller frees the result with history_close. */
struct run_history *history_open(const char *out, const cJSON *config, GError **error);
void history_close(struct run_history *history);

/* Appends the tests of the last run and of the verdicts to the subject's failure log. */
void history_post(struct run_history *history, struct subject *subject);

/* Does the same for the code before a patch, with the findings that the last run lists as fixed
 * too. It comes before history_post. */
void history_post_to_old_code(struct run_history *history, struct subject *subject);

/* Gives the findings their verdicts: by id, or else by the finding that a verdict's test shows.
 * `subject` is the one that the tests were last posted to, and `finding_of` is from
 * collect_findings. */
void history_match_verdicts(const struct run_history *history, const struct subject *subject,
                            struct run *run, struct finding *const *finding_of);

/* Returns the stored tests that have no threads, as a list that the caller frees. They show
 * differences from a reference, and are not posted. */
GPtrArray *history_sequences(const struct run_history *history, const struct api *api);

/* Gives the findings their verdicts likewise. If the tests were posted, it also tells the run which
 * findings it has seen before, which are fixed, and which verdicts match nothing, and adds a gap
 * for each that could not be checked. `finding_of` is from collect_findings. */
void history_apply(const struct run_history *history, struct run *run,
                   struct finding *const *finding_of);

#endif
