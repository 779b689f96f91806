/* The file that forces a finding's schedule on the real threads of its test, or else starts them
 * at once. */
#ifndef DUET_REPORT_REPRODUCER_PREEMPT_H
#define DUET_REPORT_REPRODUCER_PREEMPT_H

#include "report/reproducer/expectation.h"

/* Returns a noun phrase for what the finding takes and only threads that run at once can bring
 * about, or NULL. */
const char *preempt_parallel_need(const struct finding *finding);

/* Returns a noun phrase for what the finding takes and no such file can bring about, or NULL. */
const char *preempt_unforceable_need(const struct finding *finding);

/* Whether the finding gets such a file. */
bool preempt_is_offered(const struct finding *finding);

/* Returns its source, which the caller frees, or NULL if it is not offered. */
char *preempt_source(const struct draft *draft, const struct expectation *expectation);

#endif
