/* Compares what two builds of one API do when calls run one after another. */
#ifndef DUET_CLI_DIFFER_H
#define DUET_CLI_DIFFER_H

#include "cli/session.h"

struct rivals {
    struct session *subject, *reference;
    const char *name; /* of the reference, for sentences */
};

/* Adds a finding, with a shortest test, for each function that differs where the reference does not
 * fail. `tests` are the sequences to try, or NULL to make some. Returns how many it compared. */
unsigned differ_find(const struct rivals *rivals, const GPtrArray *tests, uint64_t seed,
                     GPtrArray *findings, GError **error);

/* The same with a reference that is built from the configuration's "reference" sources. */
void differ_from_reference(struct session *subject, const GPtrArray *tests, uint64_t seed,
                           GPtrArray *findings, GError **error);

#endif
