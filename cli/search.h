/* One search of a built subject, up to confirmed witnesses on the board. */
#ifndef DUET_CLI_SEARCH_H
#define DUET_CLI_SEARCH_H

#include "cli/options.h"
#include "cli/session.h"

/* Witnesses that are already on the board are replayed first. */
bool search_subject(struct session *session, const struct options *options, GError **error);

#endif
