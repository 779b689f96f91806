/* What a run owes to earlier ones: the last run's findings and the stored verdicts. Their tests
 * are replayed before the search, so a known bug does not depend on the seed. */
#ifndef DUET_CLI_HISTORY_H
#define DUET_CLI_HISTORY_H

#include "cli/options.h"
#include "cli/session.h"

struct history {
    struct run *last; /* or NULL */
    cJSON *verdicts;
    GHashTable *witnesses; /* from a finding or a verdict to its witness */
};

/* Close it even when this fails. */
bool history_open(struct history *history, const struct options *options, const cJSON *config,
                  GError **error);
void history_close(struct history *history);

void history_post(struct history *history, struct session *session);

/* Gives the findings their verdicts, and the run its list of those that are fixed. */
void history_apply(const struct history *history, struct run *run, const struct board *board,
                   struct finding *const *homes);

#endif
