/* All that passes between the driver and its workers. It lies in shared memory, so a worker has no
 * descriptor that a subject could close, and one that dies loses nothing that it has written.
 *
 *   driver to workers, read-only:  the API, a request, input lines
 *   each worker to the driver:     its status and its statistics
 *   all workers to the driver:     the failure log, output lines, what they know of the subject
 *   among workers:                 feedback */
#ifndef DUET_PROTOCOL_PROTOCOL_H
#define DUET_PROTOCOL_PROTOCOL_H

#include "protocol/channel.h"
#include "protocol/failure_log.h"
#include "protocol/feedback.h"
#include "protocol/line_buffer.h"
#include "protocol/mutants.h"
#include "protocol/request.h"
#include "protocol/statistics.h"

#endif
