/* The results of a run, as every report has them. All strings are interned, and so never freed. */
#ifndef DUET_CLUSTER_RUN_H
#define DUET_CLUSTER_RUN_H

#include "base/json.h"
#include "model/outcome.h"

/* Code without debug information has its library as the file, and the line 0. */
struct location {
    const char *file, *function;
    unsigned line;
};

struct shown_call {
    const char *text, *result;
    unsigned thread; /* 0 in the prefix and for observers */
    bool observer;
};

/* What a thread does at one moment of the failing execution. */
struct shown_step {
    const char *thread; /* "1", "2", "3"; background threads are "bg1" and so on */
    struct location location;
    const char *action, *source;
};

struct cluster {
    GPtrArray *functions; /* sorted */
    enum kind kind;
    uint64_t failures, tests;
};

enum verdict { VERDICT_NEW, VERDICT_BUG, VERDICT_EXPECTED, VERDICT_COUNT };

struct finding {
    const char *id;
    enum kind kind;
    enum verdict verdict;
    const char *why;  /* of the verdict */
    bool seen_before; /* in the last run */
    struct location location;
    const char *field; /* or lock, by which the cause is named */
    const char *test, *schedule;
    bool sequential; /* a difference from a reference, in a test with no threads */
    unsigned preemptions;
    unsigned faults; /* those that it takes, as a set */
    struct first_failure {
        uint64_t executions;
        double search_cpu_seconds;
    } first;
    GPtrArray *explanation; /* sentences */
    GPtrArray *calls, *steps, *stack, *clusters;
};

struct function_result {
    const char *name, *why_not; /* why it was not tested, or NULL */
    const char *note;           /* what duet could not model in it, or NULL */
    uint64_t calls, points;
    unsigned lines, lines_covered;
    bool tested, raced; /* called at all; called on a thread of a test */
};

enum pair_state { PAIR_STATE_SAMPLED, PAIR_STATE_COMPLETE, PAIR_STATE_FAILED, PAIR_STATE_COUNT };

struct pair_result {
    const char *first, *second;
    enum pair_state state;
};

struct stats {
    uint64_t tests, distinct_tests, executions, failures, failing_tests;
    uint64_t complete_tests, misuse_tests, undecided, unconfirmed;
    double search_cpu_seconds;
};

struct run {
    uint64_t seed;
    const char *strategy;
    unsigned shard, shards;
    bool interrupted;
    struct stats stats;
    cJSON *config;
    const char *compiler;
    GPtrArray *functions, *pairs, *findings, *fixed;
    GPtrArray *notes; /* sentences */
};

struct run *run_new(void);
void run_free(struct run *run);
struct finding *finding_new(void);
void finding_free(void *finding);

/* Adds to the cluster of these functions and this kind, which it makes if need be. */
void finding_count(struct finding *finding, const GPtrArray *functions, enum kind kind,
                   uint64_t failures, uint64_t tests);
uint64_t finding_failures(const struct finding *finding);

/* The same interned string for both orders. */
const char *pair_key(const char *a, const char *b);

/* Among those that still fail. NULL when there is none. */
struct finding *run_finding(const struct run *run, const char *id);

/* By the whole id, or by a prefix that only one has. */
struct finding *run_find(const struct run *run, const char *id, GError **error);

/* The most harmful first, and those that are expected last. */
void run_rank(struct run *run);

/* The exit status that the run calls for. */
enum status run_status(const struct run *run);

const char *verdict_name(enum verdict verdict);
enum verdict verdict_named(const char *name);
const char *pair_state_name(enum pair_state state);
enum pair_state pair_state_named(const char *name);

#endif
