/* The driver's side of the failure log. The log owns every record. */
#ifndef DUET_DRIVER_FAILURES_H
#define DUET_DRIVER_FAILURES_H

#include "driver/subject.h"

static inline struct failure_log *failures_log(const struct subject *subject)
{
    return &subject->channel.output->failures;
}

/* Return the first record, and the place just after the last. */
static inline struct failure_record *failures_begin(const struct subject *subject)
{
    return failures_log(subject)->records;
}

static inline struct failure_record *failures_end(const struct subject *subject)
{
    return failures_begin(subject) + failure_log_count(failures_log(subject));
}

/* Whether a search has lost failures because the log was full. */
static inline bool failures_overflowed(const struct subject *subject)
{
    return failures_log(subject)->appended > MAX_FAILURES;
}

/* A failure of an earlier run. It owns neither text. */
struct posting {
    const char *test, *schedule; /* the schedule may be empty */
    enum kind kind;
    enum verdict verdict;
    unsigned preemptions; /* those that it is known to need, or 0 */
};

/* Returns the failure that a finding shows. */
struct posting failures_posting(const struct finding *finding);

/* Appends a copy of the failure, for the next replay job, and returns its record. When it is past a
 * limit, returns NULL and sets `*problem` to a clause that says so, which the caller does not free.
 */
struct failure_record *failures_post(struct subject *subject, const struct posting *posting,
                                     const char **problem);

/* Returns the interned names of the record's concurrent functions, as in "pop || push". */
const char *failures_functions(const struct subject *subject, const struct failure_record *record);

/* Returns a clause that says why a replay could neither confirm the failure nor show that it is
 * gone, or NULL when there is no such problem. The caller does not free it. */
const char *failures_problem(const struct failure_record *record);

/* Returns a struct failure for each confirmed record, in the order of the log. The caller frees the
 * array, and must not use it once the channel is reset or closed. */
GPtrArray *failures_confirmed(const struct subject *subject);

#endif
