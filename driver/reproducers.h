/* Has a worker list the outcomes of each finding's test, and writes the reproducers. */
#ifndef DUET_DRIVER_REPRODUCERS_H
#define DUET_DRIVER_REPRODUCERS_H

#include "driver/deadline.h"
#include "driver/subject.h"

/* `reference` is the build that sequential findings are against, or NULL. A finding whose outcomes
 * are not listed by the deadline gets a note in the run, and no file. */
bool reproducers_write(struct run *run, struct subject *subject, struct subject *reference,
                       const char *out, struct deadline deadline, GError **error);

#endif
