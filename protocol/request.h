/* What the driver asks of its workers: one job, with the settings of that job. */
#ifndef DUET_PROTOCOL_REQUEST_H
#define DUET_PROTOCOL_REQUEST_H

#include "model/memory_model.h"

#include <linux/limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum job {
    JOB_SEARCH,     /* run tests, and add their failures to the log */
    JOB_SHRINK,     /* make the log's new pending failures smaller */
    JOB_REPLAY,     /* run each pending failure again, and record its trace */
    JOB_ENUMERATE,  /* log each way in which the first failure's test fails, and find its repair */
    JOB_COMPOSE,    /* write sequential tests that run cleanly, as output lines */
    JOB_TRANSCRIBE, /* answer each input sequence with its results */
    JOB_COVER, /* answer each input test with the blocks and conflicts of its concurrent calls */
    JOB_UNREACHED, /* add to the log of places those that a survey has not reached */
    JOB_MUTATE,    /* do the next trial, and end */
    JOB_OUTCOMES,  /* answer each test, a line break and its failing schedule with outcome rows */
};

enum strategy { STRATEGY_GUIDED, STRATEGY_BALLERINA, STRATEGY_RANDOM, STRATEGY_COUNT };

/* The largest test that the random strategy makes. */
struct shape {
    uint32_t prefix, threads, calls;
};

enum test_source {
    TESTS_GENERATED, /* by the strategy; the input lines are seeds */
    TESTS_GIVEN,     /* the one input line */
    TESTS_SUITE,     /* the input lines */
};

struct search_request {
    enum test_source source;
    enum strategy strategy;
    struct shape shape;
    uint64_t seed;
    uint32_t shard, shards;     /* the shard counts from 0 */
    uint32_t threads, calls;    /* the most in a test, and the most on each thread */
    uint64_t tests, executions; /* the budget of each worker; 0 is no limit */
    double cpu_seconds;         /* likewise */
    bool until_dry;             /* stop when nothing new has turned up for a long time */
    bool first;                 /* stop at the first failure that is more than a data race */
    bool sample;                /* sample schedules in place of exploring them */
    bool exchanges;             /* other workers search beside this one */
    bool surveys;               /* log the places of mutants that it reaches */
    bool lists_tests;           /* write each test that runs as an output line */
    bool is_thrifty; /* a suite gets only the effort of generated tests; see search/effort.h */
};

struct shrink_request {
    bool given; /* the user wrote the test, so only its faults and observers may go */
};

struct compose_request {
    uint64_t seed;
};

struct mutate_request {
    uint32_t trials;
};

struct request {
    pid_t driver;             /* 0 when a debugger stands between the driver and the worker */
    char subject[PATH_MAX];   /* the shared object to load */
    enum memory_model memory; /* the weakest to explore */
    enum job job;
    union { /* the other jobs have no settings */
        struct search_request search;
        struct shrink_request shrink;
        struct compose_request compose;
        struct mutate_request mutate;
    };
};

#endif
