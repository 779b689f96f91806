/* The state of one worker's search, which every part of search/ takes. */
#ifndef DUET_SEARCH_CONTEXT_H
#define DUET_SEARCH_CONTEXT_H

#include "base/table.h"
#include "gen/gen.h"
#include "protocol/protocol.h"
#include "runner/runner.h"

struct budget {
    bool limited; /* false in the jobs that only work on given tests */
    bool out_of_time;
    unsigned checks;        /* the clock is read at only some of them */
    uint64_t cost_at_clock; /* or when much has run since this */
    uint64_t tests_seen, last_fruitful_round, idle_rounds; /* see budget_allows_round */
    double earlier_cpu_seconds; /* of the processes that this one replaces */
};

/* See effort.h. All are costs. */
struct effort {
    uint64_t deep_cost;        /* of all tests so far, beyond their first looks */
    uint64_t end_of_look, end; /* of the current test, or 0 */
    bool is_cut;
};

struct explored;

/* It gets each test once that has been checked, and must leave the runner at the same prefix. */
struct test_listener {
    void (*checked)(struct test_listener *self, const struct explored *explored);
};

struct search {
    const struct api *api;
    enum memory_model memory; /* the weakest that is explored */
    const struct search_request *request;
    const struct line_buffer *input;
    struct job_output *shared; /* with the other workers and the driver */
    struct facts *facts;       /* a part of `shared` */
    struct statistics *statistics;
    struct worker_status *status;
    struct budget budget;
    struct effort effort;
    struct generator gen;
    struct test_listener *test_listener; /* or NULL */

    /* Each of these is private to the file of its name. */
    struct judge *judge;
    struct explorer *explorer;
    struct failure_sink *failure_sink;
    struct code_log *code_log;
    struct pace *pace;
    struct prober *prober;
    struct footprints *footprints;
    struct prospects *prospects;
    struct corpus *corpus;
    struct exchange *exchange;
    struct recipes *recipes;
    struct runaways *runaways;
    struct pair_selector *pair_selector;

    struct table passed_tests;               /* by hash; see check.c */
    uint8_t given_probes[API_MAX_FUNCTIONS]; /* see given.c */
    uint32_t lone_races[API_MAX_FUNCTIONS];  /* the pairs that showed a data race, and no worse */
    uint32_t statistic_failures;             /* of pairs that have a function of that kind */
    struct scope scope;                      /* the variables of the test's prefix */
    struct test test;                        /* the runner is in a state that its prefix leads to */
};

/* Returns a search for the channel's job, which lasts as long as the process. Only JOB_SEARCH has a
 * budget and writes the worker's statistics. */
struct search *search_new(const struct worker_channel *channel, uint64_t seed);

/* Whether tests may call the function at all. */
bool search_may_call(const struct search *search, uint32_t function);

/* Whether the subject defines every function of the test. If not, `message` names one. */
bool search_defines(const struct search *search, const struct test *test,
                    char message[MESSAGE_SIZE]);

/* If a run of the function met something that is not modelled, keeps that for the report. */
void search_note_ending(struct search *search, uint32_t function, const struct ending *ending);

/* Returns a clause on a run that did not come to rest, as in "uses a null pointer". The text lasts
 * as long as `ending`. */
const char *search_describe_ending(const struct ending *ending);

/* Writes the current test as an output line. */
void search_list_test(struct search *search);

static inline struct rng *search_rng(struct search *search)
{
    return &search->gen.rng;
}

#endif
