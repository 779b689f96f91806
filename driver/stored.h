/* Goes back to one finding of the last run, to replay it or to give it a verdict. */
#ifndef DUET_DRIVER_STORED_H
#define DUET_DRIVER_STORED_H

#include "driver/subject.h"

struct stored_finding {
    struct run *run;
    const struct finding *finding; /* the run owns it */
    struct subject *subject;       /* built from today's sources, with the run's configuration */
};

/* Finds the finding in the directory `out` whose id starts with `id`, and builds its subject.
 * Returns false on error. Call stored_close in either case. */
bool stored_open(struct stored_finding *stored, const char *out, const char *id, GError **error);
void stored_close(struct stored_finding *stored);

/* Makes the finding the first record of the subject's log, and replays it, under gdb if asked.
 * Returns that record, or NULL with an error when the replay neither fails nor passes. */
const struct failure_record *stored_replay(const struct stored_finding *stored, bool gdb,
                                           GError **error);

/* Returns the finding that the replay of `record` gives, or NULL when it no longer fails. The
 * caller frees it with finding_free. It has the stored id, verdict and `seen_before` only if its
 * cause seems to be the same. */
struct finding *stored_replayed_finding(const struct stored_finding *stored,
                                        const struct failure_record *record);

/* Stores a verdict, with its reason, on the finding in `out` whose id starts with `id`. Returns the
 * whole id, interned, or NULL on error. */
const char *stored_mark(const char *out, const char *id, enum verdict verdict, const char *why,
                        GError **error);

#endif
