/* The worker pool. It starts workers for a job, watches them, and replaces those that crash. */
#ifndef DUET_DRIVER_POOL_H
#define DUET_DRIVER_POOL_H

#include "driver/subject.h"

struct pool_job {
    struct request request; /* the pool fills in `driver` and `subject` */
    const GPtrArray *lines; /* the input lines, or NULL */
    uint32_t workers;
    double seconds; /* of wall time; 0 is no limit */
    bool progress;  /* show the progress, if stderr is a terminal */
    bool gdb;       /* run the worker under gdb */
};

/* Runs a job until all its workers have finished. Returns false on error. Ctrl-C stops a search,
 * and a second Ctrl-C ends duet. */
bool pool_run(struct subject *subject, const struct pool_job *job, GError **error);

/* Returns the output lines that workers have written since the last call, as a list that the caller
 * frees. If some did not fit, it sets `*overflowed`; when that is NULL, it returns NULL with an
 * error instead. */
GPtrArray *pool_take_lines(struct subject *subject, bool *overflowed, GError **error);

/* Gives one worker a request and the input `lines`, which may be NULL. Returns its answers as
 * pool_take_lines does, or NULL on error. */
GPtrArray *pool_ask(struct subject *subject, const struct request *request, const GPtrArray *lines,
                    bool *overflowed, GError **error);

/* Whether the user has interrupted any job of this process. */
bool pool_interrupted(void);

#endif
