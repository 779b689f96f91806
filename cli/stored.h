/* For the commands that go back to one finding of the last run. */
#ifndef DUET_CLI_STORED_H
#define DUET_CLI_STORED_H

#include "cli/options.h"
#include "cli/session.h"

typedef enum status (*stored_action)(struct session *session, const struct finding *finding,
                                     const struct options *options, GError **error);

/* Finds the finding that the operand names, and builds the subject as its run did. */
enum status stored_open(const struct options *options, stored_action action, GError **error);

/* Makes the finding the board's first witness, and replays it. */
bool stored_replay(struct session *session, const struct finding *finding, bool gdb,
                   GError **error);

#endif
