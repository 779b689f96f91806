/* The worker pool. It starts workers for a job, watches them, and replaces those that crash. */
#ifndef DUET_DRIVER_POOL_H
#define DUET_DRIVER_POOL_H

#include "driver/deadline.h"
#include "driver/subject.h"

struct pool_job {
    struct request request; /* the pool fills in `driver` and `subject` */
    const GPtrArray *lines; /* the input lines, or NULL */
    uint32_t workers;
    struct deadline deadline; /* workers are asked to stop at its stop, and ended at its end */
    double reserve; /* the most seconds by which a search stops sooner, to confirm many failures */
    double item_seconds; /* that a worker may spend on one item, beyond the usual limit */
    bool progress;       /* show the progress on stderr */
    bool gdb;            /* run the worker under gdb */
};

/* Runs a job until all its workers have finished. Returns false on error. Ctrl-C or SIGTERM
 * stops the job and all later ones; replays get a moment more. A second one ends duet. A replay
 * that is cut short leaves its record pending. */
bool pool_run(struct subject *subject, const struct pool_job *job, GError **error);

/* Returns the output lines that workers have written since the last call, as a list that the caller
 * frees. If some did not fit, it sets `*overflowed`; when that is NULL, it returns NULL with an
 * error instead. */
GPtrArray *pool_take_lines(struct subject *subject, bool *overflowed, GError **error);

/* Gives one worker a request and the input `lines`, which may be NULL. Returns its answers as
 * pool_take_lines does, or NULL on error. The deadline may leave the last ones out. */
GPtrArray *pool_ask(struct subject *subject, const struct request *request, const GPtrArray *lines,
                    struct deadline deadline, bool *overflowed, GError **error);

/* Whether the user has interrupted any job of this process. */
bool pool_interrupted(void);

#endif
