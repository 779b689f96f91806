/* Differential testing: compares what two builds of one API do when calls run one after another. */
#ifndef DUET_FIX_REFERENCE_H
#define DUET_FIX_REFERENCE_H

#include "driver/driver.h"

struct reference {
    struct subject *build;
    const char *name; /* what sentences call it, such as "the old code" */
};

/* Makes sequences of calls from `seed`, and runs them on both builds. For each function that
 * differs where the reference does not fail, it appends to `findings` a struct finding with the
 * shortest test that it can find. Returns how many sequences it compared, which is 0 on error. */
unsigned reference_compare(struct subject *subject, const struct reference *reference,
                           uint64_t seed, GPtrArray *findings, GError **error);

/* Like reference_compare, with a reference that it builds from the "reference" sources of the
 * subject's configuration. Returns false on error; it is one if no sequence could be compared. */
bool reference_check_subject(struct subject *subject, uint64_t seed, GPtrArray *findings,
                             GError **error);

/* Runs the test of a stored sequential finding on both builds again. Returns the finding that it
 * now gives, which the caller frees with finding_free. Returns NULL on error, and also, with no
 * error, when the builds agree. */
struct finding *reference_replay(const struct stored_finding *stored, GError **error);

#endif
