/* What one worker tells the driver about itself. No other worker reads or writes it. */
#ifndef DUET_PROTOCOL_STATISTICS_H
#define DUET_PROTOCOL_STATISTICS_H

#include "base/fatal.h"
#include "base/hyperloglog.h"
#include "model/api.h"
#include "model/result.h"

enum { NO_ITEM = -1 };

struct function_statistics {
    /* Calls that ran alone. */
    uint64_t calls;
    uint64_t successes;        /* they ended cleanly, and made their object or started the API */
    uint64_t misuses;          /* they failed, as `misuse` says of the first */
    uint64_t overruns;         /* they did not end within their budget */
    uint64_t points;           /* the most scheduling points in one call */
    uint64_t cost;             /* of these calls, and its share of its tests; see runner_cost */
    char note[MESSAGE_SIZE];   /* what duet could not model in it */
    char misuse[MESSAGE_SIZE]; /* as in "uses a null pointer" */

    /* Tests that have it on a thread. */
    uint64_t tests;
    bool raced;                /* one of them had a judged outcome beside another call */
    bool unrepeatable;         /* one of them gave other results in two runs of a serial order */
    struct result obstacle;    /* why the last test with no judged outcome had none */
    char detail[MESSAGE_SIZE]; /* a clause on that, as in "queue_pop uses a null pointer" */
};

/* The counts of the search. Other jobs leave them alone. */
struct statistics {
    uint64_t tests, executions;
    uint64_t complete, misused;       /* tests: with every schedule run and judged; void */
    uint64_t unknown[REASON_COUNT];   /* outcomes that were not judged */
    uint64_t excused[MAX_RULES];      /* by the number of the oracle's rule */
    uint64_t stale;                   /* tests of a suite that no longer run */
    char stale_message[MESSAGE_SIZE]; /* why the first of them does not */
    double cpu_seconds, cpu_seconds_before_tests;
    struct hyperloglog distinct_tests;
    struct function_statistics functions[API_MAX_FUNCTIONS];
};

/* Where a worker stands, so that the driver can act if it stalls or dies. */
struct worker_status {
    uint32_t starts, deaths; /* the driver counts the starts of searches, and all deaths */
    bool loaded;
    int function;             /* the one that it is calling, or NO_FUNCTION */
    int item;                 /* the failure or input line that it works on, or NO_ITEM */
    char error[MESSAGE_SIZE]; /* a fault in the input, which ends the run */
    char fault[FATAL_SIZE];   /* a fault in duet, which does too */
};

struct worker_slot {
    struct worker_status status;
    struct statistics statistics;
};

#endif
