/* A finding as a plain CUnit program with pthreads. */
#ifndef DUET_REPORT_REPRODUCER_REPRODUCER_H
#define DUET_REPORT_REPRODUCER_REPRODUCER_H

#include "api/api.h"
#include "cluster/cluster.h"
#include "compile/compile.h"

#define PREEMPT_FILE "preempt.c"

/* Returns the static text of that file, which a reproducer may be linked with. */
const char *reproducer_preempt_source(void);

/* What a reproducer needs to know of the subject. */
struct reproduced {
    const struct api *api;
    const GPtrArray *details;
    const struct recipe *recipe;
};

/* Returns the C source, which the caller frees. `test` is the finding's, with the last call of a
 * sequential one as its concurrent call. `rows` are its outcomes: see model/outcome_rows.h. */
char *reproducer_source(const struct finding *finding, const struct test *test, const char *rows,
                        const struct reproduced *subject);

#endif
