/* A finding as a CUnit test that needs no duet. */
#ifndef DUET_REPORT_REPRODUCER_H
#define DUET_REPORT_REPRODUCER_H

#include "api/api.h"
#include "cluster/cluster.h"
#include "compile/compile.h"
#include "model/facts.h"

#define REPRODUCER_SUPPORT "duet_support.h"

/* Returns the static text of that file, which every reproducer includes. */
const char *reproducer_support(void);

/* What a reproducer needs to know of the subject. */
struct reproduced {
    const struct api *api;
    const struct facts *facts;
    const GPtrArray *details;
    const struct recipe *recipe;
};

/* Returns the C source, which the caller frees, or NULL when the finding's test does not fit the
 * API. A finding that needs weak memory has none either, since the test would pass. */
char *reproducer_source(const struct finding *finding, const struct reproduced *subject);

#endif
