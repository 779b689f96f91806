/* Failures that a serial order explains, but only because its calls race with the subject's own
 * threads: the same order ends well under another schedule. */
#ifndef DUET_ORACLE_OWN_THREADS_H
#define DUET_ORACLE_OWN_THREADS_H

#include "oracle/source.h"

/* `serial` explains the results of `seen`. Returns a hang if a blocked call has missed a wakeup, a
 * leak if `seen` leaves blocks that another schedule frees, and otherwise a pass. */
struct result own_threads_judge(const struct oracle *oracle, const struct recording *seen,
                                const struct recording *serial);

#endif
