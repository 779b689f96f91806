/* Records the failure trace that a report needs. */
#ifndef DUET_RUNNER_RECORD_H
#define DUET_RUNNER_RECORD_H

#include "model/failure.h"
#include "runner/execute.h"

/* Prepares the test, and repeats a failing execution with stack snapshots. The plan's scheduler
 * replays it, and `races` are those of its data races that count. It fills in all of `trace` but
 * `readers`, `unexplained` and the alternatives, which it zeroes. The trace's events and stacks are
 * valid until the next call. */
void runner_record_failure(const struct test *test, const struct plan *plan, enum kind kind,
                           const struct races *races, struct failure_trace *trace);

#endif
