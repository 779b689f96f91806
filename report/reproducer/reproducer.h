/* A finding as a plain CUnit program with pthreads. */
#ifndef DUET_REPORT_REPRODUCER_REPRODUCER_H
#define DUET_REPORT_REPRODUCER_REPRODUCER_H

#include "api/api.h"
#include "cluster/cluster.h"
#include "compile/compile.h"

enum reproducer_file {
    REPRODUCER_TEST,
    REPRODUCER_PREEMPT, /* is linked with the test, to force the finding's schedule */
    REPRODUCER_FILES
};

struct reproducer {
    char *sources[REPRODUCER_FILES]; /* NULL for a file that it lacks */
};

/* Returns an interned name such as "test_e52ea2.c". */
const char *reproducer_file_name(const struct finding *finding, enum reproducer_file file);

/* What a reproducer needs to know of the subject. */
struct reproduced {
    const struct api *api;
    const GPtrArray *details;
    const struct recipe *recipe;
};

/* The caller frees the result. `test` is the finding's, with the last call of a sequential one as
 * its concurrent call. `rows` are its outcomes: see model/outcome_rows.h. */
struct reproducer *reproducer_make(const struct finding *finding, const struct test *test,
                                   const char *rows, const struct reproduced *subject);
void reproducer_free(void *reproducer);

#endif
