/* Differential testing: compares what two builds of one API do when calls run one after another. */
#ifndef DUET_FIX_REFERENCE_H
#define DUET_FIX_REFERENCE_H

#include "driver/driver.h"

/* A reference_check. It makes sequences of calls, and runs them on both builds. For each function
 * that differs where the reference does not fail, the finding has the shortest test that it can
 * find. It is a gap if no sequence runs in both. */
unsigned reference_compare(struct subject *subject, const struct reference *reference,
                           struct run *run, GError **error);

/* Whether the builds agree on the reference's own sequences, wherever it does not fail. */
bool reference_agrees(struct subject *subject, const struct reference *reference, GError **error);

/* Runs the test of a stored sequential finding on both builds again. Returns the finding that it
 * now gives, which the caller frees with finding_free. Returns NULL on error, and also, with no
 * error, when the builds agree. */
struct finding *reference_replay(const struct stored_finding *stored, GError **error);

#endif
