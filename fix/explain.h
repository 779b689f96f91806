/* Says what would remove a failure, and what the failure damaged. */
#ifndef DUET_FIX_EXPLAIN_H
#define DUET_FIX_EXPLAIN_H

#include "driver/driver.h"
#include "fix/regions.h"

struct advice {
    const char *test; /* the interned text of the test that fails */
    enum kind kind;
    struct regions regions;
    enum enumeration_end enumeration;
    enum repair_state repair;
    GPtrArray *traces;   /* of struct annotated_trace; valid until the subject's next job */
    GPtrArray *failures; /* which they borrow */
    GPtrArray *damage;   /* a sentence for each field that the repair changes */
};

/* Replays a stored finding, and finds each way in which its test fails, on up to `workers` workers.
 * Returns advice that the caller frees with explain_free. Returns NULL on error, and also, with no
 * error, when the finding no longer fails. */
struct advice *explain_finding(const struct stored_finding *stored, uint32_t workers,
                               GError **error);
void explain_free(struct advice *advice);

#endif
