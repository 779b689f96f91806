/* The failures of a run. A search, or the driver, appends a record. Later jobs shrink it, replay it
 * in a fresh worker, and store the result. */
#ifndef DUET_PROTOCOL_FAILURE_LOG_H
#define DUET_PROTOCOL_FAILURE_LOG_H

#include "model/failure.h"

#include <stdatomic.h>

enum { MAX_FAILURES = 2048, TRACE_POOL_SIZE = 512 << 20 };

enum record_state {
    RECORD_EMPTY,   /* its writer has not finished, or has died */
    RECORD_PENDING, /* it waits for its replay */
    RECORD_HELD,    /* the driver keeps it from the job that is running */
    RECORD_TAKEN,   /* a worker has started the replay, and `result` is valid */
};

struct failure_record {
    _Atomic enum record_state state;
    enum kind kind;
    uint64_t signature;
    _Atomic uint64_t count, tests; /* the executions and the tests that it stands for */
    struct first_failure first;
    bool stored;                /* it comes from an earlier run, so the source may have changed */
    bool has_verdict, expected; /* the second if that verdict is `expected` */
    unsigned preemptions;       /* those that a stored failure is known to need, or 0 */

    /* The replay. Its result fails if the failure is confirmed. It passes only if the failure is
     * stored, and a new exploration of its test has judged every outcome and found none. */
    struct result result;
    char message[MESSAGE_SIZE]; /* explains the other results */
    bool departed;              /* the execution did not follow the schedule */
    bool refound;               /* the test fails under another schedule, which is now this one */
    bool retried;               /* a worker has died in it once */
    size_t trace;               /* where the pool has the trace of a confirmed failure */

    char test[TEST_TEXT_SIZE];
    char schedule[SCHEDULE_TEXT_SIZE];
};

struct failure_log {
    _Atomic uint32_t appended; /* past MAX_FAILURES when some did not fit */
    _Atomic size_t pool_used;
    struct failure_record records[MAX_FAILURES];
    _Alignas(16) char pool[TRACE_POOL_SIZE];
};

/* Returns the number of records. */
static inline uint32_t failure_log_count(const struct failure_log *log)
{
    uint32_t count = log->appended;
    return count < MAX_FAILURES ? count : MAX_FAILURES;
}

static inline bool record_is_confirmed(const struct failure_record *record)
{
    return record->state == RECORD_TAKEN && result_failed(record->result);
}

/* Returns a new, empty record, or NULL when the log is full. */
struct failure_record *failure_log_append(struct failure_log *log);

/* Writes the text forms of a test and a schedule into the record. Returns false when either is
 * too long; the record is then taken, with an unknown result. */
bool record_write(struct failure_record *record, const struct api *api, const struct test *test,
                  const struct schedule *schedule);

/* Takes a pending record for a replay. Its result is REASON_WORKER_DIED until the replay sets
 * another. Returns false when another worker has taken it. */
bool record_take(struct failure_record *record);

/* Sets the result of the record's replay, with a message that says why it is no pass or failure. */
__attribute__((format(printf, 3, 4))) void
record_conclude(struct failure_record *record, struct result result, const char *format, ...);

/* Copies a trace into the log as that of the record. Returns false when the pool is full. */
bool failure_log_store_trace(struct failure_log *log, struct failure_record *record,
                             const struct failure_trace *trace);

/* Fills in `failure` from a confirmed record. Its texts, events and stacks stay in the log. */
void failure_log_read(struct failure_log *log, const struct failure_record *record,
                      struct failure *failure);

#endif
