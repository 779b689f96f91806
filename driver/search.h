/* One search of a built subject, which leaves confirmed failures in its log. */
#ifndef DUET_DRIVER_SEARCH_H
#define DUET_DRIVER_SEARCH_H

#include "driver/deadline.h"
#include "driver/subject.h"

struct search_settings {
    enum test_source source;
    const GPtrArray *lines; /* the seeds, the one test or the suite, as `source` says; or NULL */
    enum strategy strategy;
    struct shape shape;
    enum memory_model memory;
    uint64_t seed;
    uint32_t workers;
    uint32_t shard, shards;  /* the shard counts from 1 */
    unsigned operators;      /* the set of mutations to make, or 0 for all */
    uint32_t threads, calls; /* the most in a test, and the most on each thread */

    /* The budget, where 0 is no limit. With no limit at all, the search runs for a default time. */
    double seconds, cpu_seconds;
    uint64_t tests, executions;

    bool first;       /* stop at the first failure that is more than a data race */
    bool sample;      /* sample schedules in place of exploring them */
    bool surveys;     /* log the places of mutants that it reaches */
    bool lists_tests; /* pool_take_lines then gives each test that ran */
};

/* Returns the deadline that the budget sets for work that starts now. */
struct deadline search_deadline(const struct search_settings *settings);

/* Replays the failures that are already in the log, searches, and then shrinks and replays the new
 * failures, all within the deadline. Returns false on error. */
bool search_subject(struct subject *subject, const struct search_settings *settings,
                    struct deadline deadline, GError **error);

/* Returns what each of the workers is asked to do. */
struct search_request search_request(const struct search_settings *settings, uint32_t workers);

/* Only searches, and leaves the failures in the log unconfirmed. Returns false on error. */
bool search_unconfirmed(struct subject *subject, const struct search_settings *settings,
                        struct deadline deadline, GError **error);

/* Whether the settings limit the search in any way. */
bool search_has_budget(const struct search_settings *settings);

/* Returns the static name that options and reports use. */
const char *strategy_name(enum strategy strategy);

/* Sets `strategy` from its name. Returns false when no strategy has that name. */
bool strategy_parse(const char *name, enum strategy *strategy);

#endif
