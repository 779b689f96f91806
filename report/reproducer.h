/* A finding as a CUnit test that needs no duet. */
#ifndef DUET_REPORT_REPRODUCER_H
#define DUET_REPORT_REPRODUCER_H

#include "api/api.h"
#include "cluster/run.h"
#include "model/facts.h"

#define REPRODUCER_SUPPORT "duet_support.h"

/* The text of that file. */
const char *reproducer_support(void);

struct reproduced {
    const struct api *api;
    const struct facts *facts;
    const GPtrArray *details;
    const struct recipe *recipe;
};

/* The C source. NULL when the finding's test does not fit the API. */
char *reproducer_source(const struct finding *finding, const struct reproduced *subject);

#endif
