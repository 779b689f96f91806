/* Runs one execution of an exploration, and has its outcome judged unless that is known. Only
 * exploration.c, which chooses the schedules, uses it. */
#ifndef DUET_SEARCH_PROGRESS_H
#define DUET_SEARCH_PROGRESS_H

#include "base/table.h"
#include "search/exploration.h"

struct explorer {
    struct dpor *dpor;
    struct archive *archive;
    struct table memos;     /* by outcome, and by the signature of a race */
    uint64_t sites_since;   /* the cost at which the sites were last forgotten */
    uint64_t learning_cost; /* what explorations have lost to restarts since then */
    struct failing_execution failure;
};

struct progress {
    struct search *search;
    struct explorer *explorer;
    const struct exploration *exploration;
    struct plan plan;
    struct explored explored;
    uint64_t least_executions; /* the number before which its cost does not stop it */
    uint64_t last_execution;   /* the number at which it stops */
    uint64_t last_of_model;    /* the number at which it leaves the plan's memory model */
    unsigned stronger_kinds;   /* those found under a stronger model, which are not told again */
    uint32_t observers;        /* those that the test came with */
    uint64_t least_budget;     /* the work that some execution has been seen to need */
    unsigned weaker_models;    /* those that have been seen to allow more than the plan's */
    bool lacks_stale;          /* see struct execution */
    bool restart;
    bool needless;       /* none of the faults is worth injecting any more */
    bool novel;          /* an execution has run new code, or its calls have had new results */
    bool with_fault;     /* the last execution had one injected */
    unsigned ran;        /* the calls that it made */
    unsigned unfinished; /* those of them that did not return */
    uint32_t function;   /* the call that it ended in, or else its first */
    struct ending ending;
};

/* The plan's scheduler must have been started. */
void progress_run_once(struct progress *progress);

/* Ends the exploration, because a serial order has shown the test to be a misuse. */
void progress_void_test(struct progress *progress);

#endif
