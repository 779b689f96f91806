/* What one worker tells the driver about itself. No other worker reads or writes it. */
#ifndef DUET_PROTOCOL_STATISTICS_H
#define DUET_PROTOCOL_STATISTICS_H

#include "base/fatal.h"
#include "base/hyperloglog.h"
#include "model/api.h"
#include "model/result.h"

enum { NO_ITEM = -1 };

struct function_statistics {
    uint64_t calls, misuses;   /* sequential calls, and those of them that went wrong */
    uint64_t points;           /* the most scheduling points in one call */
    bool raced;                /* it has run on a thread of a test */
    char note[MESSAGE_SIZE];   /* what duet could not model in it */
    char misuse[MESSAGE_SIZE]; /* how the first call went wrong */
};

/* The counts of the search. Other jobs leave them alone. */
struct statistics {
    uint64_t tests, executions;
    uint64_t complete, misused;       /* tests */
    uint64_t unknown[REASON_COUNT];   /* outcomes that were not judged */
    uint64_t stale;                   /* tests of a suite that no longer run */
    char stale_message[MESSAGE_SIZE]; /* why the first of them does not */
    double cpu_seconds;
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
