/* A subject that has been read and built, and the board for its workers. */
#ifndef DUET_CLI_SESSION_H
#define DUET_CLI_SESSION_H

#include "api/api.h"
#include "cluster/debuginfo.h"

struct session {
    struct config *config;
    struct debuginfo *debuginfo;
    struct board *board;
    int board_descriptor, lock_descriptor;
    char *directory; /* for what is built, and for the workers' scratch directories */
    GPtrArray *details;
    struct recipe *recipe;
};

/* Builds under `out`, which it locks against other sessions. It takes over `config`, which may be
 * the NULL of an error. Close it even when this fails. */
bool session_open(struct session *session, struct config *config, const char *out, GError **error);
void session_close(struct session *session);

/* Clears all that workers have written, for a search that owes nothing to the last. */
void session_reset(struct session *session);

/* Posts a finding of an earlier run, to be replayed. Returns its index, or -1 when it is too large.
 */
int session_post(struct session *session, const char *test, const char *schedule, enum kind kind);

/* One of duet's own programs: beside the driver in a build tree, and otherwise where it is
 * installed. */
char *session_helper(const char *name);

/* The API alone, with nothing built. Free it with g_free. NULL on error. */
struct api *session_read_api(const struct config *config, GPtrArray **details, GError **error);

#endif
