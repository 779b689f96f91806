/* Starts workers for a job, watches them, and replaces those that a subject wrecks. */
#ifndef DUET_CLI_WORKERS_H
#define DUET_CLI_WORKERS_H

#include "cli/session.h"

struct shift {
    enum job job;
    uint32_t workers;
    double seconds; /* 0 is no limit */
    bool progress;  /* show it, if on a terminal */
    bool gdb;
};

/* Returns when all have finished. After Ctrl-C the search stops, and a second one ends duet. */
bool workers_run(struct session *session, const struct shift *shift, GError **error);

/* Gives one worker lines, if any, and returns those that it answers with. NULL on error. */
GPtrArray *workers_ask(struct session *session, enum job job, const GPtrArray *lines,
                       GError **error);

bool workers_interrupted(void);

#endif
