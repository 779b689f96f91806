/* Files of tests in their text form, one on each line: seeds and suites. */
#ifndef DUET_CLI_SAVED_H
#define DUET_CLI_SAVED_H

#include "cli/session.h"

enum saved_kind { SAVED_SEEDS, SAVED_SUITE };

/* Checks the tests against the API, and gives them to the workers. `path` may be a directory. */
bool saved_give(struct session *session, const char *path, enum saved_kind kind, GError **error);

/* Refuses to replace a file of another kind. */
bool saved_write(const char *path, const GPtrArray *tests, GError **error);

#endif
